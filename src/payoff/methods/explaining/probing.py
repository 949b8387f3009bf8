"""Ask a model about rows with some values changed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.measures.bins import written_value
from payoff.models.model import Model
from payoff.models.outcomes import ManyClasses, TwoClasses
from payoff.models.predictors import Blend, LevelRates, LogOdds, PairRates, PerClass, Predictor
from payoff.models.profile import Levels, Quantiles, Summary
from payoff.models.reasons.stand_ins import Values
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

_COMMON = 0.015


@dataclass(frozen=True)
class Verdicts:
    predicted: Floats
    # What is decided for each row, as a place in `labels`. There are none for a number with no policy.
    choices: Ints
    labels: tuple[str, ...]
    expected_value: Floats | None = None


def verdicts(model: Model, table: Table) -> Verdicts:
    """The policy's decision where the table has what it reads, and otherwise the likeliest class."""
    policy, outcome = model.policy, model.outcome
    if policy and policy.cutoff and all(table.find(column.name) for column in policy.stakes.columns):
        rows = model.prospects(table)
        act = policy.cutoff.chosen(rows.candidates).astype(int)
        worth = rows.expected_value if rows.has_returns else None
        return Verdicts(rows.predicted, act, ("Leave alone", policy.action), worth)
    predicted = model.predict(model.encoder.encode(table))
    if isinstance(outcome, ManyClasses):
        return Verdicts(predicted, predicted.argmax(axis=1), tuple(f"Predict {label}" for label in outcome.labels))
    if isinstance(outcome, TwoClasses):
        labels = (f"Predict {outcome.negative or 'not ' + outcome.positive}", f"Predict {outcome.positive}")
        return Verdicts(predicted, (predicted > 0.5).astype(int), labels)
    return Verdicts(predicted, np.zeros(len(predicted), int), ())


def innermost(predictor: Predictor, features: Floats) -> Iterator[tuple[Predictor, Floats]]:
    """The forms that do the predicting, each with the features as they reach it."""
    if isinstance(predictor, Blend | PerClass):
        for part in predictor.parts:
            yield from innermost(part, features)
    elif isinstance(predictor, LevelRates):
        yield from innermost(predictor.inner, predictor.swapped(features))
    elif isinstance(predictor, PairRates):
        yield from innermost(predictor.inner, predictor.extended(features))
    elif isinstance(predictor, LogOdds):
        yield from innermost(predictor.inner, features)
    else:
        yield predictor, features


def summaries(model: Model) -> dict[str, Summary]:
    return {summary.name: summary for summary in model.profile.columns} if model.profile else {}


def seen_values(summary: Summary, most: int) -> pl.Series:
    """Up to `most` values that cover the column in training: its commonest levels, or quantiles in order."""
    if isinstance(summary, Levels):
        return pl.Series(summary.levels[:most], dtype=pl.String)
    edges = np.array(summary.edges)
    if len(edges) > most:
        # The far tails would stretch a chart, but an end that many rows share, such as 0, must stay.
        first, last = (int(summary.shares[end] < _COMMON) for end in (0, len(edges) - 1))
        edges = edges[np.unique(np.linspace(first, len(edges) - 1 - last, most).round().astype(int))]
    return pl.Series(edges, dtype=pl.Float64)


def typical_value(summary: Summary) -> pl.Series:
    """The median or the commonest level."""
    return summary.values().gather([summary.middle() if isinstance(summary, Quantiles) else 0])


def repeated(values: Values, rows: Ints) -> dict[str, pl.Series]:
    return {name: column.gather(rows) for name, column in values.items()}


def written(column: Column, values: pl.Series) -> list[str]:
    field = Field(column, values.alias("cell"))
    return [
        "blank" if value is None else written_value(field, value, 5) if field.is_numeric else words.shortened(value)
        for value in values
    ]
