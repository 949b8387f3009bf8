"""Penalised linear and logistic regression by Newton's method, for the linear learner and the blend."""

import numpy as np

from payoff.arrays import Floats
from payoff.learning.tasks import Task

_MOST_STEPS = 30


class Newton:
    """Minimises the weighted loss plus `penalty * (coefficients - centre) ** 2 / 2`.

    The curvature is the costly part, so it is kept between steps and between penalties while it still serves.
    """

    def __init__(self, design: Floats, truth: Floats, weights: Floats, task: Task, tolerance: float) -> None:
        self.design, self.task = design, task
        self.truth, self.weights = truth.astype(design.dtype), weights.astype(design.dtype)
        self.tolerance = tolerance
        self.curvature: Floats | None = None

    def solve(self, start: Floats, penalty: Floats, centre: Floats | float = 0, offset: Floats | float = 0) -> Floats:
        """`offset` is a fixed part of each row's raw score."""

        def objective(coefficients: Floats, raw: Floats) -> float:
            loss = np.sum(self.weights * self.task.losses(self.truth, raw), dtype=np.float64)
            return float(loss + penalty @ (coefficients - centre) ** 2 / 2)

        coefficients, raw = start, self.design @ start.astype(self.design.dtype) + offset
        current, last_gain = objective(coefficients, raw), np.inf
        for _ in range(_MOST_STEPS):
            slope, curvature = self.task.slope_and_curvature(self.truth, raw)
            if self.curvature is None:
                scaled = self.design * np.sqrt(self.weights * curvature)[:, None]
                self.curvature = (scaled.T @ scaled).astype(np.float64)
            gradient = (self.weights * slope) @ self.design + penalty * (coefficients - centre)
            step = -np.linalg.solve(
                self.curvature + np.diag(penalty + 1e-6 * self.curvature.diagonal() + 1e-12), gradient
            )
            change = self.design @ step.astype(self.design.dtype)
            length = 1.0
            while (
                reached := objective(coefficients + length * step, raw + length * change)
            ) > current and length > 1e-3:
                length /= 2
            gain = current - reached
            if gain > 0:
                coefficients, raw, current = coefficients + length * step, raw + length * change, reached
            if gain <= self.tolerance * current:
                break
            if length < 1 or gain > min(0.3 * last_gain, 0.02 * current):
                self.curvature = None
            last_gain = gain
        return coefficients
