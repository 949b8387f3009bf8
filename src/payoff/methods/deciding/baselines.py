"""The simpler policies that a model has to beat, each measured as the model is."""

from dataclasses import dataclass, replace

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.chance import random_stream
from payoff.learning.learned import Learned
from payoff.measures.intervals import Estimate
from payoff.methods.deciding.ledger import Choice, Earnings, Ledger
from payoff.methods.deciding.lots import best_within, by_lot
from payoff.methods.deciding.one_column_rule import Takings, best_rules
from payoff.methods.deciding.terms import Terms
from payoff.models.limits import Limits
from payoff.models.prospects import Prospects
from payoff.tables.amounts import condition_holds

_MOST_ROWS_FOR_RULES = 100_000


@dataclass(frozen=True)
class Standing:
    """How one policy does on the decided table."""

    name: str
    # The rule, where the policy is one.
    detail: str | None
    targeted: float
    spend: float
    profit: Estimate
    # How much more the model earns.
    model_gain: Estimate
    within_limits: bool


def standings(
    ledger: Ledger, ours: Choice, terms: Terms, learned: Learned, takings: Takings, kept: float
) -> list[Standing]:
    """The model first, then each baseline. `kept` is the share of a list that is left after a holdout, as `ours` is."""
    limits, base_rate = terms.limits, learned.problem.mean
    share = min(ledger.targeted(ours) / kept / max(float(ledger.decided.weights @ ledger.decided.eligible), 1e-300), 1)
    policies: list[tuple[str, str | None, Choice]] = [
        ("nobody", None, ledger.choose(lambda rows: np.zeros(len(rows)))),
        ("everybody", None, ledger.choose(lambda rows: rows.eligible)),
        ("at random", None, ledger.choose(lambda rows: _thinned(rows, share * rows.eligible, limits))),
        ("amounts alone", None, ledger.choose(lambda rows: _by_amounts(rows, base_rate, limits))),
        *_one_column_rule(ledger, limits, learned, takings),
    ]
    if rule := terms.rule_of_thumb:
        columns = [field.column for field in learned.problem.history.fields()]
        choice = ledger.choose(
            lambda rows: _thinned(rows, condition_holds(rule, rows.table, "--baseline", columns), limits)
        )
        policies.append(("rule of thumb", rule, choice))

    model = ledger.earnings(ours)
    return [
        _standing(ledger, "the model", None, ours, model, limits),
        *(_standing(ledger, name, detail, choice, model, limits, kept) for name, detail, choice in policies),
    ]


def _standing(
    ledger: Ledger, name: str, detail: str | None, choice: Choice, model: Earnings, limits: Limits, kept: float = 1
) -> Standing:
    fits = bool(limits.share_that_fits(ledger.targeted(choice), ledger.spend(choice), ledger.population) > 1 - 1e-6)
    choice = Choice(kept * choice.decided, kept * choice.past)
    earnings, targeted, spend = ledger.earnings(choice), ledger.targeted(choice), ledger.spend(choice)
    return Standing(
        name, detail, targeted, spend, ledger.estimate(earnings), ledger.estimate(model.minus(earnings)), fits
    )


def _thinned(rows: Prospects, wanted: Floats | Mask, limits: Limits) -> Floats:
    return by_lot(rows.candidates, wanted, limits)


def _by_amounts(rows: Prospects, base_rate: float, limits: Limits) -> Floats:
    """The model's own method, with the base rate as everybody's probability."""
    return best_within(replace(rows, predicted=np.where(rows.eligible, base_rate, np.nan)).candidates, limits)


def _one_column_rule(
    ledger: Ledger, limits: Limits, learned: Learned, takings: Takings
) -> list[tuple[str, str | None, Choice]]:
    problem = learned.problem
    folds = [problem.splits.folds[place] for place in problem.splits.measured]
    generator = random_stream(problem.seed, "rules")

    def sample(rows: Ints) -> Ints:
        return (
            rows if len(rows) <= _MOST_ROWS_FOR_RULES else generator.choice(rows, _MOST_ROWS_FOR_RULES, replace=False)
        )

    parts = [sample(rows) for rows in (np.arange(len(problem.history)), *(fold.train for fold in folds))]
    overall, *by_fold = best_rules(problem.plain_predictors, takings, parts, limits, ledger.population)
    if overall is None:
        return []
    # Each fold's rows follow the rule that the other rows chose.
    held_out = np.zeros(len(problem.history), bool)
    for fold, rule in zip(folds, by_fold, strict=True):
        if rule is not None:
            held_out[fold.test] = rule.holds_in_history()[fold.test]
    held_out = held_out[learned.measured]

    def follow(rows: Prospects) -> Floats:
        wanted = held_out if rows is ledger.past else overall.holds(rows.table)
        if ledger.places is not None:
            wanted[ledger.places] = held_out
        return _thinned(rows, wanted, limits)

    return [("best one-column rule", overall.wording, ledger.choose(follow))]
