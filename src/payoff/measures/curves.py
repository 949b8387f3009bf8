"""Curves over every cut-off of a score. Tied scores are pooled, so none depends on row order."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.measures.intervals import Estimate, Sampling, interval


@dataclass(frozen=True)
class Ranking:
    """The positives and negatives at or above each distinct score, highest first, after a first point of 0."""

    cutoffs: Floats
    positives: Floats
    negatives: Floats

    @property
    def targeted(self) -> Floats:
        return (self.positives + self.negatives) / (self.positives[-1] + self.negatives[-1])

    @property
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
        return float(np.trapezoid(self.recall, self.false_alarm_rate))

    def average_precision(self) -> float:
        reached = np.maximum(self.positives + self.negatives, 1e-300)[1:]
        return float(np.diff(self.recall) @ (self.positives[1:] / reached))


def rank(truth: Floats, scores: Floats, weights: Floats) -> Ranking:
    cutoffs, (positives, negatives) = pooled_totals(scores, truth * weights, (1 - truth) * weights)
    return Ranking(cutoffs, positives, negatives)


def pooled_totals(scores: Floats, *amounts: Floats) -> tuple[Floats, list[Floats]]:
    """Each distinct score, highest first, and each amount's running total down to it."""
    order = np.argsort(-scores)
    ordered = scores[order]
    ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
    totals = [np.append(0.0, np.cumsum(amount[order])[ends]) for amount in amounts]
    return np.append(np.inf, ordered[ends]), totals


def auc_interval(truth: Floats, scores: Floats, sampling: Sampling) -> Estimate:
    """DeLong's method: the AUC's error is that of each row's share of pairs won."""
    ranking = rank(truth, scores, sampling.weights)
    auc, places = ranking.auc(), _places(ranking, scores)
    recall, false_alarms = ranking.recall, ranking.false_alarm_rate
    as_positive = (1 - (false_alarms[places] + false_alarms[places - 1]) / 2 - auc) / ranking.positives[-1]
    as_negative = ((recall[places] + recall[places - 1]) / 2 - auc) / ranking.negatives[-1]
    return interval(auc, sampling.deviations(np.where(truth == 1, as_positive, as_negative))).within(0, 1)


def _places(ranking: Ranking, scores: Floats) -> Ints:
    return np.searchsorted(-ranking.cutoffs, -scores)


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
