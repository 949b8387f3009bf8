"""The dates to look back from, and how far to look ahead. Days are counted from 1970."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.dates import spell_dates, written_date

LATEST = "latest"
_USUAL_HORIZON, _LONGEST_HORIZON = 90, 36_500
_USUAL_DATES = 4


@dataclass(frozen=True)
class Schedule:
    dates: tuple[int, ...]
    horizon: int
    # The log's last day.
    end: int
    findings: tuple[Finding, ...]

    @property
    def closed(self) -> list[int]:
        """The dates whose outcome the log holds."""
        return [date for date in self.dates if date + self.horizon <= self.end]

    @property
    def can_validate_forward(self) -> bool:
        return bool(self.closed) and self.closed[0] + self.horizon <= self.closed[-1]


def plan_schedule(days: Ints, as_of: Sequence[str], horizon: int | None) -> Schedule:
    start, end = int(days.min()), _last_day(days)
    findings = []
    if strays := int((days > end).sum()):
        message = (
            f"The log was taken to end on {written_date(end)}. Left out {words.count(strays, 'event')} dated long "
            f"after the rest, up to {written_date(int(days.max()))}: check those dates."
        )
        findings.append(Finding("stray-dates", message))
    if horizon is None:
        # The horizon sizes the trend windows, so beside a given date it must not depend on later events.
        horizon = _USUAL_HORIZON if as_of else int(np.clip((end - start) // 4, 1, _USUAL_HORIZON))
    if not isinstance(horizon, int | np.integer) or not 1 <= horizon <= _LONGEST_HORIZON:
        raise InputError(f"--horizon is a whole number of days from 1 to {_LONGEST_HORIZON:,}, not {horizon!r}.")
    horizon = int(horizon)
    dates = [_given_date(typed, start, end, horizon) for typed in as_of] or _usual_dates(start, end, horizon)
    return Schedule(tuple(sorted(set(dates))), horizon, end, tuple(findings))


def _last_day(days: Ints) -> int:
    """A mistyped year must not stretch the log, or everyone would seem to have left."""
    counts = np.bincount(days - days.min())
    active = np.flatnonzero(counts) + days.min()
    gaps = np.diff(active)
    bulk = int(np.searchsorted(np.cumsum(counts[counts > 0]), np.ceil(0.99 * (len(days) - 1)), side="right"))
    breaks = np.flatnonzero(gaps[bulk:] > max(30, 3 * gaps[:bulk].max(initial=0)))
    return int(active[bulk + breaks[0]] if len(breaks) else active[-1])


def _usual_dates(start: int, end: int, horizon: int) -> list[int]:
    """Horizons laid end to end, back from the log's last day, and that day itself."""
    if end - horizon < start:
        raise InputError(
            f"a horizon of {words.count(horizon, 'day')} runs past the log's end: it covers only "
            f"{written_date(start)} to {written_date(end)}. Give a shorter --horizon, or a longer log."
        )
    with_history = min(max((end - start) // horizon - 1, 1), _USUAL_DATES)
    return [end - step * horizon for step in range(with_history + 1)]


def _given_date(typed: str, start: int, end: int, horizon: int) -> int:
    if typed.strip().lower() == LATEST:
        return end
    spelt = spell_dates(pl.Series([typed]))
    days = spelt.by_order[bool(spelt.evident_order())]
    if days.has_nulls() or spelt.depends_on_order().any():
        raise InputError(f'--as-of "{typed}" is not a clear date. Write it as {written_date(start)}, or say {LATEST}.')
    date = int(days.floor()[0])
    if date < start:
        raise InputError(
            f"--as-of {typed} is before the log's first event, on {written_date(start)}. Give a later one."
        )
    if date + horizon > end:
        remedies = [f"--as-of {written_date(end - horizon)} or earlier"] if end - horizon >= start else []
        remedies += [f"--horizon {end - date} or less"] if date < end else []
        remedies += [f"--as-of {LATEST} for rows to decide on, with no outcome"]
        raise InputError(
            f"a horizon of {words.count(horizon, 'day')} from {written_date(date)} runs past the log's end on "
            f"{written_date(end)}, so some who came back would count as lost. Give {', or '.join(remedies)}."
        )
    return date
