"""Made-up rows that follow a model's profile, for asking the model what it would say."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.models.encoder import Lookup
from payoff.models.model import Model
from payoff.models.profile import Levels
from payoff.models.text.block import Text
from payoff.tables.categories import category_keys
from payoff.tables.column import Column
from payoff.tables.frames import table_from_columns
from payoff.tables.table import Table

# Typed values by column name, as a Field holds them.
Values = Mapping[str, pl.Series]
STAND_INS = 1000


def stand_ins(model: Model) -> dict[str, pl.Series]:
    """Each column has its spread in training, and is shuffled apart from the others."""
    if model.profile is None:
        blank = pl.Series([None] * STAND_INS)
        return {column.name: blank for column in model.encoder.columns}
    values = {}
    for column, summary in zip(model.encoder.columns, model.profile.columns, strict=True):
        # Dates move together, which keeps the days between them believable.
        order = random_stream(model.seed, "dates" if column.kind == "date" else column.name).permutation(STAND_INS)
        places = np.searchsorted(np.cumsum(summary.shares)[:-1], (order + 0.5) / STAND_INS)
        values[column.name] = summary.values().gather(places)
        if isinstance(summary, Levels) and len(rare := _unnamed_levels(model, summary)):
            others = np.flatnonzero(places == len(summary.levels))
            values[column.name].scatter(others, rare.gather(np.arange(len(others)) * len(rare) // max(len(others), 1)))
    return values


def stand_in_features(model: Model, values: Values, rows: int) -> Floats:
    """No text is kept, so made-up rows take the scores that the history's texts had."""
    features = model.encoder.encode(as_table(model.encoder.columns, values, rows))
    for block, span in model.encoder.spans():
        if isinstance(block, Text):
            features[:, span] = np.resize(block.usual, (rows, block.width))
    return features


def _unnamed_levels(model: Model, summary: Levels) -> pl.Series:
    """Those that the encoder knows and the profile pools. An unknown level in their place would be an oddity."""
    blocks = (block for block in model.encoder.blocks if isinstance(block, Lookup) and block.column == summary.name)
    named = set(category_keys(pl.Series(summary.levels, dtype=pl.String)))
    return pl.Series([level for block in blocks for level in block.levels if level not in named], dtype=pl.String)


def as_table(columns: Sequence[Column], values: Values, rows: int) -> Table:
    """A table that reads back as these values."""
    cells = [_as_cells(column, values[column.name].alias("cell")) for column in columns]
    names = [column.name for column in columns]
    return table_from_columns("made-up rows", names or ["row"], cells or [pl.Series(np.arange(rows))])


def _as_cells(column: Column, values: pl.Series) -> pl.Series:
    if values.null_count() == len(values):
        return values.cast(pl.String)
    if column.order:
        return pl.Series(column.order).gather(values.round().clip(1, len(column.order)).cast(pl.Int64) - 1)
    if column.kind == "date":
        return (values * 86_400_000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
    return values
