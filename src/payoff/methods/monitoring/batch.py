"""Some rows as a model reads them, and what it makes of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints, Mask
from payoff.models.limits import Limits
from payoff.models.model import Model
from payoff.models.offers import of_arms
from payoff.models.reasons.stand_ins import as_table
from payoff.models.uplift import UpliftModel
from payoff.tables.column import Column, Field
from payoff.tables.table import Table


def columns_read(model: Model | UpliftModel) -> list[Column]:
    predictors = {column.name for column in model.encoder.columns}
    return [*model.encoder.columns, *(column for column in model.money_columns if column.name not in predictors)]


@dataclass(frozen=True)
class Verdicts:
    predicted: Floats
    # 0 for a row that is left alone, or else its treatment, counted from 1. None where the model does not act.
    actions: Ints | None = None
    # What each row is expected to gain, with a column for each treatment. None where the model has no money.
    values: Floats | None = None


def _verdicts(model: Model | UpliftModel, table: Table) -> Verdicts:
    if isinstance(model, UpliftModel):
        arms, act = model.rule.chosen(offers := model.offers(table))
        values = offers.expected_values if model.has_money else None
        return Verdicts(of_arms(offers.effects, arms), act * (arms + 1), values)
    if model.policy is None:
        return Verdicts(model.predict(model.encoder.encode(table)))
    chosen = model.policy.chosen(prospects := model.prospects(table), Limits())
    values = prospects.expected_value[:, None] if prospects.has_returns else None
    return Verdicts(prospects.predicted, None if chosen is None else chosen.astype(np.intp), values)


@dataclass(frozen=True)
class Batch:
    model: Model | UpliftModel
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
    def verdicts(self) -> Verdicts:
        return _verdicts(self.model, self.table)

    @property
    def predicted(self) -> Floats:
        """For a model of effects, that of each row's best treatment."""
        return self.verdicts.predicted

    @property
    def act(self) -> Mask | None:
        return None if self.verdicts.actions is None else self.verdicts.actions > 0

    def gains(self, decider: "Batch") -> Floats | None:
        """What each row is expected to gain from the action that it gets in `decider`."""
        values, actions = self.verdicts.values, decider.verdicts.actions
        return None if values is None or actions is None else of_arms(values, actions - 1) * (actions > 0)

    @property
    def profit_per_row(self) -> float | None:
        return None if (gains := self.gains(self)) is None else float(gains.mean())


def read_batch(model: Model | UpliftModel, table: Table) -> Batch:
    """A column that the table lacks is read as blank."""
    fields = {}
    for column in columns_read(model):
        blank = pl.Series(dtype=pl.Float64 if column.kind in ("number", "date") else pl.String).clear(len(table))
        fields[column.name] = table.typed_as(column) if table.find(column.name) else Field(column, blank)
    return Batch(model, fields, len(table))
