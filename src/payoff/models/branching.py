"""Trees of any shape, as one table of nodes, scored with NumPy alone."""

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.models.batches import FEW_ROWS, in_batches, sum_in_order

# Between these, rows that have reached a leaf are set aside.
_STEPS_AT_ONCE = 4


class Trees(msgspec.Struct, frozen=True, tag="trees"):
    """The mean, over the trees that start at `roots`, of the value of the leaf that a row reaches.

    Node n sends a row to `children[n, 1]` if `features[:, split_features[n]] > thresholds[n]`, else to
    `children[n, 0]`. Children come after their parent, and a leaf is both of its own children.
    """

    roots: np.ndarray
    split_features: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    # For every node, what it would predict as a leaf (a column for each of many classes), and its training weight.
    values: np.ndarray
    covers: np.ndarray

    def __post_init__(self) -> None:
        nodes = np.arange(len(self.values))
        shapes = {self.split_features.shape, self.thresholds.shape, self.covers.shape}
        if shapes != {nodes.shape} or self.children.shape != (len(nodes), 2) or not len(self.roots):
            raise ValueError("a tree's arrays differ in length")
        splits = ~self.leaves()
        reached = np.sort(np.append(self.roots, self.children[splits]))
        if (self.children[splits] <= nodes[splits, None]).any() or not np.array_equal(reached, nodes):
            raise ValueError("a tree's branches loop, join or lead nowhere")
        if self.split_features.min() < 0:
            raise ValueError("a tree splits on no feature")

    def leaves(self) -> Mask:
        return (self.children == np.arange(len(self.children))[:, None]).all(axis=1)

    def predict(self, features: Floats) -> Floats:
        if self.split_features.max() >= features.shape[1]:
            raise ValueError("a tree splits on a feature that the model lacks")
        return in_batches(lambda batch: self.mean_at(self.reached(batch)), features, 8 * len(self.roots))

    def reached(self, features: Floats) -> Ints:
        """The leaf of each tree (first axis) for each row."""
        count, width = features.shape
        cells, children = np.ascontiguousarray(features).ravel(), self.children.ravel()
        reached = np.repeat(self.roots.astype(np.intp), count)
        nodes, moving, starts = reached, np.arange(len(reached)), np.tile(np.arange(count) * width, len(self.roots))
        while len(moving):
            for _ in range(_STEPS_AT_ONCE):
                above = cells.take(starts + self.split_features.take(nodes)) > self.thresholds.take(nodes)
                nodes = children.take(2 * nodes + above).astype(np.intp)
            reached[moving] = nodes
            going = np.flatnonzero(children.take(2 * nodes) != nodes)
            nodes, moving, starts = nodes.take(going), moving.take(going), starts.take(going)
        return reached.reshape(len(self.roots), count)

    def mean_at(self, nodes: Ints) -> Floats:
        if nodes.shape[1] <= FEW_ROWS:
            return sum_in_order(0, self.values[nodes]) / len(nodes)
        total = np.zeros((nodes.shape[1], *self.values.shape[1:]))
        # Tree by tree, so that a row's sum is the same to the last bit in any batch.
        for reached in nodes:
            total += self.values.take(reached, axis=0)
        return total / len(nodes)

    def pruned(self, may_split: Mask) -> "Trees":
        """The same trees, ending wherever a node may not split."""
        splits, kept, level = may_split & ~self.leaves(), np.zeros(len(self.values), bool), self.roots
        while len(level):
            kept[level] = True
            level = self.children[level[splits[level]]].ravel()
        places = (np.cumsum(kept) - 1).astype(np.int32)
        children = np.where(splits[kept, None], places[self.children[kept]], places[kept, None])
        asked = (self.split_features * splits)[kept], (self.thresholds * splits)[kept]
        return Trees(places[self.roots], *asked, children, self.values[kept], self.covers[kept])
