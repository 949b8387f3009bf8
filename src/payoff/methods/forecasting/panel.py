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

    def name(self, series: int) -> str:
        return " / ".join(words.shortened(key[int(series)] or "(blank)") for key in self.keys)


def build_panel(records: Records, request: Request) -> Panel:
    native, calendar = _calendars(records, request)
    findings = [note for note in records.findings if note.code != "time-of-day" or native.within_days]
    fine = native.steps(records.moments)
    seen, is_log = _counted_rows(records, fine, request, findings)
    first, last = _ends(records.series[seen], fine[seen])
    zeroed = _absent_means_zero(records, seen, last - first + 1, is_log, request)
    if zeroed:
        last[:] = last.max()
    elif not request.gaps:
        _check_one_frequency(records.series[seen], fine[seen])
    steps = calendar.steps(records.moments)
    first, last = _whole_periods(native, calendar, first, last, zeroed, findings)
    if is_log and calendar.unit == "day" and _ends_early(records.moments[seen]):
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
    waiting = int(columns[np.isnan(records.values)].max(initial=0)) - past + 1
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


def _counted_rows(records: Records, steps: Ints, request: Request, findings: list[Finding]) -> tuple[Mask, bool]:
    """The rows whose values count, and whether they are events rather than one reading a period."""
    seen = ~np.isnan(records.values)
    rows = pl.DataFrame({"series": records.series, "step": steps, "seen": seen})
    if records.identities is not None:
        return rows.with_columns(what=records.identities).select(_is_first()).to_series().to_numpy(), True
    repeats = seen & ~rows.select(_is_first()).to_series().to_numpy()
    is_log = request.target is None or repeats.sum() > seen.sum() / 10
    if request.target is None and not repeats.any() and len(np.unique(steps)) > np.ptp(steps) > 0:
        first, last = _ends(records.series, steps)
        if len(steps) == (last - first + 1).sum():
            raise InputError("there is one row a period, so nothing to count. Name the amount with --target.")
    how = "averaged" if request.average else "added up"
    if is_log and request.target:
        other = "" if request.average else " For a price or a level, pass --average."
        message = f"Rows of the same period were {how}.{other} To forecast each store or product, pass --group."
        findings.append(Finding("event-log", message, routine=True))
    elif not is_log and repeats.any():
        copies = seen & ~rows.with_columns(value=records.values).select(_is_first()).to_series().to_numpy()
        message = (
            f"Some periods have more than one row: {copies.sum():,} with the same value counted once, and "
            f"{(repeats & ~copies).sum():,} with another value {how}."
        )
        findings.append(Finding("repeated-period", message, (request.time,)))
        seen &= ~copies
    return seen, bool(is_log)


def _is_first() -> pl.Expr:
    return pl.struct(pl.all()).is_first_distinct()


def _ends(series: Ints, steps: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest in each series."""
    ends = pl.DataFrame({"series": series, "step": steps}).group_by("series")
    both = ends.agg(first=pl.col("step").min(), last=pl.col("step").max()).sort("series")
    return both["first"].to_numpy().copy(), both["last"].to_numpy().copy()


def _absent_means_zero(records: Records, seen: Mask, spans: Ints, is_log: bool, request: Request) -> bool:
    """Exports of sales often leave out the periods with none: then values come close to zero, but never reach it."""
    if request.gaps or request.average or is_log:
        return request.gaps == "zero" or not (request.gaps or request.average)
    least, most = _ends(records.series[seen], records.values[seen])
    near_zero = least.min() > 0 and np.median((least == 1) | (least < most / 8)) > 0
    return bool(near_zero and len(seen) < 0.95 * spans.sum())


def _check_one_frequency(series: Ints, steps: Ints) -> None:
    order = np.lexsort((steps, series))
    within = np.diff(series[order]) == 0
    owners, gaps = series[order][1:][within], np.diff(steps[order])[within]
    if len(gaps) and ((_ends(owners, gaps)[0] > 2) & (np.unique(owners, return_counts=True)[1] > 7)).any():
        raise InputError(
            "some series are recorded less often than others. Forecast each kind apart with --where, "
            "or say what a missing period means with --gaps zero or --gaps unknown."
        )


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


def _ends_early(moments: Ints) -> bool:
    """Whether a log was exported while its last day's events were still coming."""
    to_come = np.mean(moments % DAY > moments.max() % DAY)
    return bool(to_come > 0.25 and to_come * len(moments) / len(np.unique(moments // DAY)) > 5)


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
