"""A table's rows as records: which series, when, how much, and what was known ahead."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.forecasting.calendar import DAY, HOUR
from payoff.tables.column import Column, Field
from payoff.tables.dates import native_days
from payoff.tables.moments import dates_or_numbers, time_of_day
from payoff.tables.table import Table

_MOST_LEVELS, _MOST_STEPS = 12, 1e7


@dataclass(frozen=True)
class Request:
    """What the user asked for. Columns are named as they are in the table."""

    time: str
    target: str | None = None
    groups: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    counted: str | None = None
    every: str | None = None
    gaps: str | None = None
    average: bool = False
    horizon: int | None = None
    season: int | None = None


@dataclass(frozen=True)
class Records:
    """Each array has an item a usable row. A blank value is NaN."""

    keys: list[pl.Series]
    series: Ints
    moments: Ints
    dated: bool
    values: Floats
    # What --id counts once in a period.
    identities: Ints | None
    known: dict[str, Floats]
    findings: list[Finding]


def read_records(table: Table, request: Request) -> Records:
    moments, dated, findings = _moments(table, request.time)
    values = np.ones(len(table)) if request.target is None else _values(table, request.target)
    usable = ~np.isnan(moments) & table.sound_rows()
    if len(skipped := np.flatnonzero(~usable)):
        message = f"Skipped {table.locate(skipped)}, with no {request.time} or with misplaced fields."
        findings.append(Finding("skipped-rows", message, (request.time,)))
    fields = [_labels(table, name) for name in request.groups]
    series = np.zeros(len(table), np.int64)
    for field in fields:
        series = np.unique(series * (len(field.levels) + 1) + field.codes, return_inverse=True)[1]
    has_history = np.bincount(series, usable & ~np.isnan(values))[series] > 0
    if len(unseen := np.flatnonzero(usable & ~has_history)):
        message = f"No forecast for a series with no {request.target} at all: {table.locate(unseen)}."
        findings.append(Finding("no-history", message, request.groups))
    if not len(rows := np.flatnonzero(usable & has_history)):
        raise InputError(f"no row has both a {request.time} and a {request.target}. Check --time and --target.")
    _, firsts, series = np.unique(series[rows], return_index=True, return_inverse=True)
    return Records(
        [field.values.gather(rows[firsts]).alias(field.name) for field in fields],
        series,
        moments[rows].astype(np.int64),
        dated,
        values[rows],
        None if request.counted is None else _labels(table, request.counted).codes[rows],
        {label: column[rows] for name in request.known for label, column in _known(table.typed(name)).items()},
        findings,
    )


def _labels(table: Table, name: str) -> Field:
    field = table.typed(name)
    return field if field.kind == "category" else table.typed_as(Column(name, "id"))


def _values(table: Table, name: str) -> Floats:
    field = table.typed(name) if table.typed(name).kind == "number" else table.typed_as(Column(name, "number"))
    if field.values.count() <= table.typed(name).values.count() / 2 or table.typed(name).kind == "date":
        raise InputError(f"--target {name} does not hold numbers. Name a column that does, or drop it to count rows.")
    if np.nanmax(np.abs(field.numbers())) > 1e30:
        raise InputError(f"--target {name} has a value beyond 1e30. Correct it, or name it with --missing.")
    return field.numbers()


def _known(field: Field) -> dict[str, Floats]:
    """A number as it is, and a category as a flag for each value but its commonest."""
    if field.kind == "number" and field.distinct > 1:
        return {field.name: field.numbers()}
    if field.distinct > _MOST_LEVELS:
        raise InputError(f"--known {field.name} must hold numbers, or at most {_MOST_LEVELS} different values.")
    usual = len(field.levels) if field.values.has_nulls() else np.bincount(field.codes).argmax()
    return {
        field.name if field.kind == "number" else f"{field.name} = {level}": (field.codes == code).astype(float)
        for code, level in enumerate(field.levels)
        if code != usual
    }


def _moments(table: Table, name: str) -> tuple[Floats, bool, list[Finding]]:
    field = table.typed(name)
    days = field.values if field.kind == "date" else _coded_days(table.typed_as(Column(name, "id")).values)
    notes: list[Finding] = []
    if days is None:
        field = dates_or_numbers(table, Column(name, "date"))
        days, notes = field.values, list(field.findings)
        if field.kind == "number":
            if days.count() > len(table) / 2 and ((days % 1 == 0) & (days.abs() < _MOST_STEPS)).all():
                return field.numbers(), False, notes
            days = days.clear()
    if days.count() <= len(table) / 2:
        raise InputError(f"--time {name} must hold dates, such as 2024-12-31, or whole numbers that count periods.")
    seconds = np.round(days.to_numpy() * DAY)
    times = np.unique(seconds[~np.isnan(seconds)] % DAY)
    if times.tolist() == [0, DAY - HOUR]:
        # Midnights, some of which summer time has moved into the day before.
        return np.round(seconds / DAY) * DAY, True, notes
    if times.any() or days.n_unique() == len(days) or (clock := time_of_day(table)) is None:
        return seconds, True, notes
    other, into_day = clock
    notes.append(Finding("time-of-day", f"The time of day was taken from {other}.", (name, other), routine=True))
    return seconds + np.round(np.nan_to_num(into_day) * DAY), True, notes


def _coded_days(cells: pl.Series) -> pl.Series | None:
    """Quarters such as 2024 Q1, months such as 202401, and weeks such as 2024-W05 or 202452."""
    cells = cells.str.to_uppercase().str.replace_all(r"[-/ ]", "").str.replace(r"^(Q\d)(\d{4})$", "${2}${1}")
    if cells.str.contains(r"^\d{4}Q[1-4]$").all():
        cells = cells.str.replace_many(["Q1", "Q2", "Q3", "Q4"], ["01", "04", "07", "10"])
    if cells.str.contains(r"^(19|20)\d\d(0[1-9]|1[0-2])$").all():
        return native_days((cells + "01").str.to_date("%Y%m%d"))
    if cells.str.contains(r"^(19|20)\d\dW?(0[1-9]|[1-4]\d|5[0-3])$").all():
        return native_days((cells.str.replace("W", "") + "-1").str.to_date("%G%V-%u", strict=False))
    return None
