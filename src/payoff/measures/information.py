"""Entropy and information gain, in bits."""

import numpy as np

from payoff.arrays import Floats, Ints


def entropy(counts: Floats | Ints) -> Floats:
    """The entropy of class counts along the last axis."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def contingency(levels: Ints, classes: Ints) -> Ints:
    """Rows counted by level and class."""
    width = int(classes.max()) + 1
    cells = np.bincount(levels.astype(np.int64) * width + classes, minlength=(int(levels.max()) + 1) * width)
    return cells.reshape(-1, width)


def information_gain(counts: Ints) -> float:
    return float(entropy(counts.sum(axis=0)) - counts.sum(axis=1) @ entropy(counts) / counts.sum())


def held_out_gain(counts: Ints) -> float:
    """The gain when each row is predicted from the other rows of its level, so many levels earn nothing."""
    prior = counts.sum(axis=0) / counts.sum()
    others = (counts - 1 + prior) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    surprise = -(counts * np.log2(np.where(counts > 0, others, 1))).sum() / counts.sum()
    return float(entropy(prior) - surprise)


def chance_gain(levels: Ints, shuffled: Ints) -> float:
    """The gain that the levels earn on classes shuffled among the rows, one shuffle a row of `shuffled`."""
    return float(np.mean([information_gain(contingency(levels, classes)) for classes in shuffled]))


def excess_over_chance(gain: float, chance: float, rows: int) -> float:
    """How many standard errors a gain lies above chance.

    Scaled by the rows, a gain is a chi-squared statistic whose degrees of freedom are its mean by chance.
    Its cube root is nearly normal (Wilson and Hilferty).
    """
    statistic, degrees = (2 * np.log(2) * rows * max(bits, 0) for bits in (gain, chance))
    degrees = max(degrees, 1)
    variance = 2 / (9 * degrees)
    return float((np.cbrt(statistic / degrees) - 1 + variance) / np.sqrt(variance))
