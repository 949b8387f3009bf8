"""A column's description, which a model stores, and its typed values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import msgspec
import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints, Mask
from payoff.findings import Finding

Kind = Literal["number", "category", "date", "text", "id"]
# Up to this many cells, the fixed cost of a call to Polars outweighs a loop in Python.
FEW_CELLS = 64


class Column(msgspec.Struct, frozen=True):
    """The spellings settle only what a later file leaves open, such as a lone 1,200 or 02/04/2024."""

    name: str
    kind: Kind
    decimal: str | None = None
    day_first: bool | None = None
    # The levels of an ordinal category, lowest first. Its kind is number, and its values are their ranks from 1.
    order: tuple[str, ...] = ()
    # The values that --missing named, which are blank in every later table too.
    missing: tuple[str, ...] = ()


class Derivation(msgspec.Struct, frozen=True):
    """A column worked out by an AMOUNT from `columns`, which are read as they were the first time."""

    name: str
    amount: str
    columns: tuple[Column, ...]


@dataclass(frozen=True)
class Field:
    """Numbers are floats, dates are days since 1970 as floats, the rest is text. A blank is null."""

    column: Column
    values: pl.Series
    why: str = ""
    findings: tuple[Finding, ...] = ()

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def kind(self) -> Kind:
        return self.column.kind

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "date")

    @cached_property
    def distinct(self) -> int:
        return self.values.n_unique() - self.values.has_nulls()

    @cached_property
    def levels(self) -> pl.Series:
        """The distinct values, sorted."""
        return self.values.drop_nulls().unique().sort()

    @cached_property
    def codes(self) -> Ints:
        """Each row's place in `levels`. A blank comes after them all."""
        if self.is_numeric:
            return np.searchsorted(self.levels.to_numpy(), self.numbers()).astype(np.int32)
        places = self.values.cast(pl.Enum(self.levels)).to_physical().cast(pl.Int32)
        return places.fill_null(len(self.levels)).to_numpy()

    def numbers(self) -> Floats:
        """The values of a number or date, with NaN for a blank."""
        return self.values.to_numpy()

    def blanks(self) -> Mask:
        return self.values.is_null().to_numpy()

    def take(self, rows: Ints) -> "Field":
        return Field(self.column, self.values.gather(rows), self.why, self.findings)


def looked_up(cells: pl.Series, keys: pl.Series, values: pl.Series) -> pl.Series:
    """Each cell's value by its key, or null. Parsing only the distinct cells this way is much the faster."""
    if keys.is_empty():
        return values.clear(len(cells))
    # With few keys, this is twice as quick as replacing.
    if cells.dtype == keys.dtype == pl.String and len(keys) * 100 < len(cells) and not keys.has_nulls():
        return values.gather(cells.cast(pl.Enum(keys), strict=False).to_physical()).alias(cells.name)
    return cells.replace_strict(keys, values, default=None, return_dtype=values.dtype)
