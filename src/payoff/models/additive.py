"""A linear model over a piecewise-linear basis: a broken line for each feature, summed."""

from collections.abc import Iterator

import msgspec
import numpy as np

from payoff.arrays import Floats


class Additive(msgspec.Struct, frozen=True, tag="additive"):
    """Feature `features[i]` adds the line through (`knots[i]`, `heights[i]`), which is flat past its ends."""

    features: np.ndarray
    knots: np.ndarray
    heights: np.ndarray
    intercept: float

    def predict(self, features: Floats) -> Floats:
        total = np.full(len(features), self.intercept, float)
        for line in self.lines(features):
            total += line
        return total

    def lines(self, features: Floats) -> Iterator[Floats]:
        """What each of `self.features` adds to every row."""
        for feature, knots, heights in zip(self.features, self.knots, self.heights, strict=True):
            values = features[:, feature]
            if knots[1] == knots[-1]:
                slope = (heights[-1] - heights[0]) / (knots[-1] - knots[0])
                yield heights[0] + slope * (values.clip(knots[0], knots[-1]) - knots[0])
            else:
                yield np.interp(values, knots, heights)
