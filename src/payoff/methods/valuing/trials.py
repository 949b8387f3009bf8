"""Learn the same problem again with less data, and set one outcome against another on the same held-out rows."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace

import numpy as np

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.learning.executors import side_by_side
from payoff.learning.learned import Learned, learn
from payoff.learning.problem import Problem
from payoff.learning.roles import Role
from payoff.learning.splits import shuffled_splits
from payoff.learning.text.scores import ScoredTexts
from payoff.measures.intervals import Estimate, interval
from payoff.methods.deciding.decision import Decision
from payoff.methods.deciding.later_amounts import estimate_amounts, sort_amounts
from payoff.methods.deciding.ledger import Earnings
from payoff.models.limits import find_cutoff
from payoff.progress import Progress

# A model of a small table changes more from one fit to the next, and costs less to fit again.
_SMALL_TABLE = 3000
# Folds share training rows, so the rows' errors are not quite independent.
_STRETCH = 1.15
_NOT_BOUGHT = Role("ignored", known_later=True)


@dataclass(frozen=True)
class Holding:
    """The data at hand in one trial."""

    predictors: frozenset[str]
    rows: int
    # Columns that the money names, but that cannot be read when a row is decided.
    hidden: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Trials:
    """Outcomes are money where there is a decision, and else the loss with its sign turned: more is always better."""

    learned: Learned
    decision: Decision | None
    executor: Executor
    # What each measured row came to, in each repeat.
    _outcomes: dict[Holding, Floats] = field(default_factory=dict, init=False)
    # By repeat and number of rows.
    _texts: dict[tuple[int, int], ScoredTexts] = field(default_factory=dict, init=False)

    @property
    def repeats(self) -> int:
        return 3 if len(self.learned.problem.history) < _SMALL_TABLE else 2

    @property
    def everything(self) -> Holding:
        problem = self.learned.problem
        return Holding(frozenset(each.name for each in problem.predictors), len(problem.history))

    def run(self, holdings: Iterable[Holding], progress: Progress) -> None:
        """Before `level` or `gain` is asked about them."""
        distinct = list(dict.fromkeys(holdings))
        runs = [(holding, repeat) for holding in distinct for repeat in range(self.repeats)]
        outcomes = side_by_side(lambda run: self._run(*run), runs, "Learning from less data", progress)
        self._outcomes.update(zip(distinct, np.reshape(outcomes, (len(distinct), self.repeats, -1)), strict=True))

    def level(self, holding: Holding) -> Estimate:
        """The profit, or the loss."""
        estimate = self._estimate(self._outcomes[holding])
        return estimate if self.decision else estimate.negated().within(0)

    def gain(self, more: Holding, less: Holding) -> Estimate:
        return Estimate(0.0, 0.0, 0.0) if more == less else self._estimate(self._outcomes[more] - self._outcomes[less])

    def _estimate(self, outcomes: Floats) -> Estimate:
        """Over the repeats' mean. A buyer fits one model, so the whole spread between fits is added to the error."""
        terms = outcomes.mean(axis=0)
        if self.decision is None:
            sampling = self.learned.sampling
            means = np.array([sampling.mean(outcome) for outcome in outcomes])
            deviations = sampling.deviations(terms) / sampling.weights.sum()
            return interval(float(means.mean()), deviations, extra_error=float(means.std(ddof=1)), stretch=_STRETCH)
        ledger = self.decision.ledger
        totals = outcomes @ ledger.past.weights
        return ledger.estimate(Earnings(float(totals.mean()), terms, float(totals.std(ddof=1))))

    def _run(self, holding: Holding, repeat: int) -> Floats:
        learned = self.learned
        if repeat or holding != self.everything:
            problem = _reshuffled(learned.problem, repeat).without(self.everything.predictors - holding.predictors)
            problem = replace(problem, roles=problem.roles | dict.fromkeys(holding.hidden, _NOT_BOUGHT))
            scored = self._texts.setdefault((repeat, holding.rows), {})
            learned = learn(problem, self.executor, most_rows=holding.rows, scored=scored)
        return -learned.losses() if self.decision is None else _takings(self.decision, learned, self.executor)


def _reshuffled(problem: Problem, repeat: int) -> Problem:
    """Another seed and, where the same rows would still be measured, other folds."""
    if not repeat:
        return problem
    seed, splits = int(random_stream(problem.seed, f"repeat {repeat}").integers(2**31)), problem.splits
    if splits.can_average:
        splits = shuffled_splits(problem.target.classes, problem.groups, seed, len(splits.folds))
    return replace(problem, seed=seed, splits=splits)


def _takings(decision: Decision, learned: Learned, executor: Executor) -> Floats:
    """Each row's real gain, where this model chooses the rows and its data alone estimates the unknown amounts."""
    ledger, limits = decision.ledger, decision.terms.limits
    amounts, teaches = sort_amounts(decision.terms.stakes, learned.problem), learned.course.examples.weights > 0
    seen = {name: np.where(teaches, paid, np.nan) for name, paid in amounts.later.items()}
    amounts = replace(
        amounts, later=amounts.later | {name: paid for name, paid in seen.items() if np.isfinite(paid).any()}
    )
    expected = estimate_amounts(amounts, learned, executor).expected.take(learned.measured)
    past = replace(
        ledger.past,
        predicted=learned.held_out()[learned.measured],
        payoffs=replace(expected, usable=expected.usable & ledger.past.payoffs.usable),
    )
    act = find_cutoff(past.candidates, limits).chosen(past.candidates)
    # A list chosen on estimated costs must not earn more by overspending.
    taken = past.weights * act
    return act * ledger.gains * limits.share_that_fits(taken.sum(), taken @ ledger.realised.cost, past.weights.sum())
