"""How good each user's ranked list is, against the items that the user went on to take."""

import numpy as np

from payoff.arrays import Floats, Ints, Mask

# The best-selling fifth of the items is the head, and the rest the long tail.
_HEAD_SHARE = 0.2


def recall(hits: Mask, wanted: Ints) -> Floats:
    """`hits` has a row a user and a column a rank. `wanted` counts each user's held-out items."""
    return hits.sum(axis=1) / wanted


def ndcg(hits: Mask, wanted: Ints) -> Floats:
    """A hit at rank r gains 1 / log2(r + 1). The sum is divided by that of a perfect list."""
    gains = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    return hits @ gains / np.cumsum(gains)[np.minimum(wanted, len(gains)) - 1]


def tail_coverage(listed: Ints, popularity: Ints) -> float:
    """The share of the long tail that is on at least one list."""
    tail = np.argsort(-popularity, kind="stable")[int(np.ceil(_HEAD_SHARE * len(popularity))) :]
    return float(np.isin(tail, listed).mean()) if len(tail) else 0.0
