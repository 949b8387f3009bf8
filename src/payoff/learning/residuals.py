"""What a yes-or-no outcome leaves unexplained, and how much of it a grouping of the rows would explain."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.learning.lessons import Examples
from payoff.learning.tasks import Binary

# In units of curvature: a cell's rate is halved at about 50 rows.
PRIOR = 8.0


@dataclass(frozen=True)
class Residuals:
    """The loss's slope and curvature at each row."""

    slope: Floats
    curvature: Floats

    def at(self, rows: slice) -> "Residuals":
        return Residuals(self.slope[rows].copy(), self.curvature[rows].copy())

    def gain(self, cells: Ints) -> float:
        """The fall in loss from giving each cell its own rate, less what chance would give."""
        pull, mass = np.bincount(cells, self.slope), np.bincount(cells, self.curvature)
        return float(np.sum((pull**2 - mass) / (mass + PRIOR)))


def unexplained(rows: Examples, cells: list[Ints]) -> Residuals:
    """Once each column alone, cut into these cells, has had its say."""
    task = Binary()
    raw = np.full(len(rows), task.best_constant(rows.truth, rows.weights))

    def left() -> Residuals:
        slope, curvature = task.slope_and_curvature(rows.truth, raw)
        return Residuals(slope * rows.weights, curvature * rows.weights)

    for own in 2 * cells:
        now = left()
        raw -= (np.bincount(own, now.slope) / (np.bincount(own, now.curvature) + PRIOR)).clip(-1.5, 1.5)[own]
    return left()
