"""One score on trial: its measures, the rows it would pick, and what they earned."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.measures.curves import Ranking, auc_terms, rank_with_places, share_in_top
from payoff.measures.intervals import Z_95, Estimate, interval
from payoff.measures.probabilities import log_losses
from payoff.measures.profit import AMOUNTS, Confusion, confusion
from payoff.measures.rates import confusion_rates
from payoff.measures.scorecard import scorecard
from payoff.methods.deciding.ledger import Choice, Earnings
from payoff.methods.deciding.lots import best_within
from payoff.methods.evaluating.chances import cross_fitted_rates, is_miscalibrated
from payoff.methods.evaluating.scores import Score
from payoff.methods.evaluating.trial import Trial


@dataclass(frozen=True)
class Order:
    """Rows best first: the weight down to each distinct priority, after a first 0, and each row's place there."""

    running_weight: Floats
    places: Ints

    def top(self, share: float) -> Floats:
        return share_in_top(self.running_weight, self.places, share)

    def totals(self, weighted: Floats, shares: Floats) -> Floats:
        running = np.cumsum(np.bincount(self.places, weighted))
        return np.asarray(np.interp(shares * self.running_weight[-1], self.running_weight, running))


@dataclass(frozen=True)
class Judged:
    trial: Trial
    score: Score

    @property
    def name(self) -> str:
        return self.score.name

    @cached_property
    def _ranked(self) -> tuple[Ranking, Ints]:
        ledger = self.trial.ledger
        return rank_with_places(ledger.truth, self.score.values, ledger.sampling.weights)

    @property
    def ranking(self) -> Ranking:
        return self._ranked[0]

    @cached_property
    def by_score(self) -> Order:
        return self._order(self._ranked[1])

    def _order(self, places: Ints) -> Order:
        return Order(np.cumsum(np.bincount(places, self.trial.ledger.sampling.weights)), places)

    @cached_property
    def auc_terms(self) -> Floats:
        return auc_terms(*self._ranked, self.trial.ledger.truth)

    def _auc(self) -> Estimate:
        auc, ledger = self.ranking.auc(), self.trial.ledger
        if 1e-12 < auc < 1 - 1e-12:
            return interval(auc, ledger.sampling.deviations(self.auc_terms)).within(0, 1)
        # A perfect ranking shows DeLong no error, so it gets Wilson's bound on the rarer class.
        doubt = Z_95**2 / (Z_95**2 + int(np.bincount(self.trial.target.classes).min()))
        return Estimate(auc, auc - doubt, auc + doubt).within(0, 1)

    @cached_property
    def measures(self) -> dict[str, Estimate]:
        truth, sampling, values = self.trial.ledger.truth, self.trial.ledger.sampling, self.score.values
        if self.trial.is_number:
            bias = sampling.mean_interval(values - truth)
            return scorecard(truth, values, sampling, is_number=True) | {"bias": bias}
        measures = {
            "auc": self._auc(),
            "average_precision": Estimate(self.ranking.average_precision()),
            "lift": Estimate(float(self.ranking.lift_at(0.1))),
        }
        if self.score.kind == "probability":
            measures["log_loss"] = sampling.mean_interval(log_losses(truth, values)).within(0)
            measures["brier"] = sampling.mean_interval((truth - values) ** 2).within(0, 1)
        return measures | confusion_rates(truth, self.act, sampling)

    @cached_property
    def is_miscalibrated(self) -> bool:
        ledger = self.trial.ledger
        return self.score.kind == "probability" and is_miscalibrated(
            ledger.truth, self.score.values, ledger.sampling.weights
        )

    @property
    def is_taken_at_its_word(self) -> bool:
        return self.trial.is_number or (self.score.kind == "probability" and not self.is_miscalibrated)

    @cached_property
    def chance(self) -> Floats:
        if self.is_taken_at_its_word:
            return self.score.values
        ledger = self.trial.ledger
        return cross_fitted_rates(self.by_score.places, ledger.truth, ledger.sampling, self.trial.seed)

    @cached_property
    def goes_by_value(self) -> bool:
        """Where amounts differ by row, the likeliest row is not the one worth most."""
        rows = self.trial.ledger.past
        differ = any(np.ptp(getattr(rows.payoffs, name)[rows.eligible]) for name in AMOUNTS)
        return self.trial.has_money and differ and self.score.kind != "rule" and self.score.cutoff is None

    @cached_property
    def _expected_value(self) -> Floats:
        return replace(self.trial.ledger.past, predicted=self.chance).expected_value

    @cached_property
    def best_first(self) -> Order:
        if not self.goes_by_value:
            return self.by_score
        priority = self._expected_value
        if self.trial.terms.limits.budget is not None:
            priority = priority / np.maximum(self.trial.ledger.past.payoffs.cost, 1e-12)
        return self._order(np.unique(-priority, return_inverse=True)[1] + 1)

    @cached_property
    def _wanted(self) -> tuple[Floats, str]:
        """The rows picked before any limit, and how, in words."""
        score, trial = self.score, self.trial
        if score.cutoff is not None:
            return score.values >= score.cutoff, f"at or above {words.number(score.cutoff, 6)}"
        if score.kind == "rule":
            return (score.values == score.values.max()) & score.values.any(), "where it holds"
        if trial.has_money:
            how = "where it says acting pays" if self.is_taken_at_its_word else "at a cut-off learned on other rows"
            return self._expected_value > 0, how
        if trial.terms.limits:
            return np.ones(len(score.values)), "highest first"
        if score.kind == "probability":
            return score.values >= 0.5, "at or above 0.5"
        share = 0.1 if trial.is_number else trial.mean
        return self.by_score.top(share), f"in its top {words.percent(share)}"

    @property
    def policy(self) -> str:
        return self._wanted[1] + (", within the limit" if self.trial.terms.limits else "")

    @cached_property
    def act(self) -> Floats:
        """The share of each row that is acted on."""
        rows, limits = self.trial.ledger.past, self.trial.terms.limits
        wanted = 1.0 * self._wanted[0] * rows.eligible
        if not limits:
            return wanted
        if self.goes_by_value:
            return best_within(replace(rows.candidates, worth=self._expected_value), limits)
        return self._down_the_list(wanted)

    def _down_the_list(self, wanted: Floats) -> Floats:
        """Whole rows in the score's own order, until a limit is met. Rows tied there share the room."""
        rows, limits, places = self.trial.ledger.past, self.trial.terms.limits, self.by_score.places
        counts = np.bincount(places, wanted)
        fits = counts
        most = limits.most_rows(rows.weights.sum()), limits.most_spend()
        for amount, limit in zip((rows.weights, rows.weights * rows.payoffs.cost), most, strict=True):
            used = np.bincount(places, wanted * amount)
            room = limit * (1 + 1e-10) - (np.cumsum(used) - used)
            fits = np.minimum(
                fits, np.where(used <= room, counts, counts * room.clip(0, used) // np.maximum(used, 1e-12))
            )
        return wanted * (fits / np.maximum(counts, 1))[places]

    @cached_property
    def cells(self) -> Confusion:
        ledger = self.trial.ledger
        payoffs = ledger.realised if self.trial.has_money else None
        return confusion(ledger.truth, self.act, ledger.sampling.weights, payoffs)

    @cached_property
    def earnings(self) -> Earnings:
        return self.trial.ledger.earnings(Choice(self.act, self.act))

    @cached_property
    def outcomes(self) -> dict[str, Estimate]:
        """The size of its list and, with money, the profit."""
        trial, ledger, choice = self.trial, self.trial.ledger, Choice(self.act, self.act)
        if trial.is_number and not trial.terms.can_choose:
            return {}
        figures = {"targeted": Estimate(round(ledger.targeted(choice)))}
        if trial.terms.can_choose:
            figures["spend"] = Estimate(round(ledger.spend(choice), 8))
        if trial.has_money:
            profit = ledger.estimate(self.earnings)
            figures |= {"profit": profit, "profit_per_row": profit.times(1 / ledger.population)}
        if trial.terms.stakes.amounts.keys() & {"fn", "tn"}:
            figures["payoff_per_row"] = ledger.matrix_total(self.earnings).times(1 / ledger.population)
        return figures
