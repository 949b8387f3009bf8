"""Trees grown by scikit-learn, kept as plain arrays."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.learning.learners.shared.scales import RowLimit, sample
from payoff.learning.lessons import Lesson
from payoff.learning.tasks import Regression, Task
from payoff.models.branching import Trees

LIMIT = RowLimit(200_000)


def as_trees(estimators: Sequence[Any], task: Task) -> Trees:
    """A node's value is its mean, its share of positives, or its share of each class."""
    grown = [estimator.tree_ for estimator in estimators]
    sizes = [tree.node_count for tree in grown]
    roots = np.cumsum([0, *sizes[:-1]])

    def joined(array: str) -> Floats:
        return np.concatenate([getattr(tree, array) for tree in grown])

    children, values = np.column_stack([joined("children_left"), joined("children_right")]), joined("value")[:, 0]
    children = np.where(children < 0, np.arange(len(children))[:, None], children + np.repeat(roots, sizes)[:, None])
    return Trees(
        roots.astype(np.int32),
        joined("feature").clip(0).astype(np.int32),
        joined("threshold"),
        children.astype(np.int32),
        values.astype(np.float32) if task.shape else values[:, -1].copy(),
        joined("weighted_n_node_samples").astype(np.float32),
    )


def grow_tree(lesson: Lesson, most_leaves: int, smallest_leaf: int) -> Any:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    train = sample(lesson, LIMIT)
    chosen = {"max_leaf_nodes": most_leaves, "min_samples_leaf": smallest_leaf, "random_state": lesson.seed}
    is_number = isinstance(lesson.task, Regression)
    tree = DecisionTreeRegressor(**chosen) if is_number else DecisionTreeClassifier(criterion="entropy", **chosen)
    return tree.fit(train.features, train.truth, train.weights)


def laplace_corrected(tree: Trees, task: Task) -> Trees:
    """For classes, each node as a raw score, counting one more row of every class than it has."""
    if isinstance(task, Regression):
        return tree
    covers = tree.covers.astype(float)
    if task.shape:
        values = np.log((tree.values * covers[:, None] + 1) / (covers[:, None] + task.shape[0]))
    else:
        values = np.log((tree.values * covers + 1) / ((1 - tree.values) * covers + 1))
    return msgspec.structs.replace(tree, values=values)
