"""A piece of a table, which reads numbers and dates as the whole does, whatever its own few cells suggest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from payoff.errors import InputError
from payoff.tables.column import Column, Field
from payoff.tables.dates import spell_dates
from payoff.tables.kinds import glance, read_field
from payoff.tables.numbers import spell_numbers
from payoff.tables.table import Table

# By a column's kind and name, its decimal mark or whether its days come first. The name "" is for the other columns.
Spellings = Mapping[tuple[str, str], str | bool]


def evident_spellings(table: Table) -> Spellings:
    found: dict[tuple[str, str], str | bool | None] = {}
    for column in table.stored:
        cells = column.alias("cell")
        if cells.dtype != pl.String:
            continue
        if cells.str.contains(r"\d[-/.]\d+[-/.]\d").any():
            found["date", column.name] = spell_dates(cells.drop_nulls().unique()).evident_order()
        if len(marked := cells.filter(cells.str.contains(r"\d[.,]\d"))):
            found["number", column.name] = spell_numbers(glance(marked)).evident_mark()
    return agreed([{(kind, name): way} for (kind, own), way in found.items() if way is not None for name in (own, "")])


def agreed(each: Iterable[Spellings]) -> Spellings:
    return {key: next(iter(ways)) for key, ways in _votes(each).items() if len(ways) == 1}


def check_alike(name: str, each: Iterable[Spellings]) -> None:
    """For what the pieces of one file had to work out by themselves."""
    for (kind, column), ways in _votes(each).items():
        if len(ways) > 1:
            remedy = "--day-first or --no-day-first" if kind == "date" else "--decimal . or --decimal ,"
            raise InputError(f"parts of {name} suggest different ways to read the {kind}s in {column}. Pass {remedy}")


def _votes(each: Iterable[Spellings]) -> dict[tuple[str, str], set[str | bool]]:
    votes: dict[tuple[str, str], set[str | bool]] = {}
    for spellings in each:
        for key, way in spellings.items():
            votes.setdefault(key, set()).add(way)
    return votes


@dataclass(frozen=True)
class SettledTable(Table):
    spellings: Spellings = field(default_factory=dict)
    # Filled as columns are read: the spellings that nothing had settled.
    guessed: dict[tuple[str, str], str | bool] = field(default_factory=dict, compare=False)

    def typed_as(self, column: Column) -> Field:
        if self.origin or column.kind not in ("number", "date") or column in self._fields:
            return super().typed_as(column)
        name, said, known = self.resolve(column.name), self.overrules, dict[tuple[str, str], Any](self.spellings)
        habits = replace(
            self._habits,
            decimal=said.decimal or known.get(("number", name)),
            day_first=known.get(("date", name)) if said.day_first is None else said.day_first,
            decimal_elsewhere=lambda: known.get(("number", "")),
            day_first_elsewhere=lambda: known.get(("date", "")),
        )
        typed = self._fields[column] = read_field(column, self._cells_of(name), habits)
        way = typed.column.day_first if column.kind == "date" else typed.column.decimal
        if way is not None and (habits.day_first if column.kind == "date" else habits.decimal) is None:
            self.guessed[column.kind, name] = way
        return typed
