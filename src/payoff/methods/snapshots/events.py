"""An event log: who, on which day, and for how much."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.amounts import amount_values, checked_amount, columns_of
from payoff.tables.column import Column, Field
from payoff.tables.dates import SECONDS_A_DAY
from payoff.tables.table import Table

# 1980 to 2099.
_UNIX_DAYS = (3_652, 47_482)


@dataclass(frozen=True)
class Events:
    """The rows of `table` that have an entity and a date. Each array has one item an event."""

    table: Table
    rows: Ints
    # The identifiers as typed, sorted and named as their column; `entity` holds places among them.
    entities: pl.Series
    entity: Ints
    day: Ints
    amount: Floats | None
    # The columns that gave the above.
    columns: tuple[str, ...]
    findings: tuple[Finding, ...]


def read_events(table: Table, entity: str | None, time: str | None, amount: str | float | None) -> Events:
    if entity is None or time is None:
        raise InputError(f"snapshot needs --id, whom an event is about, and --time, its date. {_candidates(table)}")
    entity, time = table.resolve(entity, "--id"), table.resolve(time, "--time")
    if entity == time:
        raise InputError(f"{entity} is named by both --id and --time. {_candidates(table)}")
    who, when = table.typed_as(Column(entity, "id")), read_dates(table, time)
    if when.values.count() <= len(table) / 2:
        raise InputError(f"--time {time} has no date in most rows. Name a column of dates, such as 2024-12-31.")
    usable = ~who.blanks() & ~when.blanks() & table.sound_rows()
    if not usable.any():
        raise InputError(f"no row of {table.name} has both a {entity} and a {time}. Check --id and --time.")

    rows, amounts, columns = np.flatnonzero(usable), None, [entity, time]
    if amount is not None:
        source = checked_amount(amount, table, "--amount")
        amounts = amount_values(source, table, "--amount")[rows]
        columns += columns_of(source, table)
    return Events(
        table,
        rows,
        who.levels.alias(entity),
        who.codes[rows],
        np.floor(when.numbers()[rows]).astype(np.int32),
        amounts,
        tuple(columns),
        tuple(_gaps(table, np.flatnonzero(~usable), rows[:0] if amounts is None else rows[np.isnan(amounts)], columns)),
    )


def read_dates(table: Table, name: str) -> Field:
    """Logs that programs write often count seconds or milliseconds from 1970."""
    cells, column = table.cells.get_column(name).alias("cell"), Column(name, "date")
    if not cells.dtype.is_temporal():
        counts = cells.cast(pl.Float64, strict=False)
        for a_day in (SECONDS_A_DAY, 1000 * SECONDS_A_DAY):
            days = counts / a_day
            if (likely := days.is_between(*_UNIX_DAYS).fill_null(False)).sum() > len(cells) / 2:
                return Field(column, days.set(~likely, None))
    return table.typed_as(column)


def _candidates(table: Table) -> str:
    likely = {kind: field.name for field in reversed(table.fields()) if (kind := field.kind) in ("id", "date")}
    if len(likely) == 2:
        return f"Try {words.flag('id', likely['id'])} {words.flag('time', likely['date'])}."
    return f"The columns are {words.listed(table.names, 25)}."


def _gaps(table: Table, skipped: Ints, no_amount: Ints, columns: list[str]) -> Iterator[Finding]:
    if len(skipped):
        message = (
            f"Skipped {words.count(len(skipped), 'row')} with no {columns[0]}, no {columns[1]} or misplaced fields: "
            f"{table.locate(skipped)}."
        )
        yield Finding("skipped-events", message, tuple(columns[:2]))
    if len(no_amount):
        message = f"No amount on {table.locate(no_amount)}. Such an event is counted, and adds nothing to the amounts."
        yield Finding("blank-amount", message, tuple(columns[2:]))
