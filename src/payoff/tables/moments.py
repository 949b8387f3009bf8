"""When each event of a log happened."""

import re
from dataclasses import dataclass, replace

import msgspec
import polars as pl

from payoff.arrays import Floats
from payoff.findings import Finding
from payoff.tables.column import Column, Field, looked_up
from payoff.tables.dates import LIKELY_SERIALS, SECONDS_A_DAY, spell_dates
from payoff.tables.identifiers import is_named_as_date, name_words
from payoff.tables.kinds import glance
from payoff.tables.numbers import plain_numbers
from payoff.tables.table import Table

# 1980 to 2099.
_UNIX_DAYS = (3_652, 47_482)
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "ts", "epoch", "at", "when"}
_CLOCK_WORDS = {"time", "hour", "clock", "of", "day"}
_CLOCK = re.compile(r"\s*\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([aApP][mM])?\s*$")
_MORNING = 7 / 24


@dataclass(frozen=True)
class Moments:
    """Days since 1970 or else plain numbers, such as steps. NaN for a blank."""

    values: Floats
    is_dated: bool
    findings: tuple[Finding, ...] = ()


def read_dates(table: Table, column: Column) -> Field:
    """Logs that programs write often count from 1970, in seconds or anything finer."""
    cells = _cells(table, column.name)
    if not cells.dtype.is_temporal():
        counts = cells.cast(pl.Float64, strict=False)
        for a_second in (1, 1e3, 1e6, 1e9):
            days = counts / (a_second * SECONDS_A_DAY)
            if (likely := days.is_between(*_UNIX_DAYS).fill_null(False)).sum() > len(cells) / 2:
                return Field(column, days.set(~likely, None))
    return table.typed_as(column)


def read_moments(table: Table, column: Column, taken: str) -> Moments:
    """A date and a time of day in two columns are one moment, whichever is named. `taken` is neither."""
    name = table.resolve(column.name)
    if column.order:
        return Moments(table.typed_as(column).numbers(), False)
    notes: tuple[Finding, ...] = ()
    if (alone := _clock(table, name)) is not None:
        others = [other for other in table.names if other not in (name, taken) and is_named_as_date(other)]
        days = [table.typed(other) for other in others if table.typed(other).kind == "date"]
        beside = {day.name: day.numbers() for day in days}
    else:
        field = dates_or_numbers(table, column)
        alone, notes = field.numbers(), field.findings
        if field.kind == "number":
            return Moments(alone, False, notes)
        others = [other for other in table.names if other != taken and other.lower() in ("time", "hour")]
        clocks = {other: _clock(table, other) for other in others if not (alone % 1 > 0).any()}
        beside = {other: clock for other, clock in clocks.items() if clock is not None}
    if len(beside) != 1:
        return Moments(alone, True, notes)
    ((other, rest),) = beside.items()
    return Moments(alone + rest, True, (*notes, Finding("time", f"Read {name} and {other} as one time.", routine=True)))


def time_of_day(table: Table) -> tuple[str, Floats] | None:
    """The one column of times of day. A length such as 3:45 is written alike, but ends below 7 or above 24."""
    clocks = {
        name: clock
        for name in table.names
        if (clock := _clock(table, name)) is not None
        and (_CLOCK_WORDS.issuperset(name_words(name)) or (clock >= _MORNING).any())
        and not (clock > 1).any()
    }
    return next(iter(clocks.items())) if len(clocks) == 1 else None


def holds_times(table: Table, name: str) -> bool:
    """Dates do. Counts from 1970 and a spreadsheet's day numbers need a name that says so."""
    if not _TIME_WORDS.isdisjoint(name_words(name)):
        return read_dates(replace(table), Column(name, "date")).values.count() > len(table) / 2
    return table.typed(name).kind == "date"


def dates_or_numbers(table: Table, column: Column) -> Field:
    """Numbers, such as years or steps, are dates only as seconds since 1970 or a spreadsheet's days."""
    # A table reports the unreadable cells of every reading, so these are tried on a copy.
    table = replace(table)
    dates = read_dates(table, msgspec.structs.replace(column, kind="date"))
    cells, as_numbers = _cells(table, column.name), msgspec.structs.replace(column, kind="number")
    plain = None if cells.dtype.is_temporal() else plain_numbers(cells)
    # A far larger number among a spreadsheet's days, such as 999999, may only mark a blank.
    is_small = plain is not None and (plain.abs() <= 2 * LIKELY_SERIALS[1]).all()
    if plain is not None and is_small and not plain.is_between(*LIKELY_SERIALS).all():
        return table.typed_as(as_numbers)
    if not (undated := dates.values.null_count()):
        return dates
    numbers = table.typed_as(as_numbers)
    # Of steps that are counted into the ten thousands, the later ones pass for a spreadsheet's day numbers.
    may_be_steps = undated > len(table) / 10 or not (numbers.values > 2 * LIKELY_SERIALS[1]).any()
    return numbers if may_be_steps and numbers.values.null_count() < undated else dates


def _cells(table: Table, name: str) -> pl.Series:
    return table.cells.get_column(table.resolve(name)).alias("cell")


def _clock(table: Table, name: str) -> Floats | None:
    """A column of times of day, as parts of a day."""
    sample = glance(table.stored.get_column(name).alias("cell")).cast(pl.String).to_list()
    if len(list(filter(_CLOCK.match, sample))) <= len(sample) / 2:
        return None
    cells = _cells(table, name).cast(pl.String)
    distinct = cells.drop_nulls().unique()
    return looked_up(
        cells, distinct, spell_dates("1970-01-01 " + distinct.str.strip_chars()).by_order[False]
    ).to_numpy()
