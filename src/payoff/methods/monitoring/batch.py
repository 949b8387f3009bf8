"""Some rows as a model reads them, and what it makes of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints, Mask
from payoff.models.limits import Limits
from payoff.models.model import Model
from payoff.models.prospects import Prospects
from payoff.models.reasons.stand_ins import as_table
from payoff.tables.column import Column, Field
from payoff.tables.table import Table


def columns_read(model: Model) -> list[Column]:
    predictors = {column.name for column in model.encoder.columns}
    money = model.policy.stakes.columns if model.policy else ()
    return [*model.encoder.columns, *(column for column in money if column.name not in predictors)]


@dataclass(frozen=True)
class Batch:
    model: Model
    fields: Mapping[str, Field]
    size: int

    def take(self, rows: Ints) -> "Batch":
        return Batch(self.model, {name: field.take(rows) for name, field in self.fields.items()}, len(rows))

    def with_values(self, values: Mapping[str, pl.Series]) -> "Batch":
        changed = {name: Field(self.fields[name].column, each) for name, each in values.items()}
        return replace(self, fields={**self.fields, **changed})

    @cached_property
    def table(self) -> Table:
        values = {name: field.values for name, field in self.fields.items()}
        return as_table([field.column for field in self.fields.values()], values, self.size)

    @cached_property
    def prospects(self) -> Prospects | None:
        return self.model.prospects(self.table) if self.model.policy else None

    @cached_property
    def predicted(self) -> Floats:
        if self.prospects is not None:
            return self.prospects.predicted
        return self.model.predict(self.model.encoder.encode(self.table))

    @cached_property
    def act(self) -> Mask | None:
        if self.model.policy is None or self.prospects is None:
            return None
        return self.model.policy.chosen(self.prospects, Limits())

    @cached_property
    def value(self) -> Floats | None:
        """What acting on each row is expected to gain, where the model has money."""
        return self.prospects.expected_value if self.prospects is not None and self.prospects.has_returns else None

    @property
    def profit_per_row(self) -> float | None:
        return None if self.value is None or self.act is None else float(np.mean(self.value * self.act))


def read_batch(model: Model, table: Table) -> Batch:
    """A column that the table lacks is read as blank."""
    fields = {}
    for column in columns_read(model):
        blank = pl.Series(dtype=pl.Float64 if column.kind in ("number", "date") else pl.String).clear(len(table))
        fields[column.name] = table.typed_as(column) if table.find(column.name) else Field(column, blank)
    return Batch(model, fields, len(table))
