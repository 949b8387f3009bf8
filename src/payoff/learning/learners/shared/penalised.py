"""Linear models with an L1 or L2 penalty, for any smooth loss, each starting from the last."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from payoff.arrays import Floats
from payoff.learning.learners.shared.scales import RowLimit, Standardised
from payoff.learning.lessons import Examples
from payoff.models.linear import Linear

LIMIT = RowLimit(200_000)
TOLERANCE = 1e-7


class Loss(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...

    def losses(self, truth: Floats, raw: Floats) -> Floats: ...

    def slope_and_curvature(self, truth: Floats, raw: Floats) -> tuple[Floats, Floats]: ...


def penalised_models(
    standard: Standardised, loss: Loss, penalties: Sequence[float], *, l1: bool = False, tolerance: float = TOLERANCE
) -> Iterator[Linear]:
    for weights, intercept in solutions(standard.examples, loss, penalties, l1=l1, tolerance=tolerance):
        yield standard.restored(weights, intercept)


def solutions(
    train: Examples, loss: Loss, penalties: Sequence[float], *, l1: bool = False, tolerance: float = TOLERANCE
) -> Iterator[tuple[Floats, Floats]]:
    """Weights and an intercept that minimise the total loss plus penalty * sum(w**2) / 2, or penalty * sum(|w|)."""
    from scipy.optimize import Bounds, minimize

    width, total = train.features.shape[1], train.weights.sum()
    # In these units every weight moves the loss about equally, and the search takes far fewer steps.
    squares = np.einsum("i,ij,ij->j", train.weights, train.features, train.features)
    # For L1 a weight is the difference of two that are not negative, which makes the penalty smooth.
    signs = np.array([1.0, -1.0] if l1 else [1.0])
    point = np.zeros((1 + len(signs) * width, int(np.prod(loss.shape))))
    lowest = np.full(point.shape, 0.0 if l1 else -np.inf)
    lowest[0] = -np.inf

    def split(point: Floats) -> tuple[Floats, Floats]:
        weights = np.tensordot(signs, point[1:].reshape(len(signs), width, -1), 1)
        return weights.reshape(width, *loss.shape), point[0].reshape(loss.shape)

    def objective(flat: Floats, penalty: float, units: Floats) -> tuple[float, Floats]:
        point = flat.reshape(lowest.shape) / units
        weights, intercept = split(point)
        # Class by class in memory, where sums across the classes are several times quicker.
        raw = (weights.T @ train.features.T).T + intercept
        slope = loss.slope_and_curvature(train.truth, raw)[0].reshape(len(raw), -1) * train.weights[:, None]
        pull = train.features.T @ slope
        gradient = np.vstack([slope.sum(axis=0), *(sign * pull for sign in signs)])
        gradient[1:] += penalty * (1 if l1 else point[1:])
        cost = penalty * (point[1:].sum() if l1 else np.sum(weights**2) / 2)
        return train.weights @ loss.losses(train.truth, raw) + cost, (gradient / units).ravel()

    for penalty in penalties:
        units = np.sqrt(np.append(total, np.tile(squares + (1 if l1 else 4 * penalty), len(signs))))[:, None]
        found = minimize(
            objective,
            (point * units).ravel(),
            (penalty, units),
            "L-BFGS-B",
            jac=True,
            bounds=Bounds(lowest.ravel(), np.inf) if l1 else None,
            options={"ftol": tolerance, "gtol": 0, "maxiter": 300},
        )
        point = found.x.reshape(point.shape) / units
        yield split(point)
