"""Weigh the racers' held-out predictions. The intercept and the weights' sum also calibrate."""

from collections.abc import Sequence

import numpy as np

from payoff.arrays import Floats
from payoff.learning.newton import Newton
from payoff.learning.tasks import Multinomial, Regression, Task

# As if a few dozen rows had said "keep to the priors": it steadies small tables and fades on large ones.
_PULL = 10.0
_MOST_CELLS = 2_000_000


def fit_blend(
    raw: Floats, truth: Floats, weights: Floats, task: Task, priors: Sequence[float] = ()
) -> tuple[Floats, Floats | float]:
    """Non-negative weights for the racers, which are the last axis of `raw`, and an intercept."""
    racers = raw.shape[-1]
    start = np.divide(priors, sum(priors)) if priors else np.full(racers, 1 / racers)
    if not weights.sum():
        return start, np.zeros(task.shape)
    if isinstance(task, Multinomial):
        return _blend_classes(raw, truth, weights, task, start)
    middle = float(np.average(raw @ start, weights=weights))
    scale = np.average((truth - middle) ** 2, weights=weights) if isinstance(task, Regression) else 1.0
    active = np.ones(racers, bool)
    while True:
        design = np.column_stack([np.ones(len(raw)), raw[:, active] - middle])
        centre = np.append(middle, start[active])
        penalty = np.append(1e-3, np.full(active.sum(), _PULL * scale))
        solution = Newton(design, truth, weights, task, tolerance=1e-8).solve(centre, penalty, centre)
        mix = np.zeros(racers)
        mix[active] = solution[1:]
        if mix.min() >= 0:
            return mix, float(solution[0] - middle * mix.sum())
        active[mix.argmin()] = False


def _blend_classes(
    raw: Floats, truth: Floats, weights: Floats, task: Multinomial, start: Floats
) -> tuple[Floats, Floats]:
    from scipy.optimize import minimize

    rows = slice(None, None, raw.size // _MOST_CELLS + 1)
    raw, truth, weights, racers = raw[rows], truth[rows], weights[rows], raw.shape[-1]
    middle = np.average(raw, axis=0, weights=weights)
    raw = raw - middle
    centre = np.append(start, middle @ start)
    penalty = np.append(np.full(racers, _PULL), np.full(task.classes, 0.1))

    def objective(point: Floats) -> tuple[float, Floats]:
        mixed = raw @ point[:racers] + point[racers:]
        slope = weights[:, None] * task.slope_and_curvature(truth, mixed)[0]
        gradient = np.append(np.tensordot(slope, raw), slope.sum(axis=0)) + penalty * (point - centre)
        return weights @ task.losses(truth, mixed) + penalty @ (point - centre) ** 2 / 2, gradient

    bounds = [(0, None)] * racers + [(None, None)] * task.classes
    point = minimize(objective, centre, jac=True, bounds=bounds, options={"ftol": 1e-7}).x
    return point[:racers], point[racers:] - middle @ point[:racers]
