"""Scores against each other and against no score at all, always on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from payoff.arrays import Floats
from payoff.measures.intervals import Estimate, interval
from payoff.measures.probabilities import logit, sigmoid
from payoff.methods.deciding.ledger import Choice, Earnings
from payoff.methods.deciding.lots import best_within, by_lot
from payoff.methods.evaluating.judged import Judged
from payoff.methods.evaluating.trial import Trial

Record = dict[str, Any]
NO_SCORE = "no score"
_BUDGETS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_LOW = (0.0001, 0.0003, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4)
_BREAK_EVENS = np.array([*_LOW, 0.5, *(1 - share for share in reversed(_LOW))])
# Break-evens are tried this far from the base rate, in log odds.
_REACH = 3


def best_first(judged: Sequence[Judged]) -> list[Judged]:
    """By profit where there is money, else by AUC or RMSE."""
    trial = judged[0].trial
    if trial.has_money:
        return sorted(judged, key=lambda each: -each.earnings.value)
    return sorted(judged, key=lambda each: each.measures["rmse"].value if trial.is_number else -each.ranking.auc())


def skill_lead(one: Judged, other: Judged) -> Estimate:
    """How much higher one's AUC is, or how much lower its RMSE."""
    truth, sampling = one.trial.ledger.truth, one.trial.ledger.sampling
    if not one.trial.is_number:
        return interval(one.ranking.auc() - other.ranking.auc(), sampling.deviations(one.auc_terms - other.auc_terms))
    saved = sampling.mean_interval((truth - other.score.values) ** 2 - (truth - one.score.values) ** 2)
    return saved.times(1 / (one.measures["rmse"].value + other.measures["rmse"].value or 1))


def lead(one: Judged, other: Judged) -> Estimate:
    trial = one.trial
    return trial.ledger.estimate(one.earnings.minus(other.earnings)) if trial.has_money else skill_lead(one, other)


@dataclass(frozen=True)
class Blind:
    """A way to choose with no score."""

    name: str
    targeted: float
    earnings: Earnings


def blind_policies(trial: Trial) -> list[Blind]:
    ledger, limits, rows = trial.ledger, trial.terms.limits, trial.ledger.past.candidates
    acts = {
        "acting on nobody": np.zeros(len(ledger.truth)),
        "choosing at random" if limits else "acting on everybody": by_lot(rows, rows.eligible, limits),
    }
    if np.ptp(rows.worth[rows.eligible]):
        acts["going by the amounts alone"] = best_within(rows, limits)
    choices = {name: Choice(act, act) for name, act in acts.items()}
    return [Blind(name, ledger.targeted(choice), ledger.earnings(choice)) for name, choice in choices.items()]


def deciles(judged: Judged) -> list[Record]:
    """Tenths of the rows, highest scores first. Tied rows are spread over the tenths that they span."""
    trial, ledger, order, values = judged.trial, judged.trial.ledger, judged.by_score, judged.score.values
    weights, shares, size = ledger.sampling.weights, np.linspace(0, 1, 11), ledger.population / 10
    found, stated, gains = (order.totals(weights * each, shares) for each in (ledger.truth, values, ledger.gains))
    # Just inside each tenth, so that rounding does not pick its neighbour's score.
    highest, lowest = (
        judged.ranking.cutoffs[np.searchsorted(order.running_weight, (ends + nudge) * ledger.population)]
        for ends, nudge in ((shares[:-1], 1e-9), (shares[1:], -1e-9))
    )
    columns = {"highest": highest, "lowest": lowest, "mean_score": np.diff(stated) / size}
    if trial.is_number:
        columns["mean"] = np.diff(found) / size
    else:
        rates = np.diff(found) / size
        columns |= {"positives": np.diff(found), "rate": rates, "lift": rates / trial.mean}
        columns |= {"cumulative_recall": found[1:] / found[-1], "cumulative_lift": found[1:] / found[-1] / shares[1:]}
    if trial.has_money:
        columns |= {"profit": np.diff(gains), "cumulative_profit": gains[1:]}
    return [
        {"score": judged.name, "decile": place + 1, "rows": size}
        | {name: float(column[place]) for name, column in columns.items()}
        for place in range(10)
    ]


def budgets(judged: Sequence[Judged]) -> list[Record]:
    """What each score's list brings at each length: profit or, with no money, the outcome's total."""
    trial, ledger = judged[0].trial, judged[0].trial.ledger
    weights, brings = ledger.sampling.weights, ledger.gains if trial.has_money else ledger.truth
    records = []
    for share in _BUDGETS:
        acts = {each.name: each.best_first.top(share) for each in judged}
        totals = {name: float(weights @ (act * brings)) for name, act in acts.items()}
        winner, *others = sorted(totals, key=lambda name: -totals[name])
        at_random = share * float(weights @ brings)
        rival, its_total = (acts[others[0]], totals[others[0]]) if others else (share, at_random)
        margin = interval(totals[winner] - its_total, ledger.sampling.deviations((acts[winner] - rival) * brings))
        records.append(
            {"share": share, "rows": share * ledger.population, "winner": winner, "at_random": at_random}
            | {"spend": float(weights @ (acts[winner] * ledger.realised.cost)), "totals": totals}
            | {"lead": margin.value, "low": margin.low, "high": margin.high, "clear": margin.is_clearly_positive}
        )
    return records


@dataclass(frozen=True)
class CostCurves:
    """At each break-even probability, the share of the avoidable cost that each score saves.

    The avoidable cost is what acting on all or on none, whichever is better, loses against perfect foresight.
    """

    break_evens: Floats
    saved: dict[str, Floats]
    # The break-even that the base rates are worked out for.
    stated: float
    base_rate: float

    def ranges(self) -> list[Record]:
        """A rarer outcome at the same costs calls for the same choices as a higher break-even does."""
        names, table = [NO_SCORE, *self.saved], np.array([np.full(len(self.break_evens), 1e-9), *self.saved.values()])
        records = []
        for winner, run in groupby(range(len(self.break_evens)), key=lambda place: table[:, place].argmax()):
            ends = self.break_evens[list(run)][[0, -1]]
            rates = sigmoid(logit(self.stated) + logit(self.base_rate) - np.log(ends / (1 - ends)))
            records.append(
                {"winner": names[winner], "break_even_from": ends[0], "break_even_to": ends[1]}
                | {"base_rate_from": rates[1], "base_rate_to": rates[0]}
            )
        return records


def cost_curves(judged: Sequence[Judged]) -> CostCurves:
    trial, ledger = judged[0].trial, judged[0].trial.ledger
    distance = np.abs(np.log(_BREAK_EVENS / (1 - _BREAK_EVENS)) - logit(trial.mean))
    points = _BREAK_EVENS[distance <= max(_REACH, distance.min())]
    sides = [ledger.sampling.weights * side / ledger.population for side in (ledger.truth, 1 - ledger.truth)]
    blind = np.minimum(trial.mean * (1 - points), (1 - trial.mean) * points)
    saved = {}
    for each in judged:
        passed = np.searchsorted(points, each.chance)
        missed, cleared = (np.cumsum(np.bincount(passed, side, len(points) + 1))[:-1] for side in sides)
        saved[each.name] = 1 - (missed * (1 - points) + (1 - trial.mean - cleared) * points) / blind
    curves = CostCurves(points, saved, 0.5, trial.mean)
    if not trial.has_money:
        return curves
    typical = float(np.median(ledger.past.payoffs.break_even()[ledger.past.eligible]))
    return replace(curves, stated=typical) if 0 < typical < 1 else curves
