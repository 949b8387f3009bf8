"""Ridge regression on a sparse matrix, for several penalties at the price of one."""

import math
import time
from typing import TYPE_CHECKING

import numpy as np

from payoff.arrays import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEWEST_STEPS, _MOST_STEPS = 4, 60
_TINY = 1e-30


def ridge_path(
    matrix: "csr_array",
    targets: Floats,
    weights: Floats,
    scales: Floats,
    penalties: Floats,
    tolerance: float = 3e-3,
    deadline: float = math.inf,
) -> Floats:
    """Coefficients as [penalty, term, target], with an intercept that is free. `penalties` rise.

    Each target sees the terms multiplied by its own column of `scales`, so a term with a large scale is held back
    less. Conjugate gradients solve for the least penalty, and the others follow from the same directions.
    Stopping at the `deadline` only holds the terms back further.
    """
    weights = weights.astype(np.float32)[:, None]

    def correlations(values: Floats) -> Floats:
        centred = values - (weights * values).sum(axis=0) / weights.sum()
        return scales * (matrix.T @ (weights * centred))

    def dot(one: Floats, other: Floats) -> Floats:
        return np.einsum("tk,tk->k", one, other) + np.float32(_TINY)

    residual = correlations(targets.astype(np.float32))
    shifts = (penalties - penalties[0]).astype(np.float32)[:, None]
    directions = np.repeat(residual[None], len(penalties), axis=0)
    solutions, size = np.zeros_like(directions), dot(residual, residual)
    enough = tolerance**2 * size + 2 * _TINY
    # Each penalty's residual is `share` times that of the least, and `ratio` is how that share last changed.
    share, ratio = np.ones((2, len(penalties), len(size)), np.float32)
    carried = np.zeros_like(size)
    for done in range(_MOST_STEPS):
        if not (is_open := size > enough).any() or (done >= _FEWEST_STEPS and time.monotonic() > deadline):
            break
        bent = correlations(matrix @ (scales * directions[0])) + float(penalties[0]) * directions[0]
        step = size / dot(directions[0], bent)
        ratio = 1 / (1 + step * shifts + step * carried * (1 - ratio))
        share *= ratio
        solutions += (is_open * step * ratio)[:, None] * directions
        residual -= is_open * step * bent
        turn = is_open * dot(residual, residual) / size
        size, carried = size * turn + np.float32(_TINY), turn / step
        directions *= (turn * ratio**2)[:, None]
        directions += (is_open * share)[:, None] * residual
    return solutions * scales
