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
