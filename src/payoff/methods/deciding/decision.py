"""From a framed problem and its terms to a model, a list, and a ledger that measures them."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from payoff import words
from payoff.arrays import Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.learned import Learned, learn
from payoff.learning.problem import Problem
from payoff.measures.curves import pooled_totals
from payoff.measures.intervals import Estimate
from payoff.methods.deciding.bands import Bands, in_bands
from payoff.methods.deciding.baselines import Standing, standings
from payoff.methods.deciding.later_amounts import HistoryPayoffs, estimate_amounts, sort_amounts
from payoff.methods.deciding.ledger import Choice, Earnings, Ledger
from payoff.methods.deciding.one_column_rule import Takings
from payoff.methods.deciding.terms import Terms, check_sense
from payoff.models.encoder import take_rows
from payoff.models.holdout import NOBODY_CHOSEN, Holdout, hold_out
from payoff.models.limits import Cutoff, find_cutoff
from payoff.models.model import Model, Policy
from payoff.models.prospects import Prospects, tie_breaker
from payoff.progress import Progress, silent, stage
from payoff.tables.amounts import condition_holds
from payoff.tables.deriving import made_from

_FEWEST_IN_A_LIST = 5


@dataclass(frozen=True)
class Decision:
    terms: Terms
    learned: Learned
    history: HistoryPayoffs
    model: Model
    ledger: Ledger
    cutoff: Cutoff
    choice: Choice
    findings: tuple[Finding, ...]
    holdout: Holdout

    @property
    def problem(self) -> Problem:
        return self.learned.problem

    @property
    def is_backtest(self) -> bool:
        return self.problem.new is None

    @property
    def act(self) -> Mask:
        return self.choice.decided > 0

    @cached_property
    def treated(self) -> Choice:
        """The choice without its holdout, which is what is spent on and what earns."""
        decided, places = self.choice.decided * self.holdout.treated, self.ledger.places
        return Choice(decided, self.choice.past * (1 - self.holdout.share) if places is None else decided[places])

    @cached_property
    def order(self) -> Ints:
        return self.ledger.decided.best_first(self.cutoff, self.act, self.problem.seed)

    @cached_property
    def earnings(self) -> Earnings:
        return self.ledger.earnings(self.treated)

    @cached_property
    def profit(self) -> Estimate:
        return self.ledger.estimate(self.earnings)

    @cached_property
    def matrix_total(self) -> Estimate | None:
        """The sum of the payoffs, where doing nothing has a price."""
        if not self.terms.stakes.amounts.keys() & {"fn", "tn"}:
            return None
        return self.ledger.matrix_total(self.earnings)

    @cached_property
    def standings(self) -> list[Standing]:
        problem, realised = self.problem, self.history.realised
        weights = problem.sampling().weights
        takings = Takings(weights, realised.cost, realised.expected_value(problem.truth))
        return standings(self.ledger, self.treated, self.terms, self.learned, takings, 1 - self.holdout.share)

    @cached_property
    def top_tenth(self) -> float:
        """The rate, or the mean, among the tenth of the history with the highest held-out predictions."""
        past = self.ledger.past
        _, (rows, total) = pooled_totals(past.predicted, past.weights, past.weights * self.ledger.truth)
        return float(np.interp(0.1 * rows[-1], rows, total) / (0.1 * rows[-1]))

    def choice_with(self, other: Learned) -> Mask:
        """The history rows that these terms would have chosen with another model's held-out predictions."""
        past = replace(self.ledger.past, predicted=other.held_out()[other.measured])
        return find_cutoff(past.candidates, self.terms.limits).chosen(past.candidates)

    def backtest_with(self, other: Learned) -> Earnings:
        """What the history would have earned under these terms with another model's held-out predictions."""
        terms = self.choice_with(other) * self.ledger.gains
        return Earnings(float(self.ledger.past.weights @ terms), terms)

    @cached_property
    def bands(self) -> Bands:
        return in_bands(self.ledger, self.choice, self.order, self.cutoff.priority(self.ledger.decided.candidates))


def make_decision(
    problem: Problem, terms: Terms, executor: Executor, progress: Progress = silent, holdout_share: float = 0
) -> Decision:
    if holdout_share and not terms.can_choose:
        raise InputError(f"{NOBODY_CHOSEN} Add --benefit and --cost, or --capacity.")
    amounts = sort_amounts(terms.stakes, problem)
    check_sense(amounts.stakes, amounts.typical_payoffs(problem), float(problem.truth.max()))
    if problem.new is not None and terms.population is not None:
        raise InputError("--population stands in for a table to decide, and there is one. Drop --population.")
    if problem.new is not None and terms.rule_of_thumb:
        condition_holds(terms.rule_of_thumb, problem.new, "--baseline")

    learned = learn(problem, executor, stage(progress, 0, 0.9))
    progress("Pricing the decision", 0.9)
    history = estimate_amounts(amounts, learned, executor)
    needed = [column.name for column in (*learned.encoder.columns, *history.stakes.columns)]
    policy = Policy(history.stakes, None, terms.action)
    unlimited = msgspec.structs.replace(learned.model(), policy=policy, derivations=made_from(problem.table, needed))
    ledger = _open_ledger(learned, history, unlimited, terms.population)
    cutoff = find_cutoff(ledger.decided.candidates, terms.limits)
    choice = ledger.choose(
        lambda rows: (cutoff if rows is ledger.decided else find_cutoff(rows.candidates, terms.limits)).chosen(
            rows.candidates
        )
    )
    _check_resolution(ledger, terms)

    findings = [*amounts.findings, *history.stakes.unusable_rows(ledger.decided.table, ledger.decided.payoffs)]
    stored = _cutoff_to_store(cutoff, ledger, unlimited, terms) if terms.can_choose else None
    model = msgspec.structs.replace(unlimited, policy=Policy(history.stakes, stored, terms.action))
    holdout = hold_out(
        choice.decided > 0, holdout_share, ledger.decided.table, model.encoder, model.identifier, model.seed
    )
    return Decision(terms, learned, history, model, ledger, cutoff, choice, (*findings, *holdout.findings()), holdout)


def _cutoff_to_store(cutoff: Cutoff, ledger: Ledger, model: Model, terms: Terms) -> Cutoff:
    """Where many rows share a prediction, a backtest's cut-off falls between values that the saved model lacks."""
    past = ledger.past
    if ledger.places is None or not terms.limits or len(np.unique(past.predicted)) > len(past) / 4:
        return cutoff
    as_saved = replace(model.prospects(past.table), weights=past.weights)
    return find_cutoff(as_saved.candidates, terms.limits)


def _open_ledger(learned: Learned, history: HistoryPayoffs, model: Model, population: float | None) -> Ledger:
    problem, measured = learned.problem, learned.measured
    table = problem.history.take(measured)
    features = learned.course.examples.features
    features = features if len(measured) == len(features) else take_rows(features, measured)
    sampling = learned.sampling
    past = Prospects(
        table,
        learned.held_out()[measured],
        history.expected.take(measured),
        history.stakes.has_returns,
        sampling.weights,
        tie_breaker(table, features, problem.identifier, problem.seed),
        problem.is_number,
    )
    places = None
    if problem.new is not None:
        decided = model.prospects(problem.new)
        past = replace(past, weights=past.weights * len(decided) / len(past))
    else:
        places = problem.known[measured]
        decided = past if len(past) == len(problem.table) else _whole_table(problem, past, places, model)
        if population is not None or decided is not past:
            decided = replace(decided, weights=decided.weights * (population or len(decided)) / decided.weights.sum())
            past = replace(past, weights=decided.weights[places])
    realised = history.realised.take(measured)
    return Ledger(decided, past, problem.truth[measured], realised, replace(sampling, weights=past.weights), places)


def _whole_table(problem: Problem, past: Prospects, places: Ints, model: Model) -> Prospects:
    """Measured rows as they were held out, and the few with no usable target as the model scores them.

    The others, such as the earliest under --time, have no honest prediction and count for nothing.
    """
    whole = model.prospects(problem.table)
    probability, weights = np.where(problem.unlabelled, whole.predicted, np.nan), 1.0 * problem.unlabelled
    probability[places], weights[places] = past.predicted, past.weights * len(problem.known) / len(past)
    return replace(whole, predicted=probability, weights=weights, payoffs=whole.payoffs.with_rows(places, past.payoffs))


def _check_resolution(ledger: Ledger, terms: Terms) -> None:
    rows = ledger.decided
    room = min(
        terms.limits.most_rows(ledger.population), terms.limits.most_spend() / max(rows.payoffs.cost.mean(), 1e-300)
    )
    if terms.population and 0 < room < _FEWEST_IN_A_LIST * rows.weights.max() and room < ledger.population:
        raise InputError(
            f"one history row stands for up to {words.number(rows.weights.max())} of the --population, so the history "
            "cannot measure so short a list. Pass the rows themselves with --apply."
        )
