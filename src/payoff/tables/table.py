"""A table: the cells as they were typed, and their typed fields, made when first asked for."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl

from payoff.arrays import Ints, Mask
from payoff.errors import InputError, suggest
from payoff.findings import Finding
from payoff.tables.column import Column, Derivation, Field, Kind
from payoff.tables.dates import spell_dates
from payoff.tables.kinds import Habits, glance, guess_field, read_field
from payoff.tables.numbers import spell_numbers
from payoff.tables.summing import SHOWN_PLACES, Count, Phrase, Places

_Vote = TypeVar("_Vote")
# Typing so few rows is mostly Python's work, which threads cannot share.
_MOST_ROWS_IN_TURN = 20_000


@dataclass(frozen=True)
class Overrules:
    """What the user said about the cells, in place of our guesses."""

    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Columns that the file itself declares to be categories.
    categories: frozenset[str] = frozenset()
    # Kinds that follow from the source's format.
    declared: Mapping[str, Kind] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    name: str
    # Column names are unique and trimmed; `headers` keeps them as typed.
    stored: pl.DataFrame
    headers: tuple[str, ...]
    # Where each row starts in its file, or None for a source without lines.
    lines: Ints | None = None
    # Rows with too many or too few fields, whose values may be in the wrong columns.
    damaged: Mask | None = None
    findings: tuple[Finding, ...] = ()
    # How it was read, for the result's provenance.
    source: Mapping[str, Any] = field(default_factory=dict)
    overrules: Overrules = Overrules()
    # For some rows of another table: that table, and which rows. They are copied only when asked for.
    origin: "tuple[Table, Ints] | None" = None
    # For several files read as one: the name of each, and how many rows it gave.
    parts: tuple[tuple[str, int], ...] = ()
    derivations: tuple[Derivation, ...] = ()
    _fields: dict[str | Column, Field] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return self.stored.height if self.origin is None else len(self.origin[1])

    @property
    def cells(self) -> pl.DataFrame:
        return self.stored if self.origin is None else self.origin[0].cells[self.origin[1]]

    @cached_property
    def names(self) -> list[str]:
        return self.stored.columns

    def find(self, name: str) -> str | None:
        """The column called this; failing that, the only one that differs just in case or punctuation."""
        if name in self._by_spelling[0]:
            return name
        for spelling, index in zip((_folded, _letters), self._by_spelling[1:], strict=True):
            if len(matches := index.get(spelling(name), [])) == 1 and spelling(name):
                return matches[0]
        return None

    def resolve(self, name: str, option: str = "") -> str:
        found = self.find(str(name))
        if found is None:
            named_by = f" (named by {option})" if option else ""
            raise InputError(
                f'no column "{name}" in {self.name}{named_by}. {suggest(str(name), self.names, "columns")}'
            )
        return found

    def typed(self, name: str) -> Field:
        """The column with the kind that the user gave it, or that its cells suggest."""
        if name not in self._fields:
            if self.origin:
                self._fields[name] = self.origin[0].typed(name).take(self.origin[1])
            elif name in self.overrules.orders:
                self._fields[name] = self.typed_as(Column(name, "number", order=self.overrules.orders[name]))
            elif name in self.overrules.kinds:
                given = self.typed_as(Column(name, self.overrules.kinds[name]))
                self._fields[name] = replace(
                    given,
                    why=next((f"= {made.amount}" for made in self.derivations if made.name == name), "set by --kind"),
                )
            elif name in self.overrules.categories or name in self.overrules.declared:
                column = Column(name, self.overrules.declared.get(name, "category"))
                self._fields[name] = replace(self.typed_as(column), why="declared in the file")
            else:
                self._fields[name] = guess_field(name, self._cells_of(name), self._habits)
        return self._fields[name]

    def typed_as(self, column: Column) -> Field:
        """The matching column read as this kind, so that no batch is typed by its own few values."""
        name = self.resolve(column.name)
        guessed = self._fields.get(name)
        if guessed and guessed.column == column:
            return guessed
        if column not in self._fields:
            if self.origin:
                self._fields[column] = self.origin[0].typed_as(column).take(self.origin[1])
            else:
                self._fields[column] = read_field(column, self._cells_of(name), self._habits)
        return self._fields[column]

    def fields(self, names: Sequence[str] | None = None) -> list[Field]:
        names = self.names if names is None else names
        if self.stored.height > _MOST_ROWS_IN_TURN and any(name not in self._fields for name in names):
            with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
                return list(pool.map(self.typed, names))
        return list(map(self.typed, names))

    def all_findings(self) -> list[Finding]:
        """What reading noticed, in the layout and in every column typed so far."""
        typed = sorted(self._fields.values(), key=lambda typed: typed.name)
        return list(dict.fromkeys([*self.findings, *(note for each in typed for note in each.findings)]))

    def sound_rows(self) -> Mask:
        return np.ones(len(self), bool) if self.damaged is None else ~self.damaged

    def take(self, rows: Ints) -> "Table":
        """These rows, in this order, with each column keeping the kind that it has in the whole."""
        if len(rows) == len(self) and (rows == np.arange(len(self))).all():
            return self
        return replace(self, origin=(self, rows), damaged=None if self.damaged is None else self.damaged[rows])

    def locate(self, rows: Ints) -> str:
        """The rows' places for a message: "lines 12 and 40"."""
        return str(self._places(rows))

    def described(self, rows: Ints) -> list[Phrase]:
        """As in "2 rows of orders.csv (lines 12 and 40)"."""
        return [Count(len(rows)), f" of {self.name} (", self._places(rows), ")"]

    def _places(self, rows: Ints) -> Places:
        if self.origin:
            return self.origin[0]._places(self.origin[1][rows])
        first = rows[:SHOWN_PLACES]
        shown = (first + 1 if self.lines is None else self.lines[first]).tolist()
        if self.parts:
            files = np.searchsorted(np.cumsum([size for _, size in self.parts]), first, side="right")
            shown = [f"{place} of {self.parts[file][0]}" for place, file in zip(shown, files, strict=True)]
        return Places(len(rows), "row" if self.lines is None else "line", tuple(shown))

    @property
    def spelling(self) -> tuple[str | None, bool | None]:
        """The decimal mark, and whether days come first, where the cells show it."""
        return self._decimal, self._day_first

    def _cells_of(self, name: str) -> pl.Series:
        # Polars would read a name such as ^a$ as a pattern.
        return self.stored.get_column(name).alias("cell")

    @cached_property
    def _by_spelling(self) -> list[dict[str, list[str]]]:
        indexes: list[dict[str, list[str]]] = [{}, {}, {}]
        for name in self.names:
            for index, spelling in zip(indexes, (name, _folded(name), _letters(name)), strict=True):
                index.setdefault(spelling, []).append(name)
        return indexes

    # Not kept: it refers back to the table, whose memory would then wait for the garbage collector.
    @property
    def _habits(self) -> Habits:
        said = self.overrules
        return Habits(
            said.decimal,
            said.day_first,
            said.missing,
            decimal_elsewhere=lambda: self._decimal,
            day_first_elsewhere=lambda: self._day_first,
            comma_separated=self.source.get("separator") == ",",
        )

    def _samples(self, pattern: str) -> Iterator[pl.Series]:
        for name in self.names:
            if (cells := self._cells_of(name)).dtype == pl.String:
                sample = glance(cells)
                if sample.str.contains(pattern).sum() > len(sample) / 10:
                    yield sample

    @cached_property
    def _decimal(self) -> str | None:
        return _agreed({spell_numbers(cells).evident_mark() for cells in self._samples(r"\d[.,]\d")})

    @cached_property
    def _day_first(self) -> bool | None:
        return _agreed({spell_dates(cells).evident_order() for cells in self._samples(r"\d[-/.]\d+[-/.]\d")})


def _agreed(votes: set[_Vote | None]) -> _Vote | None:
    cast = votes - {None}
    return cast.pop() if len(cast) == 1 else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _letters(name: str) -> str:
    return re.sub(r"[\s_.-]", "", _folded(name))


def unique_names(headers: list[str]) -> list[str]:
    """Trimmed names, with a column's number where it has none and a suffix on a twin."""
    wanted = [header.strip() or str(place) for place, header in enumerate(headers, 1)]
    taken, seen, names = set(wanted), set(), []
    for name in wanted:
        unique, copy = name, 1
        while name in seen and unique in taken:
            copy += 1
            unique = f"{name}_{copy}"
        seen.add(name)
        taken.add(unique)
        names.append(unique)
    return names
