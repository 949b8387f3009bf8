"""What a column, or a way of filling blanks, is worth: the same problem learned again on the same folds."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

from payoff.findings import Finding
from payoff.learning.leaks import suspects
from payoff.learning.learned import Learned, learn
from payoff.learning.problem import Problem
from payoff.measures.intervals import Estimate
from payoff.methods.deciding.decision import Decision

# Past this, both sides of a comparison learn from a sample, so that pricing costs less than the model did.
MOST_ROWS = 50_000


@dataclass(frozen=True)
class Comparison:
    ours: Learned
    other: Learned

    def loss_saved(self) -> Estimate:
        """How much lower our mean loss is."""
        return self.ours.sampling.mean_interval(self.other.losses() - self.ours.losses())

    def profit_gained(self, decision: Decision) -> Estimate:
        return decision.ledger.estimate(decision.backtest_with(self.ours).minus(decision.backtest_with(self.other)))


def compare(learned: Learned, other: Problem, executor: Executor) -> Comparison:
    if len(learned.problem.history) > MOST_ROWS:
        learned = learn(learned.problem, executor, most_rows=MOST_ROWS)
    return Comparison(learned, learn(other, executor, most_rows=MOST_ROWS))


def priced_suspects(learned: Learned, decision: Decision | None, executor: Executor) -> list[Finding]:
    """A column that carries most of the skill, with the share of the profit, or else of the skill, that rests on it."""
    problem = learned.problem
    kept = [field.name for field in problem.predictors]
    findings = []
    for suspect in suspects(problem.history, kept, problem.target, learned.text_scores) if learned.has_signal else ():
        if all(problem.roles[column].is_vouched_for for column in suspect.columns):
            continue
        if decision is None or not decision.terms.stakes.has_returns or decision.profit.value <= 0:
            findings.append(suspect.finding())
            continue
        comparison = compare(learned, problem.without(suspect.columns), executor)
        whole = decision.backtest_with(comparison.ours).value
        share = comparison.profit_gained(decision).value / whole if whole > 0 else 1
        findings.append(suspect.finding(min(max(share, 0), 1), "this profit"))
    return findings


def against_the_median(learned: Learned, executor: Executor) -> Comparison | None:
    """The chosen way of filling blanks against the default, where there is a difference to measure."""
    problem = learned.problem
    has_blanks = any(field.is_numeric and field.values.has_nulls() for field in problem.predictors)
    if problem.impute == "median" or not has_blanks:
        return None
    return compare(learned, replace(problem, impute="median"), executor)
