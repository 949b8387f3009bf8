"""One tree: entropy splits, Laplace-corrected leaves, and cost-complexity pruning."""

from typing import Any

import numpy as np

from payoff.arrays import Mask
from payoff.learning.learners.shared.growing import as_trees, grow_tree, laplace_corrected
from payoff.learning.learners.shared.paths import walk
from payoff.learning.lessons import Learner, Lesson, Path

_LEAVES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024)


def fit(lesson: Lesson) -> Path:
    grown = grow_tree(lesson, _LEAVES[-1], lesson.settings.get("smallest_leaf", 5))
    whole = laplace_corrected(as_trees([grown], lesson.task), lesson.task)
    return walk(lesson, _LEAVES, map(whole.pruned, _splits_worth_keeping(grown.tree_)), patience=len(_LEAVES))


def _splits_worth_keeping(tree: Any) -> list[Mask]:
    """For each size, the splits that pay at the lowest price of a leaf which leaves no more leaves than that."""
    impurity = tree.impurity * tree.weighted_n_node_samples
    prices = impurity[0] * np.geomspace(1e-7, 1, 400)
    costs = impurity[:, None] + prices
    leaves, splits = np.ones(costs.shape, int), np.zeros(costs.shape, bool)
    lefts, rights = tree.children_left, tree.children_right
    for node in np.flatnonzero(lefts >= 0)[::-1]:
        below = costs[lefts[node]] + costs[rights[node]]
        splits[node] = below < costs[node]
        costs[node] = np.minimum(below, costs[node])
        leaves[node] = np.where(splits[node], leaves[lefts[node]] + leaves[rights[node]], 1)
    return [splits[:, np.argmax(leaves[0] <= most)] for most in _LEAVES]


LEARNER = Learner("tree", fit, usual_step=4, knob="leaves", grid={"smallest_leaf": (2, 5, 20)})
