"""Factor a matrix: its leading singular vectors, or non-negative factors."""

from typing import Any

import numpy as np

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.models.patterns.components import Method, component_scores, sweep

EXACT_UP_TO = 1000
_ROWS_AT_ONCE, _MOST_ROUNDS, _SETTLED, _NEGLIGIBLE = 8192, 300, 1e-6, 1e-12


def leading_axes(points: Any, most: int) -> tuple[Floats, Floats]:
    """Right singular vectors as rows, and the mean square along each. Those that hold nothing are left out.

    `points` may be one of SciPy's sparse matrices.
    """
    rows, width = points.shape
    if not isinstance(points, np.ndarray):
        squares, axes = _sparse_axes(points, most)
    elif width <= min(rows, EXACT_UP_TO):
        parts = (points[start : start + _ROWS_AT_ONCE].astype(float) for start in range(0, rows, _ROWS_AT_ONCE))
        squares, vectors = np.linalg.eigh(sum(part.T @ part for part in parts))
        axes = vectors.T
    elif min(rows, width) <= max(EXACT_UP_TO, 2 * most):
        _, values, axes = np.linalg.svd(points.astype(float), full_matrices=False)
        squares = values**2
    else:
        from scipy.sparse import csr_array

        squares, axes = _sparse_axes(csr_array(points) if np.count_nonzero(points) < points.size / 5 else points, most)
    order = np.argsort(-squares, kind="stable")[:most]
    order = order[squares[order] >= _NEGLIGIBLE * squares.max()]
    axes = axes[order]
    # A sign is arbitrary, so the largest weight is made positive.
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).round(6).argmax(axis=1)])
    return axes * signs[:, None], squares[order] / rows


def _sparse_axes(matrix: Any, most: int) -> tuple[Floats, Floats]:
    from scipy.sparse.linalg import svds

    matrix, side = matrix.astype(float), min(matrix.shape)
    if side <= 2 * most or not matrix.size:
        _, values, axes = np.linalg.svd(matrix.toarray(), full_matrices=False)
    else:
        _, values, axes = svds(matrix, most, v0=random_stream(0, "svd").normal(size=side))
    return values**2, axes


def fit_axes(points: Floats, k: int, method: Method) -> Floats:
    axes = leading_axes(points, k)[0]
    return non_negative_axes(points.astype(float), axes) if method == "nmf" and points.any() else axes


def non_negative_axes(points: Floats, singular: Floats) -> Floats:
    """Hierarchical alternating least squares, from the larger signed half of each singular vector."""
    rising, falling = np.maximum(singular, 0), np.maximum(-singular, 0)
    axes = np.where((rising**2).sum(axis=1, keepdims=True) >= 0.5, rising, falling)
    amounts, total, before = axes @ points.T / len(axes), float((points**2).sum()), np.inf
    for _ in range(_MOST_ROUNDS):
        products, gram = amounts @ points, amounts @ amounts.T
        for _ in range(3):
            sweep(axes, products, gram)
        products, gram = axes @ points.T, axes @ axes.T
        for _ in range(3):
            sweep(amounts, products, gram)
        error = total - 2 * (amounts * products).sum() + (amounts @ amounts.T * gram).sum()
        if before - error < _SETTLED * max(error, _SETTLED * total):
            break
        before = error
    lengths = np.linalg.norm(axes, axis=1)
    order = np.argsort(-lengths * amounts.std(axis=1), kind="stable")
    order = order[lengths[order] > 0]
    return axes[order] / lengths[order, None]


def variances(points: Any) -> Floats:
    """Of each dimension, in a dense matrix or a sparse one."""
    rows = points.shape[0]
    if not isinstance(points, np.ndarray):
        points = points.astype(float)
        return np.maximum((points * points).sum(axis=0) / rows - (points.sum(axis=0) / rows) ** 2, 0)
    centre, parts = points.mean(axis=0, dtype=float), np.array_split(points, rows // 4096 + 1)
    return np.sum([((part - centre) ** 2).sum(axis=0) for part in parts], axis=0) / rows


def left_over(points: Any, axes: Floats, method: Method) -> Floats:
    """Each dimension's variance that the components fail to rebuild."""
    scores = component_scores(points, axes, method)
    scores -= scores.mean(axis=0)
    # From covariances, since the rebuilt matrix would not be sparse.
    rebuilt = axes * (2 * (points.T @ scores).T - scores.T @ scores @ axes)
    return variances(points) - rebuilt.sum(axis=0) / len(scores)
