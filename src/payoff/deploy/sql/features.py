"""The encoder in SQL: a value for each feature."""

import numpy as np

from payoff.arrays import Floats
from payoff.deploy.sql.cells import Cells
from payoff.deploy.sql.dates import date_part
from payoff.deploy.sql.steps import Steps, case, number, weighted
from payoff.errors import InputError
from payoff.models.encoder import Encoder, Lookup, Numeric
from payoff.models.imputers import LinearImputer
from payoff.tables.column import Column

_MOST_BRANCHES = 4


def encoded(cells: Cells, encoder: Encoder) -> list[str]:
    columns, features = {column.name: column for column in encoder.columns}, []
    for block in encoder.blocks:
        assert isinstance(block, Numeric | Lookup)
        features += _numeric(cells, block, columns) if isinstance(block, Numeric) else _lookup(cells, block, columns)
    if encoder.imputer is None:
        return features
    if not isinstance(encoder.imputer, LinearImputer):
        raise InputError(
            "this model fills blanks from stored rows of the history, which SQL cannot hold. "
            "Learn again with --impute model or --impute median, or apply it with score."
        )
    return _imputed(cells.steps, encoder.imputer, features)


def _numeric(cells: Cells, block: Numeric, columns: dict[str, Column]) -> list[str]:
    steps, value = cells.steps, cells.value(columns[block.column])
    if block.since is not None:
        value = steps.real(f"{value} - {cells.value(columns[block.since])}")
    elif block.part != "value":
        value = date_part(steps, value, block.part)
    filled = steps.clipped(f"COALESCE({value}, {number(block.fill)})", -1e30, 1e30)
    feature = steps.single(filled if block.log_unit is None else f"ASINH({filled} / {number(block.log_unit)})")
    return [feature, steps.real(case([(f"{value} IS NULL", 1)], 0))][: block.width]


def _lookup(cells: Cells, block: Lookup, columns: dict[str, Column]) -> list[str]:
    steps, key, count = cells.steps, cells.key(columns[block.column], block.levels), len(block.levels)
    known = case([(steps.dialect.literal(level), place) for place, level in enumerate(block.levels)], count + 1, key)
    place = steps.let(case([(f"{key} IS NULL", count)], known))
    return [
        steps.real(f"({place})" if block.coded and not feature else _by_place(steps, values, place))
        for feature, values in enumerate(block.values.astype(np.float32).T)
    ]


def _by_place(steps: Steps, values: Floats, place: str) -> str:
    if len(filled := np.flatnonzero(values)) > _MOST_BRANCHES:
        return steps.single(steps.pick(values.tolist(), place))
    return case([(str(row), number(values[row])) for row in filled], number(0), place)


def _imputed(steps: Steps, imputer: LinearImputer, features: list[str]) -> list[str]:
    centred = [f"({feature} - {number(centre)})" for feature, centre in zip(features, imputer.centre, strict=True)]
    filled = list(features)
    for feature, weights, low, high in zip(imputer.features, imputer.weights, imputer.low, imputer.high, strict=True):
        guess = steps.clipped(weighted(centred, weights, imputer.centre[feature]), low, high)
        filled[feature] = steps.single(case([(f"{features[feature + 1]} = 1", guess)], features[feature]))
    return filled
