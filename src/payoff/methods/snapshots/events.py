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
from payoff.tables.column import Column
from payoff.tables.labels import read_labels
from payoff.tables.moments import read_dates
from payoff.tables.roles import guess_column
from payoff.tables.table import Table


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
    who, when = read_labels(table, entity), read_dates(table, Column(time, "date"))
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


def _candidates(table: Table) -> str:
    labels = [field for field in table.fields() if field.kind in ("id", "category")]
    # An entity is on several rows, and there are many.
    ids = (each.name for each in sorted(labels, key=lambda each: -each.distinct) if 1 < each.distinct < len(table))
    if (time := guess_column(table, "time")) and (entity := guess_column(table, "id") or next(ids, None)):
        return f"Try {words.flag('id', entity)} {words.flag('time', time)}."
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
