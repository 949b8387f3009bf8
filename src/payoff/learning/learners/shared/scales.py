"""Features and numeric targets on a common scale, and the way back to their own units."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.learning.lessons import Examples, Lesson
from payoff.learning.tasks import Regression
from payoff.models.linear import Linear, linear
from payoff.models.stored_rows import Scaling

_MOST_CELLS, _MOST_COMPARED_CELLS = 20_000_000, 2 * 10**11
# Finding a pair's place among the nearest costs about as much as comparing this many features.
_CELLS_TO_RANK = 100


@dataclass(frozen=True)
class RowLimit:
    """The most rows that a learner bears. Of more, it takes a sample."""

    rows: int
    # Whether every row of the table is compared with every row of the sample.
    compares_rows: bool = False

    def of(self, size: int, width: int) -> int:
        compared = max(_MOST_COMPARED_CELLS // (size * (width + _CELLS_TO_RANK)), 1000)
        return min(self.rows, _MOST_CELLS // max(width, 1), compared if self.compares_rows else self.rows)


def are_switches(features: Floats) -> Mask:
    return ((features == 0) | (features == 1)).all(axis=0)


def fit_scaling(features: Floats) -> Scaling:
    """Numbers are standardised. A 0/1 feature is scaled as if balanced, or a rare level would count for most."""
    spreads = features.std(axis=0, dtype=float)
    flat_or_binary = are_switches(features) | (np.ptp(features, axis=0) == 0)
    return Scaling(features.mean(axis=0, dtype=float), np.where(flat_or_binary, 0.5, spreads))


def sample(lesson: Lesson, limit: RowLimit) -> Examples:
    """The training rows, or as many as a learner can bear, with every class still among them."""
    train = lesson.train.at_most(limit.of(lesson.size, lesson.train.features.shape[1]), lesson.seed)
    return train if isinstance(lesson.task, Regression) else train.with_every_class(*lesson.task.shape or (2,))


@dataclass(frozen=True)
class Standardised:
    examples: Examples
    scaling: Scaling
    # Of a numeric target. For classes they are 0 and 1.
    centre: float
    unit: float

    def from_features(self, weights: Floats, intercept: Floats | float) -> Linear:
        """The same sum, of features in their own units."""
        weights = (weights.T / self.scaling.scales).T
        return linear(weights, intercept - self.scaling.centres @ weights)

    def to_target(self, layer: Linear) -> Linear:
        return linear(layer.weights * self.unit, np.array(layer.intercept) * self.unit + self.centre)

    def restored(self, weights: Floats, intercept: Floats | float) -> Linear:
        return self.to_target(self.from_features(weights, intercept))


def standardise(lesson: Lesson, limit: RowLimit, *, for_distances: bool = False) -> Standardised:
    train = sample(lesson, limit)
    scaling, centre, unit = fit_scaling(train.features), 0.0, 1.0
    if isinstance(lesson.task, Regression):
        centre, unit = float(train.truth.mean()), float(train.truth.std()) or 1
    features = scaling.placed(train.features) if for_distances else scaling.scaled(train.features)
    return Standardised(Examples(features, (train.truth - centre) / unit, train.weights), scaling, centre, unit)
