"""A linear model's weights and odds ratios, and naive Bayes' evidence lifts, in the user's own columns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from payoff.arrays import Floats
from payoff.measures.probabilities import softmax
from payoff.methods.explaining.probing import innermost, repeated, seen_values, summaries, typical_value, written
from payoff.models.bayes import NaiveBayes
from payoff.models.encoder import Numeric
from payoff.models.linear import Linear
from payoff.models.model import Model
from payoff.models.outcomes import ManyClasses, Quantity
from payoff.models.predictors import Blend, LevelRates, PerClass, forms_in
from payoff.models.profile import Quantiles, Summary
from payoff.models.reasons.stand_ins import as_table
from payoff.models.reasons.sums import evidence
from payoff.tables.column import Column

_MOST_LEVELS = 60
Record = dict[str, Any]


def linear_weights(model: Model, names: Sequence[str]) -> list[Record]:
    """What a change in each column adds to the number, or to the log odds: of many classes, against the first."""
    outcome, records = model.outcome, []
    for column, tried, features in _probes(model, names, Linear):
        raw = model.predictor.predict(features).reshape(len(tried), -1)
        classes: list[Record] = [{}]
        if isinstance(outcome, ManyClasses):
            raw, classes = raw[:, 1:] - raw[:, :1], [{"class": label} for label in outcome.labels[1:]]
        labels = written(column, tried)
        if column.kind == "category":
            changes = [(f"{labels[at]}, not {labels[0]}", raw[at] - raw[0]) for at in range(1, len(raw))]
        elif _is_straight(model, column):
            unit = "one step up" if column.order else "each 1 more"
            changes = [(unit, (raw[-1] - raw[0]) / (tried[-1] - tried[0]))]
        else:
            changes = [(f"{labels[-1]}, not {labels[0]}", raw[-1] - raw[0])]
        for change, weights in changes:
            for which, weight in zip(classes, weights.tolist(), strict=True):
                odds = {} if isinstance(outcome, Quantity) else {"odds_ratio": float(np.exp(min(weight, 700)))}
                records.append({"column": column.name, "change": change, **which, "weight": weight, **odds})
    return records


def evidence_lifts(model: Model, names: Sequence[str]) -> list[Record]:
    """How many times likelier one value, taken alone, makes a class. The strongest evidence comes first."""
    outcome, sources = model.outcome, np.array(model.encoder.sources())
    if isinstance(outcome, Quantity):
        return []
    if isinstance(outcome, ManyClasses):
        priors, classes = np.array(outcome.shares), dict(enumerate(outcome.labels))
    else:
        priors, classes = np.array([1 - outcome.mean, outcome.mean]), {1: outcome.positive}
    records: list[Record] = []
    for column, tried, features in _probes(model, names, NaiveBayes):
        forms = innermost(model.predictor, features)
        told = np.mean([evidence(form, seen) for form, seen in forms if isinstance(form, NaiveBayes)], axis=0)
        lifts = softmax(told[:, :, sources == column.name].sum(axis=2).T + np.log(priors)) / priors
        records += [
            {"column": column.name, "value": value, "class": label, "lift": float(lift[place])}
            for value, lift in zip(written(column, tried), lifts, strict=True)
            for place, label in classes.items()
        ]
    return sorted(records, key=lambda record: -record["lift"])


def _probes(model: Model, names: Sequence[str], form: type) -> Iterator[tuple[Column, pl.Series, Floats]]:
    """For a model of this form alone: each column, some of its values, and the features of a typical row with each."""
    forms = {type(each) for each in forms_in(model.predictor)} - {Blend, PerClass, LevelRates}
    known, columns = summaries(model), {column.name: column for column in model.encoder.columns}
    if forms != {form} or not known:
        return
    typical = {name: typical_value(summary) for name, summary in known.items()}
    tried = {name: values for name in names if len(values := _telling_values(known[name])) > 1}
    owner = np.repeat(list(tried), [len(values) for values in tried.values()])
    rows = repeated(typical, np.zeros(len(owner), int))
    for name, values in tried.items():
        rows[name] = rows[name].scatter(np.flatnonzero(owner == name), values)
    if tried:
        features = model.encoder.encode(as_table(model.encoder.columns, rows, len(owner)))
        yield from ((columns[name], values, features[owner == name]) for name, values in tried.items())


def _telling_values(summary: Summary) -> pl.Series:
    """The levels; or a low, a middle and a high value."""
    values = seen_values(summary, _MOST_LEVELS)
    if not isinstance(summary, Quantiles) or len(values) <= 3:
        return values
    return values.gather([len(values) // 8, len(values) // 2, -1 - len(values) // 8])


def _is_straight(model: Model, column: Column) -> bool:
    """Whether the model reads the number as it is, so that one weight holds over its whole range."""
    blocks = [block for block in model.encoder.blocks if block.column == column.name]
    return column.kind == "number" and all(isinstance(block, Numeric) and block.log_unit is None for block in blocks)
