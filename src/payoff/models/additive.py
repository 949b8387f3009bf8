"""A linear model over a piecewise-linear basis: a broken line for each feature, summed."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
import numpy as np

from payoff.arrays import Floats, Mask
from payoff.models.batches import FEW_ROWS, sum_in_order


class Additive(msgspec.Struct, frozen=True, tag="additive"):
    """Feature `features[i]` adds the line through (`knots[i]`, `heights[i]`), which is flat past its ends."""

    features: np.ndarray
    knots: np.ndarray
    heights: np.ndarray
    intercept: float

    def predict(self, features: Floats) -> Floats:
        if len(features) <= FEW_ROWS and len(self.features):
            return sum_in_order(self.intercept, self._lines_at_once(features))
        total = np.full(len(features), self.intercept, float)
        for line in self.lines(features):
            total += line
        return total

    def lines(self, features: Floats) -> Iterator[Floats]:
        """What each of `self.features` adds to every row."""
        for feature, knots, heights in zip(self.features, self.knots, self.heights, strict=True):
            values = features[:, feature]
            if knots[1] == knots[-1]:
                yield _straight(values, knots, heights)
            else:
                yield np.interp(values, knots, heights)

    def only(self, kept: Mask, intercept: float) -> "Additive":
        return Additive(self.features[kept], self.knots[kept], self.heights[kept], intercept)

    def _lines_at_once(self, features: Floats) -> Floats:
        values = features[:, self.features]
        lines = _straight(values, self.knots.T, self.heights.T).T.astype(float)
        for bent in np.flatnonzero(self.knots[:, 1] != self.knots[:, -1]).tolist():
            lines[bent] = np.interp(values[:, bent], self.knots[bent], self.heights[bent])
        return lines


def from_lines(lines: Mapping[int, tuple[Floats, Floats]], intercept: float) -> Additive:
    """From each feature's knots and heights. A shorter line repeats its last point."""
    points = np.zeros((2, len(lines), max((len(own) for own, _ in lines.values()), default=2)))
    for row, (knots, heights) in enumerate(lines.values()):
        points[:, row] = [knots[-1]], [heights[-1]]
        points[:, row, : len(knots)] = knots, heights
    return Additive(np.array(list(lines), np.int32), points[0], points[1], intercept)


def sum_of_lines(models: Sequence[Additive], weights: Sequence[float]) -> Additive:
    """A weighted sum of broken lines is one broken line through all their knots, which is quicker to score."""
    by_feature: dict[int, list[tuple[Floats, Floats]]] = {}
    for model, weight in zip(models, weights, strict=True):
        for feature, knots, heights in zip(model.features.tolist(), model.knots, weight * model.heights, strict=True):
            by_feature.setdefault(feature, []).append((knots, heights))
    merged = {}
    for feature, lines in sorted(by_feature.items()):
        knots = np.unique(np.concatenate([own for own, _ in lines]))
        merged[feature] = knots, np.add.reduce([np.interp(knots, *line) for line in lines])
    return from_lines(merged, float(np.dot([model.intercept for model in models], weights)))


def _straight(values: Floats, knots: Floats, heights: Floats) -> Floats:
    slope = (heights[-1] - heights[0]) / (knots[-1] - knots[0])
    return heights[0] + slope * (values.clip(knots[0], knots[-1]) - knots[0])
