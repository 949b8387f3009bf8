"""From a framed problem and its terms to a model, a list, and a ledger that measures them."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from payoff.arrays import Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.classify import Classifier, learn_classifier
from payoff.learning.problem import Problem
from payoff.measures.intervals import Estimate
from payoff.methods.deciding.bands import Bands, in_bands
from payoff.methods.deciding.baselines import Standing, standings
from payoff.methods.deciding.later_amounts import HistoryPayoffs, estimate_amounts, sort_amounts
from payoff.methods.deciding.ledger import Choice, Earnings, Ledger
from payoff.methods.deciding.one_column_rule import Takings
from payoff.methods.deciding.terms import Terms, check_sense
from payoff.models.encoder import take_rows
from payoff.models.limits import Cutoff, find_cutoff
from payoff.models.model import Model, Policy
from payoff.models.prospects import Prospects, tie_breaker
from payoff.progress import Progress, silent, stage
from payoff.tables.amounts import condition_holds


@dataclass(frozen=True)
class Decision:
    terms: Terms
    classifier: Classifier
    history: HistoryPayoffs
    model: Model
    ledger: Ledger
    cutoff: Cutoff
    choice: Choice
    findings: tuple[Finding, ...]

    @property
    def problem(self) -> Problem:
        return self.classifier.problem

    @property
    def is_backtest(self) -> bool:
        return self.problem.new is None

    @property
    def act(self) -> Mask:
        return self.choice.decided > 0

    @cached_property
    def order(self) -> Ints:
        return self.ledger.decided.best_first(self.cutoff, self.act, self.problem.seed)

    @cached_property
    def earnings(self) -> Earnings:
        return self.ledger.earnings(self.choice)

    @cached_property
    def profit(self) -> Estimate:
        return self.ledger.estimate(self.earnings)

    @cached_property
    def matrix_total(self) -> Estimate | None:
        """The sum of the payoffs, where doing nothing has a price."""
        if not self.terms.stakes.amounts.keys() & {"fn", "tn"}:
            return None
        idle, ours = self.ledger.if_nobody_is_acted_on(), self.earnings
        return self.ledger.estimate(replace(ours, value=ours.value + idle.value, terms=ours.terms + idle.terms))

    @cached_property
    def standings(self) -> list[Standing]:
        problem, realised = self.problem, self.history.realised
        weights = problem.sampling(np.arange(len(problem.history))).weights
        takings = Takings(weights, realised.cost, realised.expected_value(problem.truth))
        return standings(self.ledger, self.choice, self.terms, self.classifier, takings)

    @cached_property
    def bands(self) -> Bands:
        return in_bands(self.ledger, self.choice, self.order, self.cutoff.priority(self.ledger.decided.candidates))


def make_decision(problem: Problem, terms: Terms, executor: Executor, progress: Progress = silent) -> Decision:
    amounts = sort_amounts(terms.stakes, problem)
    check_sense(amounts.stakes, amounts.typical_payoffs(problem))
    if problem.new is not None and terms.population is not None:
        raise InputError("--population stands in for a table to decide, and there is one. Drop --population.")
    if problem.new is not None and terms.rule_of_thumb:
        condition_holds(terms.rule_of_thumb, problem.new, "--baseline")

    classifier = learn_classifier(problem, executor, stage(progress, 0, 0.9))
    progress("Pricing the decision", 0.9)
    history = estimate_amounts(amounts, classifier, executor)
    unlimited = Model(
        problem.outcome,
        classifier.encoder,
        classifier.chosen.predictor,
        Policy(history.stakes, None, terms.action),
        problem.identifier,
        problem.seed,
    )
    ledger = _open_ledger(classifier, history, unlimited, terms.population)
    cutoff = find_cutoff(ledger.decided.candidates, terms.limits)
    choice = ledger.choose(
        lambda rows: (cutoff if rows is ledger.decided else find_cutoff(rows.candidates, terms.limits)).chosen(
            rows.candidates
        )
    )
    _check_resolution(ledger, choice, terms)

    findings = [*amounts.findings, *history.stakes.unusable_rows(ledger.decided.table, ledger.decided.payoffs)]
    if problem.new is not None:
        findings += classifier.encoder.surprises(problem.new)
    model = unlimited.with_cutoff(cutoff if terms.can_choose else None)
    return Decision(terms, classifier, history, model, ledger, cutoff, choice, tuple(findings))


def _open_ledger(classifier: Classifier, history: HistoryPayoffs, model: Model, population: float | None) -> Ledger:
    problem, measured = classifier.problem, classifier.measured
    table = problem.history.take(measured)
    features = classifier.course.examples.features
    features = features if len(measured) == len(features) else take_rows(features, measured)
    sampling = problem.sampling(measured)
    past = Prospects(
        table,
        classifier.held_out_probability()[measured],
        history.expected.take(measured),
        history.stakes.has_returns,
        sampling.weights,
        tie_breaker(table, features, problem.identifier, problem.seed),
    )
    places = None
    if problem.new is not None:
        decided = model.prospects(problem.new)
        past = replace(past, weights=past.weights * len(decided) / len(past))
    else:
        places = problem.known[measured]
        decided = past if len(past) == len(problem.table) else _whole_table(problem, past, places, model)
        if population is not None:
            decided = replace(decided, weights=decided.weights * population / decided.weights.sum())
            past = replace(past, weights=decided.weights[places])
    realised = history.realised.take(measured)
    return Ledger(decided, past, problem.truth[measured], realised, replace(sampling, weights=past.weights), places)


def _whole_table(problem: Problem, past: Prospects, places: Ints, model: Model) -> Prospects:
    """Measured rows as they were held out, and rows never learned from as the model scores them.

    Rows that only taught, the earliest under --time, have no honest probability and count for nothing.
    """
    whole = model.prospects(problem.table)
    probability, weights = whole.probability.copy(), whole.weights.copy()
    probability[problem.known], weights[problem.known] = np.nan, 0
    probability[places], weights[places] = past.probability, past.weights
    return replace(
        whole, probability=probability, weights=weights, payoffs=whole.payoffs.with_rows(places, past.payoffs)
    )


def _check_resolution(ledger: Ledger, choice: Choice, terms: Terms) -> None:
    rows = ledger.decided
    room_for_one = terms.limits.share_that_fits(1.0, float(rows.payoffs.cost.mean()), ledger.population) == 1
    if terms.population and room_for_one and not choice.decided.any() and (rows.candidates.worth > 0).any():
        raise InputError(
            "each history row stands for more of the --population than the limit allows, so the history cannot "
            "measure so short a list. Pass the rows themselves with --apply."
        )
