"""Exact Shapley values for symmetric trees, worked out once for every leaf."""

from math import factorial

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.models.reasons.shares import Setting, Sharing
from payoff.models.trees import SymmetricTrees

_CELLS_AT_ONCE = 2**20


def share_symmetric(trees: SymmetricTrees, setting: Setting) -> Sharing:
    asked = setting.column_of[trees.split_features[trees.questions]]
    covers = trees.covers.astype(float) + 1e-30
    covers /= covers.sum(axis=1, keepdims=True)
    step = max(_CELLS_AT_ONCE // covers.shape[1] ** 2, 1)
    tables = [
        _shapley_weights(asked[some]) @ _expected_leaves(trees.leaves[some], covers[some])
        for some in (slice(first, first + step) for first in range(0, len(asked), step))
    ]
    # For each tree: the columns that it asks about, each with its share at every leaf.
    plans = [
        [(column, table[columns.index(column)]) for column in dict.fromkeys(columns)]
        for columns, table in zip(asked.tolist(), np.concatenate(tables), strict=True)
    ]

    def add(features: Floats, weight: float, into: Floats) -> None:
        totals, taken = np.zeros(into.shape[1:]), np.empty(len(features))
        by_column = list(totals)
        for plan, leaves in zip(plans, trees.reached(features), strict=True):
            reached = leaves.astype(np.intp)
            for column, shares in plan:
                by_column[column] += shares.take(reached, out=taken, mode="clip")
        into[0] += weight * totals

    return Sharing(np.array([trees.intercept + (covers * trees.leaves).sum()]), add)


def _expected_leaves(leaves: Floats, covers: Floats) -> Floats:
    """[tree, kept, leaf]: the mean value when the depths in `kept` answer as that leaf, the rest as training rows."""
    every = np.arange(leaves.shape[1])
    expected = np.empty((len(leaves), len(every), len(every)))
    for kept in every:
        own, others = every[every & ~kept == 0], every[every & kept == 0]
        mixed = own[:, None] | others
        means = np.einsum("tko,to->tk", leaves[:, mixed], covers[:, mixed].sum(axis=1))
        expected[:, kept] = means[:, np.searchsorted(own, every & kept)]
    return expected


def _shapley_weights(asked: Ints) -> Floats:
    """[tree, depth, kept]. The players are columns, so depths that ask about one column are kept together."""
    depth = asked.shape[1]
    first = (asked[:, :, None] == asked[:, None, :]).argmax(axis=2)
    leads = first == np.arange(depth)
    is_kept = (np.arange(2**depth) >> np.arange(depth)[:, None]) & 1
    is_whole = (is_kept[first] == is_kept).all(axis=1)
    players, joined = leads.sum(axis=1)[:, None, None], (leads @ is_kept)[:, None, :] - is_kept
    factorials = np.array([factorial(count) for count in range(depth + 1)], float)
    weights = factorials[joined.clip(0)] * factorials[(players - joined - 1).clip(0)] / factorials[players]
    return weights * (2 * is_kept - 1) * is_whole[:, None, :]
