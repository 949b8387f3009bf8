"""Predictors that hold rows of the history, and compare a new row with them."""

from collections.abc import Callable

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints
from payoff.models.batches import in_batches, product

# On this grid a squared distance is exact in float64, so near ties fall the same way in any batch.
_GRID, _FARTHEST = 2.0**14, 64


class Scaling(msgspec.Struct, frozen=True):
    centres: np.ndarray
    scales: np.ndarray

    def __post_init__(self) -> None:
        if self.centres.shape != self.scales.shape or (self.scales <= 0).any():
            raise ValueError("a feature has no scale")

    def scaled(self, features: Floats) -> Floats:
        return (features - self.centres) / self.scales

    def placed(self, features: Floats) -> Floats:
        """Where rows lie in the space in which distances are measured."""
        return np.rint(self.scaled(features).clip(-_FARTHEST, _FARTHEST) * _GRID) / _GRID


def distances_to(rows: Floats) -> Callable[[Floats], Floats]:
    """A function from points to their squared distance from each of these rows."""
    rows = rows.astype(float)
    extended = np.column_stack([-2 * rows, (rows**2).sum(axis=1), np.ones(len(rows))]).T
    return lambda points: np.column_stack([points, np.ones(len(points)), (points**2).sum(axis=1)]) @ extended


class Neighbours(msgspec.Struct, frozen=True, tag="neighbours"):
    """The mean of `values` over the `count` nearest rows. A vote is a row's weight over 1 + its squared distance."""

    scaling: Scaling
    # As `scaling` places them.
    rows: np.ndarray
    # A row's number, its 0 or 1, or a 0 or 1 for each of many classes.
    values: np.ndarray
    weights: np.ndarray
    count: int
    equal_votes: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.count <= len(self.rows) == len(self.values) == len(self.weights) or self.weights.min() <= 0:
            raise ValueError("the neighbours and their votes do not match")

    def predict(self, features: Floats) -> Floats:
        return in_batches(lambda batch: self.vote(*self.nearest(batch)), features, self.values[0].size * self.count)

    def nearest(self, features: Floats) -> tuple[Ints, Floats]:
        """Each row's neighbours, nearest first, and their squared distances. Of equals, the earlier is nearer."""
        measure, groups = distances_to(self.rows), min(max(8 * self.count, 256), len(self.rows))
        size = len(self.rows) // groups

        def search(batch: Floats) -> Floats:
            distances = measure(self.scaling.placed(batch))
            # The nearest of each group are different rows, so no neighbour is farther than the `count`th of those.
            leaders = distances[:, : size * groups].reshape(len(batch), size, groups).min(axis=1)
            farthest = np.partition(leaders, self.count - 1, axis=1)[:, self.count - 1, None]
            asker, places = np.divmod(np.flatnonzero(distances <= farthest), len(self.rows))
            near = distances[asker, places]
            firsts = np.searchsorted(asker, np.arange(len(batch)))[:, None] + np.arange(self.count)
            chosen = np.lexsort((near, asker))[firsts]
            return np.stack([places[chosen], near[chosen]], axis=1)

        found = in_batches(search, features, len(self.rows))
        return found[:, 0].astype(np.intp), found[:, 1]

    def vote(self, places: Ints, distances: Floats) -> Floats:
        votes = self.weights[places] / (1 if self.equal_votes else 1 + distances)
        total, cast = np.zeros((*self.values.shape[1:], len(places))), np.zeros(len(places))
        for neighbour, vote in zip(places.T, votes.T, strict=True):
            total += self.values[neighbour].T * vote
            cast += vote
        return np.ascontiguousarray((total / cast).T)


class Kernel(msgspec.Struct, frozen=True, tag="kernel"):
    """`intercept`, plus each stored row's weight times exp(-`gamma` * its squared distance)."""

    scaling: Scaling
    rows: np.ndarray
    gamma: float
    # With many classes, a column for each.
    weights: np.ndarray
    intercept: float | tuple[float, ...]

    def __post_init__(self) -> None:
        if self.gamma <= 0:
            raise ValueError("a kernel has no width")

    def predict(self, features: Floats) -> Floats:
        measure = distances_to(self.rows)

        def score(batch: Floats) -> Floats:
            return product(np.exp(-self.gamma * measure(self.scaling.placed(batch))), self.weights)

        return in_batches(score, features, len(self.rows)) + self.intercept
