"""Curves over every cut-off of a score. Tied scores are pooled, so none depends on row order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.measures.intervals import Estimate, Sampling, interval


@dataclass(frozen=True)
class Ranking:
    """The positives and negatives at or above each distinct score, highest first, after a first point of 0."""

    cutoffs: Floats
    positives: Floats
    negatives: Floats

    @cached_property
    def targeted(self) -> Floats:
        return (self.positives + self.negatives) / (self.positives[-1] + self.negatives[-1])

    @cached_property
    def recall(self) -> Floats:
        return self.positives / self.positives[-1]

    @property
    def false_alarm_rate(self) -> Floats:
        return self.negatives / self.negatives[-1]

    @property
    def base_rate(self) -> float:
        return float(self.positives[-1] / (self.positives[-1] + self.negatives[-1]))

    def recall_at(self, shares: Floats | float) -> Floats:
        """The gains curve: the share of positives among the top share of rows."""
        return np.asarray(np.interp(shares, self.targeted, self.recall))

    def lift_at(self, shares: Floats | float) -> Floats:
        return self.recall_at(shares) / shares

    def auc(self) -> float:
        steps = np.diff(self.negatives)
        pairs_won = (steps @ self.positives[1:] + steps @ self.positives[:-1]) / 2
        return float(pairs_won / (self.positives[-1] * self.negatives[-1]))

    def average_precision(self) -> float:
        reached = np.maximum(self.positives[1:] + self.negatives[1:], 1e-300)
        return float(np.diff(self.positives) @ (self.positives[1:] / reached) / self.positives[-1])


def rank(truth: Floats, scores: Floats, weights: Floats) -> Ranking:
    is_positive = truth == 1
    if weights.min() == weights.max() and np.count_nonzero(is_positive) == np.count_nonzero(truth):
        return _rank_by_counting(scores, scores[is_positive], float(weights[0]))
    cutoffs, (positives, negatives) = pooled_totals(scores, truth * weights, (1 - truth) * weights)
    return Ranking(cutoffs, positives, negatives)


def _rank_by_counting(scores: Floats, of_positives: Floats, weight: float) -> Ranking:
    """With equal weights only the values need sorting, which is several times quicker than sorting rows."""
    ordered = np.sort(scores)
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    distinct = ordered[starts]
    at_each = np.bincount(np.searchsorted(distinct, np.sort(of_positives)), minlength=len(distinct) + 1)
    positives = np.cumsum(at_each[::-1])
    negatives = np.append(0, len(scores) - starts[::-1]) - positives
    return Ranking(np.append(np.inf, distinct[::-1]), weight * positives, weight * negatives)


def rank_with_places(truth: Floats, scores: Floats, weights: Floats) -> tuple[Ranking, Ints]:
    """Also each row's place in the ranking's arrays, from the same sort."""
    distinct, places = np.unique(-scores, return_inverse=True)
    places += 1
    positives, negatives = (np.cumsum(np.bincount(places, weights * side)) for side in (truth, 1 - truth))
    return Ranking(np.append(np.inf, -distinct), positives, negatives), places


def pooled_totals(scores: Floats, *amounts: Floats) -> tuple[Floats, list[Floats]]:
    """Each distinct score, highest first, and each amount's running total down to it."""
    order = np.argsort(-scores)
    ordered = scores[order]
    ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
    totals = [np.append(0.0, np.cumsum(amount[order])[ends]) for amount in amounts]
    return np.append(np.inf, ordered[ends]), totals


def share_in_top(running_weight: Floats, places: Ints, share: float) -> Floats:
    """How much of each row lies in the top `share` of the weight. Rows tied at the edge get equal parts."""
    parts = (share * running_weight[-1] - running_weight[:-1]) / np.maximum(np.diff(running_weight), 1e-300)
    return parts.clip(0, 1)[places - 1]


def auc_interval(truth: Floats, scores: Floats, sampling: Sampling) -> Estimate:
    ranking, places = rank_with_places(truth, scores, sampling.weights)
    return interval(ranking.auc(), sampling.deviations(auc_terms(ranking, places, truth))).within(0, 1)


def auc_terms(ranking: Ranking, places: Ints, truth: Floats) -> Floats:
    """DeLong's method: each row's part in the AUC's error is its share of pairs won."""
    auc, recall, false_alarms = ranking.auc(), ranking.recall, ranking.false_alarm_rate
    as_positive = (1 - (false_alarms[1:] + false_alarms[:-1]) / 2 - auc) / ranking.positives[-1]
    as_negative = ((recall[1:] + recall[:-1]) / 2 - auc) / ranking.negatives[-1]
    return np.where(truth == 1, as_positive[places - 1], as_negative[places - 1])


def calibration(truth: Floats, probability: Floats, weights: Floats, bins: int = 10) -> tuple[Floats, Floats, Floats]:
    """Mean probability, observed rate and weight, in bins of about equal numbers of rows."""
    edges = np.unique(np.quantile(probability, np.linspace(0, 1, bins + 1)[1:-1]))
    place = np.searchsorted(edges, probability)
    size = np.bincount(place, weights)
    filled = size > 0
    predicted, observed = (
        np.bincount(place, weights * values)[filled] / size[filled] for values in (probability, truth)
    )
    return predicted, observed, size[filled]
