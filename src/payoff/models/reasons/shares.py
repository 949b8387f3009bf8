"""What every way of sharing out a raw score takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints

_CELLS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Setting:
    # The user's column behind each feature, by number.
    column_of: Ints
    columns: int
    # The features of rows that stand for the training rows.
    usual: Floats

    def by_column(self, by_feature: Floats) -> Floats:
        """From [row, feature] to [column, row]."""
        totals = np.zeros((self.columns, len(by_feature)))
        for column, values in zip(self.column_of, np.ascontiguousarray(by_feature.T), strict=True):
            totals[column] += values
        return totals


@dataclass(frozen=True)
class Sharing:
    """A predictor's raw score is `start` plus what `add` gives to all the columns.

    `add(features, weight, into)` adds `weight` times the shares to `into[output, column, row]`.
    """

    start: Floats
    add: Callable[[Floats, float, Floats], None]

    def shares(self, features: Floats, columns: int) -> Floats:
        into = np.zeros((len(self.start), columns, len(features)))
        self.add(features, 1.0, into)
        return into

    def centred(self, setting: Setting) -> "Sharing":
        """The same, starting from the mean score of the usual rows, among which each column's share averages 0."""
        means = self.shares(setting.usual, setting.columns).mean(axis=2, keepdims=True)

        def add(features: Floats, weight: float, into: Floats) -> None:
            self.add(features, weight, into)
            into -= weight * means

        return Sharing(self.start + means.sum(axis=(1, 2)), add)


def in_pieces(start: Floats, share: Callable[[Floats], Floats], cells_per_row: int) -> Sharing:
    """From a function that gives [output, column, row], and needs this many cells of memory for each row."""
    step = max(_CELLS_AT_ONCE // max(cells_per_row, 1), 16)

    def add(features: Floats, weight: float, into: Floats) -> None:
        for first in range(0, len(features), step):
            into[:, :, first : first + step] += weight * share(features[first : first + step])

    return Sharing(np.ravel(start), add)


def secant(rise: Floats, run: Floats, otherwise: Floats | float) -> Floats:
    """The slope between two points, which carries shares through a curve so that they still add up."""
    slopes = np.array(np.broadcast_to(otherwise, rise.shape), float)
    return np.divide(rise, run, out=slopes, where=np.abs(run) > 1e-10)
