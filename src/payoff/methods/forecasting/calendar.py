"""Periods: finding how often a series is recorded, and numbering its periods without the closed hours and days."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl

from payoff.arrays import Ints
from payoff.tables.dates import SECONDS_A_DAY

HOUR, DAY, WEEK = 3600, SECONDS_A_DAY, 7 * SECONDS_A_DAY
_MONDAY = 4 * DAY
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
PERIODS = ("hour", "day", "week", *_MONTHS)
_NAMES = {("second", HOUR): "hour", ("second", DAY): "day", ("second", WEEK): "week", ("second", 900): "quarter-hour"}
_NAMES |= {("month", months): name for name, months in _MONTHS.items()}


@dataclass(frozen=True)
class Calendar:
    """Moments are seconds since 1970, or plain numbers. The periods that start at `slots` repeat every `cycle`."""

    tick: Literal["number", "second", "month"]
    stride: int
    origin: int
    cycle: int
    slots: Ints = field(default_factory=lambda: np.zeros(1, int))
    day_of_month: int = 1

    @property
    def unit(self) -> str:
        return _NAMES.get((self.tick, self.stride), "period")

    @property
    def within_days(self) -> bool:
        return self.tick == "second" and self.stride < DAY

    @property
    def skips(self) -> bool:
        return len(self.slots) * self.stride < self.cycle

    @property
    def seasons(self) -> tuple[int, ...]:
        """Shortest first."""
        week = len(self.slots)
        if self.tick == "number":
            return ()
        if self.tick == "month":
            found = [12 // self.stride]
        elif self.within_days:
            found = [len(np.unique(self.slots % DAY)), week]
        else:
            found = [week, round(365.25 * DAY * week / self.cycle)]
        return tuple(season for season in dict.fromkeys(found) if season > 1)

    def steps(self, moments: Ints) -> Ints:
        ticks = _months(moments) if self.tick == "month" else moments
        cycles, into = np.divmod(ticks - self.origin, self.cycle)
        return cycles * len(self.slots) + np.searchsorted(self.slots, into, side="right") - 1

    def moments(self, steps: Ints) -> Ints:
        cycles, slot = np.divmod(steps, len(self.slots))
        ticks = self.origin + cycles * self.cycle + self.slots[slot]
        if self.tick != "month":
            return ticks
        return np.minimum(_start(ticks) + (self.day_of_month - 1) * DAY, _start(ticks + 1) - DAY)

    def labels(self, steps: Ints) -> pl.Series:
        moments = pl.Series(self.moments(steps))
        if self.tick == "number":
            return moments
        times = (moments * 1000).cast(pl.Datetime("ms"))
        return times if self.within_days else times.dt.date()

    def written(self, steps: Ints) -> list[str]:
        labels = self.labels(steps)
        layout = "%Y-%m" if self.tick == "month" else "%Y-%m-%d %H:%M" if self.within_days else "%Y-%m-%d"
        return (labels.cast(pl.String) if self.tick == "number" else labels.dt.to_string(layout)).to_list()


def numbered(moments: Ints) -> Calendar:
    stride = _stride(np.unique(moments))
    return Calendar("number", stride, int(moments.min()), stride)


def calendar_of(period: str, moments: Ints) -> Calendar:
    if period in _MONTHS:
        return Calendar("month", _MONTHS[period], 0, _MONTHS[period])
    if period == "week":
        return Calendar("second", WEEK, _MONDAY, WEEK)
    stride = HOUR if period == "hour" else DAY
    return _opening_times(np.unique(moments // stride * stride), stride)


def find_calendar(moments: Ints) -> Calendar:
    """The longest period that the dates keep to. Events at any time of day are gathered by day."""
    distinct, days = np.unique(moments), np.unique(moments // DAY) * DAY
    if len(distinct) > 1.5 * len(days) and (stride := _stride(distinct)) >= 60 and DAY % stride == 0:
        calendar = _opening_times(distinct, stride)
        if len(distinct) > np.ptp(calendar.steps(distinct)) / 2:
            return calendar
    gaps = np.diff(days) // DAY
    if len(gaps) and gaps.min() >= 25 and len(np.unique(_months(days))) == len(days) and (gaps % 28).any():
        months = _months(days)
        into = (days - _start(months)) // DAY + 1
        day = 31 if into.min() >= 26 and np.ptp(into) else int(np.bincount(into).argmax())
        return Calendar("month", _stride(months), int(months[0]), _stride(months), day_of_month=day)
    if (stride := _stride(days)) > DAY:
        return Calendar("second", stride, int(days[0]), stride)
    if len(gaps) > 3 and np.median(gaps) == 7 and gaps.min() > 3:
        # A weekly record that a holiday now and then moves by a day.
        return Calendar("second", WEEK, int(np.min(days % WEEK)), WEEK)
    return _opening_times(days, DAY)


def _opening_times(distinct: Ints, stride: int) -> Calendar:
    """Weekdays and times of day that never appear, in long enough to tell, are closed."""
    days = np.unique(distinct // DAY)
    weekdays = np.unique((days - _MONDAY // DAY) % 7)
    if len(days) < max(3 * len(weekdays), np.ptp(days) / 14 * len(weekdays)):
        weekdays = np.arange(7)
    times = np.unique(distinct % DAY) if len(days) > 2 else np.arange(distinct[0] % stride, DAY, stride)
    return Calendar("second", stride, _MONDAY, WEEK, (weekdays[:, None] * DAY + times).ravel())


def _stride(distinct: Ints) -> int:
    return int(np.gcd.reduce(np.diff(distinct))) or 1


def _months(moments: Ints) -> Ints:
    return moments.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)


def _start(months: Ints) -> Ints:
    return months.astype("datetime64[M]").astype("datetime64[s]").astype(np.int64)
