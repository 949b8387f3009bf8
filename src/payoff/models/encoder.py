"""From a table's columns to a matrix of numbers, the same way in training and in scoring."""

from collections.abc import Mapping
from functools import cached_property
from typing import Literal

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError, suggest
from payoff.findings import Finding
from payoff.models.imputers import Imputer, impute
from payoff.models.text.block import Text
from payoff.tables.categories import category_keys, plain_keys
from payoff.tables.column import Column, Field, looked_up
from payoff.tables.summing import Count, Examples, Phrase, counted
from payoff.tables.table import Table

Part = Literal["value", "month", "weekday", "day", "hour"]
# Well inside float32, so that squares and differences stay finite in float64.
_LARGEST = 1e30


class Numeric(msgspec.Struct, frozen=True, tag="numeric"):
    """A number, a part of a date, or the days since another date. A blank becomes `fill`."""

    column: str
    fill: float = 0
    marks_blanks: bool = False
    part: Part = "value"
    since: str | None = None
    # With a long tail, the feature is asinh(value / log_unit): a logarithm that also takes 0 and negatives.
    log_unit: float | None = None

    @property
    def width(self) -> int:
        return 1 + self.marks_blanks

    def measure(self, fields: Mapping[str, Field]) -> Floats:
        values = fields[self.column].numbers()
        if self.since is not None:
            return values - fields[self.since].numbers()
        if self.part == "value":
            return np.clip(values, -_LARGEST, _LARGEST)
        moments = (fields[self.column].values * 86_400_000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
        return getattr(moments.dt, self.part)().cast(pl.Float64).to_numpy()

    def encode(self, fields: Mapping[str, Field], into: Floats) -> None:
        values = self.measure(fields)
        blank = np.isnan(values)
        values = np.where(blank, self.fill, values)
        into[:, 0] = values if self.log_unit is None else np.arcsinh(values / self.log_unit)
        if self.marks_blanks:
            into[:, 1] = blank


class Lookup(msgspec.Struct, frozen=True, dict=True, tag="lookup"):
    """A category. `values` has a row for each level, then one for a blank, then one for anything else."""

    column: str
    levels: tuple[str, ...]
    values: np.ndarray
    has_blanks: bool
    # The first feature is then the row of `values`, which a predictor swaps for that level's rate.
    coded: bool = False

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @cached_property
    def _place_of_key(self) -> dict[str, int]:
        return {level: place for place, level in enumerate(self.levels)}

    def places(self, field: Field) -> Ints:
        if (keys := plain_keys(field.values)) is not None:
            blank = len(self.levels)
            found = {cell: self._place_of_key.get(key, blank + 1) for cell, key in keys.items()}
            return np.array([found.get(cell, blank) for cell in field.values.to_list()], np.int64)
        known = pl.Series(self.levels, dtype=pl.String)
        of_level = looked_up(category_keys(field.levels), known, pl.Series(np.arange(len(known))))
        return np.append(of_level.fill_null(len(known) + 1).to_numpy(), len(known))[field.codes]

    def encode(self, fields: Mapping[str, Field], into: Floats) -> None:
        by_feature = self.values.T.astype(into.dtype)
        by_feature.take(self.places(fields[self.column]), axis=1, out=into.T, mode="clip")


Block = Numeric | Lookup | Text


class Encoder(msgspec.Struct, frozen=True):
    columns: tuple[Column, ...]
    blocks: tuple[Block, ...]
    imputer: Imputer | None = None

    def spans(self) -> list[tuple[Block, slice]]:
        """Each block, with the features that it fills."""
        ends = np.cumsum([block.width for block in self.blocks]).tolist()
        return [(block, slice(end - block.width, end)) for block, end in zip(self.blocks, ends, strict=True)]

    @property
    def texts(self) -> list[Text]:
        return [block for block in self.blocks if isinstance(block, Text)]

    def sources(self) -> list[str]:
        """The user's column behind each feature."""
        return [block.column for block in self.blocks for _ in range(block.width)]

    def encode(self, table: Table) -> Floats:
        fields = read_columns(table, self.columns)
        # Feature by feature in memory, as both learners and predictors read it.
        features = np.empty((len(table), sum(block.width for block in self.blocks)), np.float32, order="F")
        for block, span in self.spans():
            block.encode(fields, features[:, span])
        if self.imputer is not None:
            # Texts come last, and the imputer knows nothing of them.
            impute(self.imputer, features[:, : features.shape[1] - sum(block.width for block in self.texts)])
        return features

    def surprises(self, table: Table) -> list[Finding]:
        """Values in this table of a sort that training never met."""
        fields = read_columns(table, self.columns)
        findings = []
        for block in self.blocks:
            field = fields[block.column]
            expects_blanks = block.has_blanks if isinstance(block, Lookup) else block.marks_blanks
            is_whole_column = not isinstance(block, Numeric) or (block.part == "value" and block.since is None)
            if is_whole_column and not expects_blanks and (blanks := field.values.null_count()):
                outcome = ", and never was in training. Such rows are scored as typical."
                said: list[Phrase] = [f"{field.name} is blank in ", Count(blanks), outcome]
                findings.append(counted("unseen-blank", said, (field.name,)))
            if isinstance(block, Text):
                findings += block.surprises(field)
            if isinstance(block, Lookup) and (unseen := block.places(field) > len(block.levels)).any():
                said = [
                    *(f"{field.name} has ", Count(int(unseen.sum())), " with a value that training "),
                    *("seldom or never" if block.coded else "never", " saw ("),
                    *(Examples.of(field.values.filter(unseen)), "). Such rows are scored as unknown."),
                ]
                findings.append(counted("unseen-category", said, (field.name,)))
        return findings


def read_columns(table: Table, columns: tuple[Column, ...]) -> dict[str, Field]:
    missing = [column.name for column in columns if table.find(column.name) is None]
    if missing:
        unused = set(table.names) - {table.find(column.name) for column in columns}
        hint = suggest(missing[0], unused, "others") if unused else ""
        raise InputError(
            f"{table.name} lacks {words.listed(missing)}, which the model needs. Add or rename "
            f"{'it' if len(missing) == 1 else 'them'}, or learn again with {words.flag('ignore', missing[0])}. "
            f"{hint if hint.startswith('Did') else ''}".strip()
        )
    return {column.name: table.typed_as(column) for column in columns}


def take_rows(features: Floats, rows: Ints) -> Floats:
    """Some rows of a feature matrix, still stored feature by feature."""
    return features.T.take(rows, axis=1).T
