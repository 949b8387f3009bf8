"""When each event of a log happened."""

from dataclasses import dataclass, replace

import msgspec
import polars as pl

from payoff.arrays import Floats
from payoff.findings import Finding
from payoff.tables.column import Column, Field
from payoff.tables.dates import LIKELY_SERIALS, SECONDS_A_DAY, spell_dates
from payoff.tables.identifiers import is_named_as_date, name_words
from payoff.tables.table import Table

# 1980 to 2099.
_UNIX_DAYS = (3_652, 47_482)
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "ts", "epoch", "at", "when"}
_CLOCK = r"^\s*\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([aApP][mM])?\s*$"


@dataclass(frozen=True)
class Moments:
    """Days since 1970 or else plain numbers, such as steps. NaN for a blank."""

    values: Floats
    is_dated: bool
    findings: tuple[Finding, ...] = ()


def read_dates(table: Table, column: Column) -> Field:
    """Logs that programs write often count from 1970, in seconds or anything finer."""
    cells = table.cells.get_column(table.resolve(column.name)).alias("cell")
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
    others = [other for other in table.names if other not in (name, taken)]
    if column.order:
        return Moments(table.typed_as(column).numbers(), False)
    notes: tuple[Finding, ...] = ()
    if (alone := _clock(table, name)) is not None:
        days = [other for other in others if is_named_as_date(other) and table.typed(other).kind == "date"]
        pairs = [(other, table.typed(other).numbers() + alone) for other in days]
    else:
        field = _dates_or_numbers(table, column)
        alone, notes = field.numbers(), field.findings
        if field.kind == "number":
            return Moments(alone, False, notes)
        clocks = [other for other in others if other.lower() in ("time", "hour") and not (alone % 1 > 0).any()]
        pairs = [(other, alone + clock) for other in clocks if (clock := _clock(table, other)) is not None]
    if len(pairs) != 1:
        return Moments(alone, True, notes)
    other, moments = pairs[0]
    return Moments(moments, True, (*notes, Finding("time", f"Read {name} and {other} as one time.", routine=True)))


def holds_times(table: Table, name: str) -> bool:
    """Dates do. Counts from 1970 and a spreadsheet's day numbers need a name that says so."""
    if not _TIME_WORDS.isdisjoint(name_words(name)):
        return read_dates(replace(table), Column(name, "date")).values.count() > len(table) / 2
    return table.typed(name).kind == "date"


def _dates_or_numbers(table: Table, column: Column) -> Field:
    # A table reports the unreadable cells of every reading, so these are tried on a copy.
    table = replace(table)
    dates = read_dates(table, msgspec.structs.replace(column, kind="date"))
    if not (undated := dates.values.null_count()):
        return dates
    numbers = table.typed_as(msgspec.structs.replace(column, kind="number"))
    # Of steps that are counted into the ten thousands, the later ones pass for a spreadsheet's day numbers.
    may_be_steps = undated > len(table) / 10 or not (numbers.values > 2 * LIKELY_SERIALS[1]).any()
    return numbers if may_be_steps and numbers.values.null_count() < undated else dates


def _clock(table: Table, name: str) -> Floats | None:
    """A column of times of day, as parts of a day."""
    cells = table.cells.get_column(name).alias("cell")
    head = cells.head(1000).cast(pl.String)
    if head.str.contains(_CLOCK).sum() <= head.count() / 2:
        return None
    return spell_dates("1970-01-01 " + cells.cast(pl.String).str.strip_chars()).by_order[False].to_numpy()
