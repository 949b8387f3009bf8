"""What a score says of each row's chance, learned from other rows so that it flatters nothing."""

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.measures.intervals import Sampling

_FOLDS, _BINS = 5, 10
# The 99% point of chi-squared, on as many degrees of freedom as there are bins.
_MISFIT = 23.2


def cross_fitted_rates(places: Ints, truth: Floats, sampling: Sampling, seed: int) -> Floats:
    """The rate at each row's score, by isotonic regression on the other folds. Place 1 is the highest score.

    It passes a break-even probability at the very cut-off that would have earned most on those folds.
    """
    # Dealt from an order of their own, so that the file's order changes nothing. Packed, as plain numbers sort fastest.
    order = np.sort((2 * places + truth.astype(np.int64)) << 31 | np.arange(len(places))) & (2**31 - 1)
    units = (
        np.arange(len(order)) if sampling.groups is None else np.unique(sampling.groups[order], return_inverse=True)[1]
    )
    if not units.any():
        raise InputError("the rows fall in 1 group, and validation needs 2. Name a finer --group.")
    # Folds with equal shares of positives would tell each other the base rate, and flatter the profit.
    folds = (random_stream(seed, "folds").permutation(units.max() + 1) % _FOLDS)[units]
    places, weights, truth, rates = places[order], sampling.weights[order], truth[order], np.empty(len(order))
    for fold in range(min(_FOLDS, units.max() + 1)):
        test, taught = np.flatnonzero(folds == fold), weights * (folds != fold)
        size, found = np.bincount(places, taught), np.bincount(places, taught * truth)
        seen = np.flatnonzero(size)
        firsts, fitted = falling_steps(found[seen], size[seen])
        ends = np.column_stack([seen[firsts], seen[np.append(firsts[1:], 0) - 1]]).ravel()
        rates[order[test]] = np.interp(places[test], ends, np.repeat(fitted, 2))
    return rates


def falling_steps(found: Floats, size: Floats) -> tuple[Ints, Floats]:
    """Isotonic regression: where each step starts, and its rate. SciPy's takes longer to import than this to run."""
    firsts = np.arange(len(size))
    while True:
        rates = found / size
        kept = np.flatnonzero(np.append(True, rates[1:] < rates[:-1]))
        if len(kept) == len(rates):
            return firsts, rates
        firsts, found, size = firsts[kept], np.add.reduceat(found, kept), np.add.reduceat(size, kept)


def is_miscalibrated(truth: Floats, probability: Floats, weights: Floats) -> bool:
    """Hosmer and Lemeshow's test at 1%, with weights."""
    place = np.searchsorted(np.quantile(probability, np.linspace(0, 1, _BINS + 1)[1:-1]), probability)
    # Weights can go with the outcome, as under --base-rate, and the variance has to allow for it.
    negative, positive = (weights[truth == side].mean() for side in (0, 1))
    tilt = (positive * (1 - probability) + negative * probability) / np.where(truth == 1, positive, negative)
    variance = np.bincount(place, weights**2 * tilt * probability * (1 - probability))
    misses = np.bincount(place, weights * (truth - probability))
    return bool(np.sum(misses**2 / np.maximum(variance, 1e-12)) > _MISFIT)
