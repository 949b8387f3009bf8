"""A whole model: how much each column counts, the shape of its effect, and where the decision turns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.methods.explaining.probing import Verdicts, repeated, seen_values, summaries, typical_value, verdicts
from payoff.models.encoder import read_columns
from payoff.models.model import Model
from payoff.models.reasons.contributions import Explainer
from payoff.models.reasons.stand_ins import STAND_INS, Values, as_table, stand_in_features, stand_ins
from payoff.models.reasons.wording import NEGLIGIBLE
from payoff.tables.column import Column
from payoff.tables.table import Table

_MOST_EFFECTS, _ROWS_FOR_EFFECTS = 8, 200
_MOST_QUANTILES, _MOST_LEVELS = 20, 10


@dataclass(frozen=True)
class Effect:
    """The mean prediction when every row is given each of these values."""

    column: Column
    values: pl.Series
    means: Floats


@dataclass(frozen=True)
class Boundary:
    """A typical row, with every pair of these values. The second column changes fastest."""

    first: Effect
    second: Effect
    verdicts: Verdicts


@dataclass(frozen=True)
class Overview:
    rows: int
    # The prediction for a typical row.
    start: Floats
    # The mean size of each column's contribution, largest first.
    importance: dict[str, float]
    effects: list[Effect]
    boundary: Boundary | None


def survey(model: Model, table: Table | None) -> Overview:
    """With no table, it is judged on made-up rows that follow the training columns."""
    columns, values, rows = model.encoder.columns, stand_ins(model), STAND_INS
    if table is not None:
        some = table.take(random_stream(model.seed, "explained").permutation(len(table))[:STAND_INS])
        values, rows = {name: field.values for name, field in read_columns(some, columns).items()}, len(some)
    explainer = Explainer(model)

    def encode(values: Values, rows: int) -> Floats:
        if table is None:
            return stand_in_features(model, values, rows)
        return model.encoder.encode(as_table(columns, values, rows))

    shares = explainer.contributions(encode(values, rows)).shares
    sizes = np.abs(shares).mean(axis=1)
    order = np.argsort(-sizes, kind="stable")
    known = summaries(model)
    counting = [columns[place] for place in order if sizes[place] > NEGLIGIBLE and columns[place].name in known]
    effects = [
        _effect(model, encode, values, min(rows, _ROWS_FOR_EFFECTS), column, tried)
        for column in counting[:_MOST_EFFECTS]
        if len(tried := seen_values(known[column.name], _MOST_LEVELS if column.kind == "category" else _MOST_QUANTILES))
        > 1
    ]
    return Overview(
        rows,
        model.outcome.predicted(explainer.raw_start[None])[0],
        {columns[place].name: float(sizes[place]) for place in order},
        effects,
        _boundary(model, table, *effects[:2]) if len(effects) > 1 else None,
    )


def _effect(
    model: Model, encode: Callable[[Values, int], Floats], values: Values, rows: int, column: Column, tried: pl.Series
) -> Effect:
    which_value, which_row = np.indices((len(tried), rows)).reshape(2, -1)
    changed = repeated(values, which_row) | {column.name: tried.gather(which_value)}
    predicted = model.predict(encode(changed, len(which_row)))
    means = predicted.reshape(len(tried), rows, -1).mean(axis=1)
    order = (
        np.argsort(-means[:, np.ptp(means, axis=0).argmax()]) if column.kind == "category" else np.arange(len(tried))
    )
    return Effect(column, tried.gather(order), means[order])


def _boundary(model: Model, table: Table | None, first: Effect, second: Effect) -> Boundary:
    columns = list(model.encoder.columns)
    typical = {name: typical_value(summary) for name, summary in summaries(model).items()}
    for column in model.policy.stakes.columns if model.policy and table is not None else ():
        if column.name not in typical and table is not None and table.find(column.name):
            ordered = table.typed_as(column).values.sort(nulls_last=True)
            typical[column.name] = ordered.slice(ordered.count() // 2, 1)
            columns.append(column)
    one, other = np.indices((len(first.values), len(second.values))).reshape(2, -1)
    grid = repeated(typical, np.zeros_like(one))
    grid |= {first.column.name: first.values.gather(one), second.column.name: second.values.gather(other)}
    return Boundary(first, second, verdicts(model, as_table(columns, grid, len(one))))
