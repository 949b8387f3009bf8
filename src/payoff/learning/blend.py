"""Weigh the racers' held-out predictions. The intercept and the weights' sum also calibrate."""

import numpy as np

from payoff.arrays import Floats
from payoff.learning.newton import Newton
from payoff.learning.tasks import Regression, Task

# As if a few dozen rows had said "take the plain average": it steadies small tables and fades on large ones.
_PULL = 10.0


def fit_blend(raw: Floats, truth: Floats, weights: Floats, task: Task) -> tuple[Floats, float]:
    """Non-negative weights for the columns of `raw`, and an intercept."""
    racers = raw.shape[1]
    mix = np.full(racers, 1 / racers)
    if not weights.sum():
        return mix, 0.0
    middle = float(np.average(raw.mean(axis=1), weights=weights))
    scale = np.average((truth - middle) ** 2, weights=weights) if isinstance(task, Regression) else 1.0
    active = np.ones(racers, bool)
    while True:
        design = np.column_stack([np.ones(len(raw)), raw[:, active] - middle])
        centre = np.append(middle, np.full(active.sum(), 1 / racers))
        penalty = np.append(1e-3, np.full(active.sum(), _PULL * scale))
        solution = Newton(design, truth, weights, task, tolerance=1e-8).solve(centre, penalty, centre)
        mix = np.zeros(racers)
        mix[active] = solution[1:]
        if mix.min() >= 0:
            return mix, float(solution[0] - middle * mix.sum())
        active[mix.argmin()] = False
