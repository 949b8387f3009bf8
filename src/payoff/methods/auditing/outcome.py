"""The part of an audit that reads the target."""

from dataclasses import dataclass

import numpy as np

from payoff import options as given
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.learning.leaks import Suspect, suspects
from payoff.learning.problem import given_base_rate
from payoff.learning.roles import Role
from payoff.learning.target import Target
from payoff.measures.information import entropy
from payoff.measures.intervals import Estimate, Sampling
from payoff.measures.probabilities import base_rate_weights
from payoff.methods.auditing.relations import Relation, relate
from payoff.tables.table import Table


@dataclass(frozen=True)
class Outcome:
    """`history` is the rows whose target is known. `target` and `weights` follow it."""

    history: Table
    target: Target
    weights: Floats | None
    # The base rate, a number's mean, or the share of the commonest of many classes.
    average: Estimate
    # The rows of each class, and their weighted shares.
    counts: Ints
    shares: Floats
    entropy: float
    relations: list[Relation]
    suspects: list[Suspect]


def reweighted(target: Target, weights: Floats | None, options: given.Roles) -> Floats | None:
    """Every row's weight once --base-rate is allowed for. A row with no known target keeps its own."""
    if (base_rate := given_base_rate(options)) is None:
        return weights
    if target.kind != "two classes":
        raise InputError(f"--base-rate needs a target with two classes. Name one of {target.column} with --positive.")
    known, weights = target.known(), np.ones(len(target.truth)) if weights is None else weights.copy()
    adjusted = base_rate_weights(target.truth[known], weights[known], base_rate)
    weights[known] = adjusted * weights[known].sum() / adjusted.sum()
    return weights


def study_outcome(
    history: Table, target: Target, weights: Floats | None, roles: dict[str, Role], options: given.Roles, seed: int
) -> Outcome:
    sampling = Sampling(np.ones(len(history)) if weights is None else weights)
    counts = np.bincount(target.classes, minlength=len(target.labels))
    shares = np.bincount(target.classes, sampling.weights, len(counts)) / sampling.weights.sum()
    values = 1.0 * (target.classes == shares.argmax()) if target.kind == "many classes" else target.truth
    average = Estimate(sampling.mean(values)) if "base_rate" in options else sampling.mean_interval(values)
    if target.kind != "number" and average.low is not None and average.high is not None:
        average = Estimate(average.value, max(average.low, 0), min(average.high, 1))

    # Leaks and what comes afterwards are ranked too: it shows why they must be left out.
    ranked = [name for name, role in roles.items() if role.name in ("predictor", "ignored", "time")]
    fields = [history.typed(name) for name in ranked]
    predictors = [name for name, role in roles.items() if role.name == "predictor"]
    return Outcome(
        history,
        target,
        weights,
        average,
        counts,
        shares,
        float(entropy(counts)),
        relate(fields, target, weights, seed),
        suspects(history, predictors, target),
    )
