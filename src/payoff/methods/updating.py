"""Continue a naive Bayes model on new rows, after measuring it on them."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from payoff import options as given
from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.learners import contestants
from payoff.learning.problem import ProblemOptions
from payoff.learning.roles import named_columns
from payoff.learning.tasks import Binary
from payoff.measures.intervals import Estimate, Sampling
from payoff.measures.probabilities import base_rate_weights
from payoff.measures.scorecard import scorecard
from payoff.models.bayes import NaiveBayes
from payoff.models.counted import counted_rows
from payoff.models.model import Model
from payoff.models.outcomes import ManyClasses, Quantity, TwoClasses
from payoff.models.predictors import Blend, LevelRates, Predictor, forms_in
from payoff.models.recipe import row_hashes
from payoff.tables.categories import category_key, category_keys, is_blank_mark
from payoff.tables.column import Column
from payoff.tables.table import Table

_FEWEST_TO_MEASURE = 20


@dataclass(frozen=True)
class Update:
    before: Model
    after: Model
    added: int
    total: int
    # The old model's skill on the new rows, and that of its class shares alone. Empty where the rows are too few.
    scores: dict[str, Estimate]
    baseline: dict[str, Estimate]
    findings: list[Finding]


def update_model(model: Model, table: Table, options: ProblemOptions) -> Update:
    outcome = model.outcome
    counted = [form for form in forms_in(model.predictor) if isinstance(form, NaiveBayes)]
    if not counted or isinstance(outcome, Quantity):
        raise InputError(
            f"--update adds to naive Bayes' counts, and this {model.name} model has none. "
            "Train on all the rows again, or start one with --model bayes."
        )
    _check_options(model, outcome, counted[0], table, options)
    table = model.prepared(table)
    truth, weights = _classes(outcome, table), np.ones(len(table))
    for name in named_columns(table, options, "weight"):
        weights = np.nan_to_num(table.typed_as(Column(name, "number")).numbers())
    usable = ~np.isnan(truth) & (weights > 0) & table.sound_rows()
    if not usable.any():
        raise InputError(
            f"no row of {table.name} has a {outcome.column} to learn from. To predict, use `payoff score`."
        )
    findings = model.encoder.surprises(table)
    if len(lost := np.flatnonzero(~usable)):
        message = f"There is no usable outcome or weight on {table.locate(lost)}. Those rows are not learned from."
        findings.append(Finding("unusable-rows", message, (outcome.column,)))

    features, truth, weights = model.encoder.encode(table)[usable], truth[usable], weights[usable]
    weights, hashes = weights / weights.mean(), row_hashes(features)
    if any(earlier.is_among(hashes) for earlier in model.counted):
        raise InputError(
            f"{table.name} holds rows that the model has learned from, and they would count twice. "
            "Pick the new rows with --where, or train on all the rows again without --update."
        )
    counts = counted[0].counts + np.bincount(truth.astype(int), weights, len(counted[0].counts))
    after = replace(
        model,
        predictor=_continued(model.predictor, features, truth, weights),
        outcome=_with_shares(outcome, counts),
        counted=(*model.counted, counted_rows(features)),
    )
    scores, baseline = _skill(outcome, model.predict(features), truth, weights)
    return Update(model, after, len(truth), round(counts.sum()), scores, baseline, findings)


def _check_options(
    model: Model, outcome: TwoClasses | ManyClasses, bayes: NaiveBayes, table: Table, options: ProblemOptions
) -> None:
    """What the first run was told may be repeated, but not changed."""
    positive = category_key(outcome.positive) if isinstance(outcome, TwoClasses) else None
    named = contestants(given.values(options, "model") or [model.name], Binary())
    changes = {
        "target": "target" in options and table.find(options["target"]) != table.find(outcome.column),
        "positive": "positive" in options and category_key(options["positive"]) != positive,
        "model": "model" in options and any(each.learners[0].settings.get("family") != bayes.family for each in named),
    }
    for option in filter(changes.get, changes):
        raise InputError(f"the model is {model.name} of {outcome}, which --update keeps. Drop {words.flag(option)}.")


def _classes(outcome: TwoClasses | ManyClasses, table: Table) -> Floats:
    if table.find(outcome.column) is None:
        raise InputError(f"{table.name} lacks {outcome.column}, the outcome to learn. To predict, use `payoff score`.")
    field = table.typed_as(Column(outcome.column, "category"))
    labels = outcome.labels if isinstance(outcome, ManyClasses) else (outcome.negative, outcome.positive)
    places = {category_key(label): place for place, label in enumerate(labels) if label is not None}
    truth = []
    for level, key, is_blank in zip(
        field.levels, category_keys(field.levels), is_blank_mark(field.levels), strict=True
    ):
        if key not in places and not is_blank and None not in labels:
            raise InputError(
                f'{outcome.column} has "{words.shortened(level)}", a class that the model lacks. '
                "Train on all the rows again, or leave those rows out with --where."
            )
        truth.append(places.get(key, np.nan if is_blank else 0))
    return np.array([*truth, np.nan])[field.codes]


def _continued(predictor: Predictor, features: Floats, truth: Floats, weights: Floats) -> Predictor:
    if isinstance(predictor, Blend):
        return replace(predictor, parts=tuple(_continued(part, features, truth, weights) for part in predictor.parts))
    if isinstance(predictor, LevelRates):
        return replace(predictor, inner=_continued(predictor.inner, predictor.swapped(features), truth, weights))
    return predictor.updated(features, truth, weights) if isinstance(predictor, NaiveBayes) else predictor


def _with_shares(outcome: TwoClasses | ManyClasses, counts: Floats) -> TwoClasses | ManyClasses:
    shares = (counts / counts.sum()).tolist()
    if isinstance(outcome, ManyClasses):
        return replace(outcome, shares=tuple(shares))
    return outcome if outcome.shift else replace(outcome, mean=shares[1])


def _skill(
    outcome: TwoClasses | ManyClasses, predicted: Floats, truth: Floats, weights: Floats
) -> tuple[dict[str, Estimate], dict[str, Estimate]]:
    if len(truth) < _FEWEST_TO_MEASURE or np.count_nonzero(np.bincount(truth.astype(int)) > 1) < 2:
        return {}, {}
    if isinstance(outcome, TwoClasses) and outcome.shift:
        weights = base_rate_weights(truth, weights, outcome.mean)
    shares = np.full(predicted.shape, outcome.shares if isinstance(outcome, ManyClasses) else outcome.mean)
    scores, baseline = (scorecard(truth, each, Sampling(weights), is_number=False) for each in (predicted, shares))
    return scores, baseline
