"""Reading users, items, times and ratings from a table, alike for learning and for scoring."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.findings import Finding
from payoff.models.patterns.item_lists import NONE
from payoff.tables.categories import category_keys
from payoff.tables.column import Column, Field, looked_up
from payoff.tables.table import Table


class LogColumns(msgspec.Struct, frozen=True):
    user: Column
    item: Column
    rating: Column | None = None
    time: Column | None = None


@dataclass(frozen=True)
class Log:
    """The usable rows."""

    user: Field
    item: Field
    time: Floats
    rating: Floats | None
    findings: list[Finding]


def labels_of(table: Table, column: Column) -> Field:
    """Without the .0 that whole numbers gain in a column with a blank."""
    field = table.typed_as(column)
    if not field.values.str.ends_with(".0").any():
        return field
    return replace(field, values=field.values.str.replace(r"^(\d+)\.0$", "${1}"))


def read_log(table: Table, columns: LogColumns) -> Log:
    needed = [labels_of(table, columns.user), labels_of(table, columns.item)]
    needed += [table.typed_as(columns.rating)] if columns.rating else []
    usable = table.sound_rows() & ~np.any([field.blanks() for field in needed], axis=0)
    rows, findings = np.flatnonzero(usable), []
    if len(left := np.flatnonzero(~usable)):
        names = tuple(field.name for field in needed)
        message = (
            f"Left out {words.count(len(left), 'row')} with no usable {words.listed(names, joiner='or')}: "
            f"{table.locate(left)}."
        )
        findings.append(Finding("rows-left-out", message, names))
    time = table.typed_as(columns.time).numbers()[rows] if columns.time else np.zeros(len(rows))
    if columns.time and (undated := int(np.isnan(time).sum())):
        message = f"{words.count(undated, 'event')} with no {columns.time.name} counted as the oldest."
        findings.append(Finding("undated-events", message, (columns.time.name,)))
    user, item, *rating = (field.take(rows) for field in needed) if len(left) else needed
    return Log(user, item, np.nan_to_num(time, nan=-np.inf), rating[0].numbers() if rating else None, findings)


def places_among(labels: pl.Series, known: pl.Series, column: Column) -> Ints:
    """Each label's place in `known`, or NONE. Identifiers match as typed, and names whatever their case."""

    def keys(cells: pl.Series) -> pl.Series:
        return category_keys(cells) if column.kind == "category" else cells

    places = (known_keys := keys(known)).arg_unique().cast(pl.Int64)
    return looked_up(keys(labels), known_keys.gather(places), places).fill_null(NONE).to_numpy()
