"""What a score says of each row's chance, learned from other rows so that it flatters nothing."""

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.learning.splits import shuffled_splits
from payoff.measures.intervals import Sampling

_FOLDS, _BINS = 5, 10
# The 99% point of chi-squared, on as many degrees of freedom as there are bins.
_MISFIT = 23.2


def cross_fitted_rates(places: Ints, truth: Floats, sampling: Sampling, seed: int) -> Floats:
    """The rate at each row's score, by isotonic regression on the other folds. Place 1 is the highest score.

    It passes a break-even probability at the very cut-off that would have earned most on those folds.
    """
    from scipy.optimize import isotonic_regression

    # Dealt from an order of their own, so that the file's order changes nothing.
    order = np.argsort(2 * places + truth.astype(int), kind="stable")
    groups = None if sampling.groups is None else sampling.groups[order]
    folds = max(min(_FOLDS, len(order) if groups is None else len(np.unique(groups))), 2)
    places, truth, weights = places[order], truth[order], sampling.weights[order]
    rates = np.empty(len(order))
    # Folds with equal shares of positives would tell each other the base rate, and flatter the profit.
    for fold in shuffled_splits(np.zeros(len(order), int), groups, seed, folds).folds:
        size, found = (np.bincount(places[fold.train], each[fold.train]) for each in (weights, weights * truth))
        seen = np.flatnonzero(size)
        fitted = isotonic_regression(found[seen] / size[seen], weights=size[seen], increasing=False).x
        rates[order[fold.test]] = np.interp(places[fold.test], seen, fitted)
    return rates


def is_miscalibrated(truth: Floats, probability: Floats, weights: Floats) -> bool:
    """Hosmer and Lemeshow's test at 1%, with weights."""
    place = np.searchsorted(np.quantile(probability, np.linspace(0, 1, _BINS + 1)[1:-1]), probability)
    # Weights can go with the outcome, as under --base-rate, and the variance has to allow for it.
    negative, positive = (weights[truth == side].mean() for side in (0, 1))
    tilt = (positive * (1 - probability) + negative * probability) / np.where(truth == 1, positive, negative)
    variance = np.bincount(place, weights**2 * tilt * probability * (1 - probability))
    misses = np.bincount(place, weights * (truth - probability))
    return bool(np.sum(misses**2 / np.maximum(variance, 1e-12)) > _MISFIT)
