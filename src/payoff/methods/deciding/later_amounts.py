"""Amounts known only after the outcome, such as a gift: estimated to decide, and counted in full to measure."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.classify import Classifier
from payoff.learning.learners import DEFAULT_RACE
from payoff.learning.lessons import Examples
from payoff.learning.problem import Problem
from payoff.learning.race import run_race
from payoff.learning.tasks import Regression
from payoff.measures.profit import Payoffs
from payoff.models.stakes import EstimatedAmount, Stakes
from payoff.tables.amounts import amount_values, columns_of
from payoff.tables.column import Column

# The outcome under which each amount is paid; a cost is paid under both.
_PAID_WHEN = {"tp": (1,), "fn": (1,), "fp": (0,), "tn": (0,), "cost": (0, 1)}


@dataclass(frozen=True)
class Amounts:
    """The stakes, and the history's amounts that cannot be read when deciding: NaN where they were not paid."""

    stakes: Stakes
    later: dict[str, Floats]
    findings: tuple[Finding, ...]

    def typical_payoffs(self, problem: Problem) -> Payoffs:
        means = {name: np.full(len(paid), np.nanmean(paid)) for name, paid in self.later.items()}
        return self.stakes.payoffs(problem.history, means)


@dataclass(frozen=True)
class HistoryPayoffs:
    stakes: Stakes
    # As they could be known beforehand, and as they turned out.
    expected: Payoffs
    realised: Payoffs


def sort_amounts(stakes: Stakes, problem: Problem) -> Amounts:
    history = problem.history
    known: dict[str, Column] = {}
    later, findings = {}, []
    for name, amount in stakes.amounts.items():
        columns, option = columns_of(amount, history), stakes.option(name)
        unknown = tuple(column for column in columns if problem.roles[column].known_later)
        if not unknown:
            known |= {field.name: field.column for field in map(history.typed, columns)}
            continue
        values = amount_values(amount, history, option)
        later[name] = np.where(np.isin(problem.truth, _PAID_WHEN[name]), values, np.nan)
        among = {(1,): "the positives", (0,): "the negatives", (0, 1): "all rows"}[_PAID_WHEN[name]]
        if np.isnan(later[name]).all():
            raise InputError(f'{option} "{amount}" has no value for {among}. Check it, and --positive.')
        message = (
            f"{words.listed(unknown)} is not known when deciding, so {option} is estimated from {among} of the "
            "history. Profit is measured with the real amounts."
        )
        findings.append(Finding("estimated-amount", message, unknown))
    columns_read = tuple(column if column.kind != "id" else Column(column.name, "number") for column in known.values())
    return Amounts(msgspec.structs.replace(stakes, columns=columns_read), later, tuple(findings))


def estimate_amounts(amounts: Amounts, classifier: Classifier, executor: Executor) -> HistoryPayoffs:
    estimated, held_out = {}, {}
    for name, paid in amounts.later.items():
        seen, examples = ~np.isnan(paid), classifier.course.examples
        course = replace(
            classifier.course,
            task=Regression(),
            examples=Examples(examples.features, np.nan_to_num(paid), examples.weights * seen),
        )
        race = run_race(course, DEFAULT_RACE, executor)
        entry = race.blend if race.beats_constant(course) else race.constant
        estimated[name] = EstimatedAmount(entry.predictor, float(paid[seen].min()), float(paid[seen].max()))
        held_out[name] = np.nan_to_num(entry.held_out).clip(estimated[name].low, estimated[name].high)

    stakes = msgspec.structs.replace(amounts.stakes, estimated=estimated)
    expected = stakes.payoffs(classifier.problem.history, held_out)
    # A refund or a blank that came later cannot undo the choice, so the usable rows stay as they were.
    real = {
        name: np.where(np.isnan(paid) | ~expected.usable, getattr(expected, name), paid)
        for name, paid in amounts.later.items()
    }
    return HistoryPayoffs(stakes, expected, replace(expected, **real))
