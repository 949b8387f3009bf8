"""Read a --score: a column of numbers or of labels, an AMOUNT or a CONDITION."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.learning.target import Target, read_target
from payoff.tables.amounts import amount_values, checked_amount, columns_of
from payoff.tables.column import Column
from payoff.tables.expressions import bracketed
from payoff.tables.table import Table


@dataclass(frozen=True)
class Score:
    name: str
    # As an AMOUNT, and the columns that it reads.
    source: str
    columns: tuple[str, ...]
    # NaN for a blank.
    values: Floats
    # A rule has two values, and picks the rows with the higher.
    kind: Literal["probability", "number", "rule"]
    cutoff: float | None = None

    def take(self, rows: Ints) -> "Score":
        return replace(self, values=self.values[rows])

    def turned_round(self) -> str:
        source = self.source if self.source == bracketed(self.name) else f"({self.source})"
        return f"-{source}" if self.kind == "number" else f"1 - {source}"


def read_score(typed: str, table: Table, target: Target, option: str = "--score") -> Score:
    # A leading minus turns a score round, though `find` would pass over it as punctuation.
    column = table.find(typed) if typed in table.names or "-" not in typed else None
    source = bracketed(column) if column else typed
    if column and _holds_labels(table, column):
        values = _predicted_labels(table, column, target, option)
    else:
        source = checked_amount(source, table, option)
        values = amount_values(source, table, option)
    columns = tuple(columns_of(source, table))
    if target.column in columns:
        raise InputError(f'{option} "{typed}" reads {target.column}, the outcome itself. Name what predicts it.')
    return Score(column or typed, source, columns, values, "number" if target.kind == "number" else _kind(values))


def _holds_labels(table: Table, column: str) -> bool:
    field = table.typed(column)
    return not field.is_numeric and table.typed_as(Column(column, "number")).values.count() < field.values.count() / 2


def _predicted_labels(table: Table, column: str, target: Target, option: str) -> Floats:
    """1 where the column names the positive outcome or, failing that, says yes."""
    for positive in (target.labels[1], "yes") if target.labels else ():
        try:
            return read_target(table, column, positive).truth
        except InputError:
            continue
    levels = table.typed(column).levels.head(7).to_list()
    raise InputError(
        f"{option} {column} holds text ({words.listed([words.shortened(level) for level in levels], 3)}), which "
        f"does not rank the rows. Give a column of numbers, or a rule such as \"{bracketed(column)} = '{levels[0]}'\"."
    )


def _kind(values: Floats) -> Literal["probability", "number", "rule"]:
    low, high = np.nanmin(values), np.nanmax(values)
    has_two_values = not ((values > low) & (values < high)).any()
    if low >= 0 and high <= 1:
        return "rule" if has_two_values and low in (0, 1) and high in (0, 1) else "probability"
    return "rule" if has_two_values and low < high else "number"
