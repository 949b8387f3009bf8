"""A sum of symmetric trees, scored with NumPy alone."""

from collections.abc import Iterator

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.models.batches import FEW_ROWS, ROWS_AT_ONCE, sum_in_order

# Enough cells at a time to keep NumPy busy, and few enough to stay in the processor's cache.
_CELLS_AT_ONCE = 2**17
_MANY_ROWS = 2**10


class SymmetricTrees(msgspec.Struct, frozen=True, tag="symmetric_trees"):
    """Every node at one depth of a tree asks the same question, so the answers are the bits of a leaf's number.

    Question q is `features[:, split_features[q]] > split_borders[q]`, in float32. Tree t asks
    `questions[t, d]` at depth d, which gives bit d, and adds `leaves[t, leaf]`.
    """

    split_features: np.ndarray
    split_borders: np.ndarray
    questions: np.ndarray
    leaves: np.ndarray
    # The weight of the training rows in each leaf, from which a row's reasons are worked out.
    covers: np.ndarray
    intercept: float

    def predict(self, features: Floats) -> Floats:
        if 0 < len(features) <= FEW_ROWS and len(self.leaves):
            leaves = np.concatenate(list(self._reached_by_groups(features)))
            return sum_in_order(self.intercept, self.leaves[np.arange(len(leaves))[:, None], leaves])
        total = np.full(len(features), self.intercept, float)
        for start in range(0, len(features), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            some = total[rows]
            # Tree by tree, so that a row's sum is the same to the last bit in any batch.
            for values, reached in zip(self.leaves, self.reached(features[rows]), strict=True):
                some += values.take(reached, mode="clip")
        return total

    def reached(self, features: Floats) -> Iterator[Ints]:
        """For each tree, the leaf of every row."""
        for group in self._reached_by_groups(features):
            yield from group

    def _reached_by_groups(self, features: Floats) -> Iterator[Ints]:
        answers = self._answers(features).view(np.uint8)
        step = max(_CELLS_AT_ONCE // len(features), 1)
        for first in range(0, len(self.questions), step):
            questions = self.questions[first : first + step]
            leaf = np.zeros((len(questions), len(features)), np.uint8)
            for asked in questions.T[::-1]:
                leaf += leaf
                leaf += answers[asked]
            yield leaf

    def _answers(self, features: Floats) -> Mask:
        if len(features) < _MANY_ROWS:
            return features.T[self.split_features] > self.split_borders[:, None]
        # One question at a time spares a copy of its feature for each.
        answers = np.empty((len(self.split_features), len(features)), bool)
        for answer, feature, border in zip(answers, self.split_features, self.split_borders, strict=True):
            np.greater(features[:, feature], border, out=answer)
        return answers
