"""How well a finished ranking finds the known cases, which took no part in making it."""

from dataclasses import dataclass

import numpy as np

from payoff.errors import InputError
from payoff.learning.target import Target, read_target
from payoff.measures.curves import Ranking, auc_interval, rank
from payoff.measures.intervals import Estimate, Sampling
from payoff.measures.rates import rate
from payoff.methods.patterns.anomalies.screening import Screening
from payoff.tables.table import Table


@dataclass(frozen=True)
class KnownCases:
    target: Target
    ours: Ranking
    # None where the table has no number for the simple check.
    simple: Ranking | None
    auc: Estimate
    # Among the rows to review. None where none of them has a known outcome.
    precision: Estimate | None
    recall: Estimate | None

    @property
    def lift(self) -> Estimate | None:
        return self.precision.times(1 / self.ours.base_rate) if self.precision else None


def read_cases(table: Table, name: str, positive: object | None) -> Target:
    field = table.typed(name)
    if field.distinct == 1 and field.values.has_nulls() and str(field.levels[0]).lower() not in ("0.0", "no", "false"):
        # People mark the cases that they know of, and leave the rest empty.
        marked = str(field.levels[0]).removesuffix(".0")
        return Target(name, "two classes", 1.0 - field.blanks(), field.blanks(), ("", marked))
    target = read_target(table, name, positive)
    if target.kind != "two classes":
        raise InputError(f"{name} has more than two values. Name the one that marks a known case with --positive.")
    return target


def measure_cases(screening: Screening, target: Target) -> KnownCases:
    known, model = target.known(), screening.model
    truth, scores, weights = target.truth[known], screening.judged.scores[known], np.ones(len(known))
    groups = screening.judged.cells.fields[model.context.group.name].codes[known] if model.context.group else None
    sampling, reviewed = Sampling(weights, groups, groups_only_widen=True), (scores >= model.threshold).astype(float)
    return KnownCases(
        target,
        rank(truth, scores, weights),
        rank(truth, screening.simple[known], weights) if screening.simple.any() else None,
        auc_interval(truth, scores, sampling),
        rate(reviewed * truth, reviewed, sampling),
        rate(reviewed * truth, truth, sampling),
    )
