"""Records gathered into regular series, each ending at its own last period."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.forecasting import grids
from payoff.methods.forecasting.calendar import DAY, HOUR, Calendar, calendar_of, find_calendar, numbered
from payoff.methods.forecasting.recording import (
    absent_means_zero,
    check_one_frequency,
    counted_rows,
    ends,
    ends_early,
    past_late_blanks,
)
from payoff.methods.forecasting.records import Records, Request
from payoff.methods.forecasting.seasons import Rhythm, find_season

MOST_PERIODS, _MOST_CELLS, _MOST_FORECASTS = 4_000, 10_000_000, 2_000_000
_USUAL_HORIZON = {"year": 3, "quarter": 4, "month": 12, "week": 13, "day": 14}


@dataclass(frozen=True)
class Panel:
    keys: list[pl.Series]
    calendar: Calendar
    # Series by periods, ending in the last column. NaN is a gap, or the time before a series began.
    values: Floats
    last: Ints
    horizon: int
    seasons: tuple[int, ...]
    # Each known column, over the same periods and those ahead.
    known: dict[str, Floats]
    findings: list[Finding]

    @property
    def steps_ahead(self) -> Ints:
        return self.last[:, None] + np.arange(1, self.horizon + 1)

    @property
    def rhythm(self) -> Rhythm:
        daily = self.calendar.within_days and self.seasons[:1] == self.calendar.seasons[:1]
        return Rhythm(self.seasons, len(self.calendar.slots) if daily else None)

    @property
    def lags(self) -> Ints:
        """How much earlier than the latest each series ends. Numbers that all start alike count ages, not dates."""
        are_ages = self.calendar.tick == "number" and not np.ptp(self.last - grids.lengths(self.values))
        return (self.last.max() - self.last) * (not are_ages)

    def name(self, series: int) -> str:
        return " / ".join(words.shortened(key[int(series)] or "(blank)") for key in self.keys)


def build_panel(records: Records, request: Request) -> Panel:
    native, calendar = _calendars(records, request)
    findings = [note for note in records.findings if note.code != "time-of-day" or native.within_days]
    fine = native.steps(records.moments)
    seen, is_log = counted_rows(records, fine, request, findings)
    first, last = ends(records.series[seen], fine[seen])
    zeroed = absent_means_zero(records, seen, last - first + 1, is_log, request)
    if not (zeroed or request.gaps):
        check_one_frequency(records.series[seen], fine[seen])
    last = np.full_like(last, last.max()) if zeroed else past_late_blanks(records.series, fine, last)
    steps = calendar.steps(records.moments)
    first, last = _whole_periods(native, calendar, first, last, zeroed, findings)
    if is_log and calendar.unit == "day" and ends_early(records.moments[seen]):
        findings.append(Finding("part-period", "The last day stops early, so it was left out, and is forecast."))
        last -= 1
    if (last - first).max() < 1:
        raise InputError(f"a forecast needs at least two whole {calendar.unit}s of history. Check --time and --group.")

    past = int(min((last - first).max() + 1, MOST_PERIODS, max(_MOST_CELLS // len(last), 30)))
    if past <= (last - first).max():
        findings.append(Finding("long-history", f"Only the last {past:,} {calendar.unit}s were used.", routine=True))
    columns = steps - last[records.series] + past - 1
    kept = seen & (steps >= first[records.series])
    sums, counts = _gathered(records.series[kept], columns[kept], records.values[kept], (len(last), past))
    periods = last[:, None] + np.arange(1 - past, 1)
    inside = periods >= first[:, None]
    values = grids.ratio(sums, counts, np.nan) if request.average else np.where(counts > 0, sums, np.nan)
    if calendar is not native and not (is_log or zeroed or request.average):
        # A period that lacks some of its parts is made up at the rate of the others.
        parts = native.steps(calendar.moments(periods + 1) - 1) - native.steps(calendar.moments(periods) - 1)
        values *= np.maximum(grids.ratio(parts, counts), 1)
    if zeroed:
        blank = np.isnan(records.values)
        unknown = _gathered(records.series[blank], columns[blank], np.ones(blank.sum()), values.shape)[1] > 0
        inside &= ~unknown | (counts > 0)
    findings += _gap_findings(np.isnan(values) & inside, periods, calendar, zeroed, is_log)
    values = np.where(inside & zeroed, np.nan_to_num(values), values)

    seasons = _seasons(values, calendar, request.season)
    waiting = _periods_waiting(records, columns - past + 1)
    horizon = request.horizon or (
        min(waiting, MOST_PERIODS // 2) if waiting > 0 else _horizon(values, calendar, seasons)
    )
    if len(last) * horizon > _MOST_FORECASTS:
        raise InputError(f"that is over {_MOST_FORECASTS:,} forecasts. Shorten --horizon, or pick series with --where.")
    known = {
        name: grids.ratio(*_gathered(records.series, columns, column, (len(last), past + horizon)), np.nan)
        for name, column in records.known.items()
    }
    panel = Panel(records.keys, calendar, values, last, horizon, seasons, known, findings)
    _check_known(panel)
    return _without_empty_series(panel)


def _calendars(records: Records, request: Request) -> tuple[Calendar, Calendar]:
    """The periods that the rows keep to, and those to forecast."""
    if not records.dated:
        if request.every:
            raise InputError(f"--every needs dates, and {request.time} holds plain numbers. Drop it.")
        return (calendar := numbered(records.moments)), calendar
    native = find_calendar(records.moments)
    if request.every in (None, native.unit):
        return native, native
    wanted = calendar_of(str(request.every), records.moments)
    if request.every == "hour" and not native.within_days and len(np.unique(records.moments % DAY // HOUR)) > 1:
        return wanted, wanted
    if _seconds(wanted) < _seconds(native):
        raise InputError(f"--every {request.every} is shorter than the {native.unit}s of the data. Name a longer one.")
    return native, wanted


def _seconds(calendar: Calendar) -> int:
    return calendar.stride * (30 * DAY if calendar.tick == "month" else 1)


def _whole_periods(
    native: Calendar, calendar: Calendar, first: Ints, last: Ints, shared: bool, findings: list[Finding]
) -> tuple[Ints, Ints]:
    """A part of a month would look like a slump."""
    if calendar is native:
        return first, last

    def period(steps: Ints) -> Ints:
        return calendar.steps(native.moments(steps))

    opening = first.min(keepdims=True) if shared else first
    start, end = np.maximum(period(opening - 1) + 1, period(first)), period(last + 1) - 1
    if (start > period(first)).any() or (end < period(last)).any():
        message = f"A first or last {calendar.unit} that the data covers only in part was left out."
        findings.append(Finding("part-period", message, routine=True))
    return start, end


def _gathered(series: Ints, columns: Ints, values: Floats, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
    """The sum and the count in each cell."""
    inside = (columns >= 0) & (columns < shape[1]) & ~np.isnan(values)
    cells, size = series[inside] * shape[1] + columns[inside], shape[0] * shape[1]
    return np.bincount(cells, values[inside], size).reshape(shape), np.bincount(cells, None, size).reshape(shape)


def _gap_findings(gaps: Mask, periods: Ints, calendar: Calendar, zeroed: bool, is_log: bool) -> list[Finding]:
    findings = []
    if calendar.skips:
        message = "Weekdays or times of day that never appear were taken as closed, and are not forecast."
        findings.append(Finding("closed", message, routine=True))
    if gaps.any():
        steps = np.unique(periods[gaps])
        when = words.listed(calendar.written(steps[:3]), 3, len(steps))
        where = f"in {gaps.any(axis=1).sum():,} series" if len(gaps) > 1 else f"({when})"
        which = f"{words.count(gaps.sum(), calendar.unit)} {where}"
        if zeroed:
            message = f"{which} had no rows, and counted as zero. If the data is missing, pass --gaps unknown."
        else:
            message = f"{which} had no value: filled from either side, and never scored. For zero, pass --gaps zero."
        findings.append(Finding("gaps", message, routine=is_log and zeroed))
    return findings


def _seasons(values: Floats, calendar: Calendar, given: int | None) -> tuple[int, ...]:
    if given:
        return (given,) if given > 1 else ()
    found = find_season(values) if calendar.tick == "number" else calendar.seasons
    return tuple(season for season in found if 2 * season <= values.shape[1])


def _periods_waiting(records: Records, ahead: Ints) -> int:
    """How far the rows with a blank target reach. Known columns must reach that far for every series."""
    furthest = ends(records.series, ahead * np.isnan(records.values))[1]
    return int(furthest[furthest > 0].min(initial=furthest.max()) if records.known else furthest.max())


def _horizon(values: Floats, calendar: Calendar, seasons: tuple[int, ...]) -> int:
    usual = _USUAL_HORIZON.get(calendar.unit, max(seasons[0], 4) if seasons else 6)
    return min(usual, max(values.shape[1] // 2, 1))


def _check_known(panel: Panel) -> None:
    for name, grid in panel.known.items():
        if len(lacking := np.argwhere(np.isnan(grid[:, -panel.horizon :]))):
            series, ahead = lacking[0]
            where = f"{panel.name(series)} {panel.calendar.written(panel.steps_ahead[series])[ahead]}".strip()
            raise InputError(
                f"--known {name} has no value for {where}. Add a row for each period ahead, with the target blank, "
                "or shorten --horizon."
            )


def _without_empty_series(panel: Panel) -> Panel:
    kept = grids.known(panel.values) > 0
    if not kept.any():
        raise InputError(f"no whole {panel.calendar.unit} has a value. Check --time and --target.")
    if kept.all():
        return panel
    names = words.listed([panel.name(series) for series in np.flatnonzero(~kept)[:6]], total=(~kept).sum())
    return replace(
        panel,
        keys=[key.filter(kept) for key in panel.keys],
        values=panel.values[kept],
        last=panel.last[kept],
        known={name: grid[kept] for name, grid in panel.known.items()},
        findings=[*panel.findings, Finding("no-history", f"No forecast for {names}: not one whole period is known.")],
    )
