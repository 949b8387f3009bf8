"""The group and the time that a row is judged against."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Literal

import msgspec
import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.tables.categories import category_keys
from payoff.tables.column import Column, Field, looked_up

Cycle = Literal["none", "trend", "month", "weekday", "hour", "weekday and hour"]
# Each has one more place, the last, for a blank time.
CYCLE_LENGTHS = {"none": 0, "month": 12, "weekday": 7, "hour": 24, "weekday and hour": 168}
ERAS = 8


@dataclass(frozen=True)
class Setting:
    # The place after the last known group is for all others.
    groups: Ints
    times: Floats
    # How far through the history's rows each time is, from 0 to 1. NaN for a blank.
    progress: Floats

    def take(self, rows: Ints | slice) -> "Setting":
        return Setting(self.groups[rows], self.times[rows], self.progress[rows])

    def places(self, cycle: Cycle, periods: int = ERAS) -> Ints:
        if cycle == "none":
            return np.zeros(len(self.groups), np.intp)
        if cycle == "trend":
            return np.nan_to_num(np.minimum(self.progress * periods, periods - 1), nan=periods).astype(np.intp)
        hours = (np.nan_to_num(self.times) * 24 + 1e-6) // 1
        if cycle == "month":
            hours = (hours // 24).astype(np.int64).astype("datetime64[D]").astype("datetime64[M]")
        places = (hours // 24 if cycle == "weekday" else hours).astype(np.intp) % CYCLE_LENGTHS[cycle]
        return np.where(np.isnan(self.times), CYCLE_LENGTHS[cycle], places)


class Effect(msgspec.Struct, frozen=True):
    """What a number gains at each place of a cycle: a row for each group, or one for all."""

    cycle: Cycle
    values: np.ndarray

    def at(self, setting: Setting) -> Floats:
        groups = setting.groups if len(self.values) > 1 else 0
        if self.cycle != "trend":
            return self.values[groups, setting.places(self.cycle)]
        # A line through the middles of the periods, carried on to the ends of the history and level after that.
        periods = self.values.shape[1] - 1
        position = np.nan_to_num(setting.progress, nan=0.5) * periods - 0.5
        left = position.astype(np.intp).clip(0, periods - 2)
        start = self.values[groups, left]
        return start + (position - left) * (self.values[groups, left + 1] - start)


class Context(msgspec.Struct, frozen=True):
    group: Column | None = None
    # Digests, since a group is often a customer.
    groups: tuple[str, ...] = ()
    time: Column | None = None
    # Evenly spaced quantiles of the history's times.
    moments: tuple[float, ...] = ()

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(filter(None, (self.group, self.time)))

    def setting(self, fields: dict[str, Field], rows: int) -> Setting:
        groups, times = np.zeros(rows, np.intp), np.full(rows, np.nan)
        progress = times
        if self.group:
            field, other = fields[self.group.name], len(self.groups)
            known = looked_up(digests(field.levels), pl.Series(self.groups, dtype=pl.String), pl.Series(range(other)))
            groups = np.append(known.fill_null(other).to_numpy(), other).astype(np.intp)[field.codes]
        if self.time:
            times = fields[self.time.name].numbers()
            progress = np.interp(times, self.moments, np.linspace(0, 1, len(self.moments)))
        return Setting(groups, times, progress)


def digests(levels: pl.Series) -> pl.Series:
    return pl.Series(
        [blake2b(key.encode(), digest_size=8).hexdigest() for key in category_keys(levels)], dtype=pl.String
    )
