"""Learn each term's weight from some rows, and from nothing outside them."""

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.learning.blend import fit_blend
from payoff.learning.tasks import Multinomial, Regression, Task
from payoff.learning.text.ridge import ridge_path

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# From a text that settles the outcome to one that only hints at it.
_PENALTIES = np.array([0.15, 0.6, 4, 30])
# About the log odds that one unit of a least-squares fit to 0 and 1 is worth. The blend corrects it.
_TO_LOG_ODDS = 8.0
_FEWEST_ROWS, _MOST_TO_CHOOSE_ON, _CLASSES_AT_ONCE = 8, 40_000, 8


@dataclass(frozen=True)
class Texts:
    matrix: "csr_array"
    task: Task
    truth: Floats
    # A blank text has none.
    weights: Floats
    # A shuffled number for each row, which related rows share.
    turns: Ints
    # The most that one fit may take.
    seconds: float = math.inf

    @property
    def outputs(self) -> int:
        return self.task.classes if isinstance(self.task, Multinomial) else 1


def fit_weights(texts: Texts, rows: Ints) -> tuple[Floats, Floats]:
    """[term, score] and the intercepts. Penalties are mixed by how well each half of the rows predicts the other."""
    rows = rows[texts.weights[rows] > 0]
    some = rows[np.argsort(texts.turns[rows], kind="stable")[:_MOST_TO_CHOOSE_ON]]
    is_odd = np.unique(texts.turns[some], return_inverse=True)[1] % 2 == 1
    raw = np.zeros((len(some), texts.outputs, len(_PENALTIES)))
    for half in (is_odd, ~is_odd):
        judged = texts.matrix[some[half]]
        for place, (weights, intercept) in enumerate(zip(*_path(texts, some[~half], texts.seconds / 4), strict=True)):
            raw[half, :, place] = judged @ weights + intercept
    mix, _ = fit_blend(raw if texts.task.shape else raw[:, 0], texts.truth[some], texts.weights[some], texts.task)
    weights, intercept = (
        np.tensordot(mix.astype(np.float32), each, 1) for each in _path(texts, rows, texts.seconds / 2)
    )
    return weights, intercept


def _path(texts: Texts, rows: Ints, seconds: float) -> tuple[Floats, Floats]:
    """For each penalty, the weights and the intercepts that make these rows' mean score 0."""
    start = time.monotonic()
    matrix, truth, weights = texts.matrix[rows], texts.truth[rows], texts.weights[rows]
    path = np.zeros((len(_PENALTIES), matrix.shape[1], texts.outputs), np.float32)
    if len(rows) < _FEWEST_ROWS or not matrix.nnz or not np.ptp(truth):
        return path, np.zeros((len(_PENALTIES), texts.outputs), np.float32)
    weights, unit = (weights / weights.mean()).astype(np.float32), _TO_LOG_ODDS
    targets = sides = texts.task.indicators(truth) if isinstance(texts.task, Multinomial) else truth[:, None]
    if isinstance(texts.task, Regression):
        unit = float(truth.std())
        targets = (targets - truth.mean()) / unit
        sides = targets > 0
    scales = _evidence(matrix, sides.astype(np.float32), weights)
    for first in range(0, texts.outputs, _CLASSES_AT_ONCE):
        own = slice(first, first + _CLASSES_AT_ONCE)
        deadline = start + seconds * min(own.stop / texts.outputs, 1)
        path[..., own] = unit * ridge_path(
            matrix, targets[:, own], weights, scales[:, own], _PENALTIES, deadline=deadline
        )
    return path, -(matrix.T @ weights / len(rows)) @ path


def _evidence(matrix: "csr_array", sides: Floats, weights: Floats) -> Floats:
    """[term, side]: the root of naive Bayes' log ratio, scaled so that the rows' mean squared length is 1."""

    def sums(values: Floats, by_row: Floats) -> Floats:
        return type(matrix)((values, matrix.indices, matrix.indptr), shape=matrix.shape).T @ by_row

    present = np.ones_like(matrix.data)
    inside = sums(present, weights[:, None] * sides) + 1
    outside = np.maximum(sums(present, weights)[:, None] + 2 - inside, 1)
    ratios = np.abs(np.log(inside / inside.sum(axis=0) / outside * outside.sum(axis=0)))
    return np.sqrt(ratios / np.maximum(sums(np.square(matrix.data), weights) @ ratios / len(weights), 1e-12))
