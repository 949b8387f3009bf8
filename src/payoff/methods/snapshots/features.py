"""Sum up each entity's events to the end of a day. Nothing here is given a later event."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.methods.snapshots.details import Detail, Quantity
from payoff.methods.snapshots.events import Events


@dataclass(frozen=True)
class Feature:
    name: str
    meaning: str
    # One for each entity of the log, also those not seen yet.
    values: Floats | Ints


@dataclass(frozen=True)
class Period:
    """Some of the events, with ways to gather them by entity."""

    events: Events
    chosen: Ints

    @cached_property
    def entity(self) -> Ints:
        return self.events.entity[self.chosen].astype(np.intp)

    @cached_property
    def counts(self) -> Ints:
        return self.count(slice(None))

    def count(self, which: object) -> Ints:
        return np.bincount(self.entity[which], minlength=len(self.events.entities))  # type: ignore[call-overload]

    def total(self, values: Floats) -> Floats:
        # Rounded so that cents add up to cents.
        return np.bincount(self.entity, np.nan_to_num(values), len(self.events.entities)).astype(float).round(9)

    def mean(self, values: Floats) -> Floats:
        return _ratio(self.total(values), self.count(~np.isnan(values)))

    def largest(self, values: Floats) -> Floats:
        largest = np.full(len(self.events.entities), np.nan)
        np.fmax.at(largest, self.entity, values)
        return largest

    def distinct(self, codes: Ints) -> Ints:
        """Negative codes are not counted."""
        pairs = np.sort((self.entity.astype(np.int64) << 32 | codes)[codes >= 0])
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] >> 32, minlength=len(self.events.entities))


def features_of(past: Period, date: int, window: int, details: Sequence[Detail]) -> Iterator[Feature]:
    age = date - past.events.day[past.chosen]
    recency, tenure = (np.nan_to_num(sign * past.largest(sign * age.astype(float))).astype(int) for sign in (-1, 1))
    active_days = past.distinct(age)
    recent, earlier = age < window, (age >= window) & (age < 2 * window)
    lately = f"in the last {words.count(window, 'day')}"
    change = f"{lately}, less those in the {window:,} before"

    yield Feature("recency_days", "Days since the last event", recency)
    yield Feature("tenure_days", "Days since the first event", tenure)
    yield Feature("frequency", "Events so far", past.counts)
    yield Feature("active_days", "Days with an event", active_days)
    yield Feature("mean_gap_days", "Average days between active days", _ratio(tenure - recency, active_days - 1))
    yield Feature("frequency_recent", f"Events {lately}", past.count(recent))
    yield Feature("frequency_trend", f"Events {change}", past.count(recent) - past.count(earlier))
    if past.events.amount is not None:
        amount = past.events.amount[past.chosen]
        yield Feature("amount_total", "Amounts so far", past.total(amount))
        yield Feature("amount_mean", "Average amount of an event", past.mean(amount))
        yield Feature("amount_max", "Largest amount", past.largest(amount))
        yield Feature(
            "amount_last", "Amounts on the last active day", past.total(amount * (age == recency[past.entity]))
        )
        yield Feature("amount_recent", f"Amounts {lately}", past.total(amount * recent))
        yield Feature("amount_trend", f"Amounts {change}", past.total(amount * recent - amount * earlier))
    for detail in details:
        yield from _detail_features(past, detail)


def _detail_features(past: Period, detail: Detail) -> Iterator[Feature]:
    name = detail.name
    if isinstance(detail, Quantity):
        yield Feature(f"{name}_mean", f"Average {name} of an event", past.mean(detail.values[past.chosen]))
        return
    codes = detail.codes[past.chosen]
    yield Feature(f"{name}_distinct", f"Different values of {name}", past.distinct(codes))
    for label, code in detail.common.items():
        share = _ratio(past.count(codes == code), past.counts)
        yield Feature(f"{name}_share_{label}", f"Share of events whose {name} is {label}", share)


def _ratio(above: Floats | Ints, below: Ints) -> Floats:
    return np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
