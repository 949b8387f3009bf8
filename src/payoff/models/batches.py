"""Scoring in bounded memory, with arithmetic that gives a row the same bits in any batch."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from payoff.arrays import Floats

_CELLS_AT_ONCE = 2**19
_BLOCK = 32
# Enough to keep NumPy busy, and few enough for a feature to stay in the processor's cache.
ROWS_AT_ONCE = 2**15
# Up to this many rows, a loop over trees or features costs more than their arithmetic.
FEW_ROWS = 32


def sum_in_order(start: float, terms: Floats) -> Floats:
    """The same bits as adding each row of `terms` in turn, which `sum` does not promise."""
    return np.add.accumulate(np.concatenate([np.full((1, *terms.shape[1:]), start, float), terms]))[-1]


def in_batches(score: Callable[[Floats], Floats], features: Floats, cells_per_row: int) -> Floats:
    size = max(_CELLS_AT_ONCE // max(cells_per_row, features.shape[1], 1) // _BLOCK, 1) * _BLOCK
    return np.concatenate([score(features[start : start + size]) for start in range(0, max(len(features), 1), size)])


def on_every_core(score: Callable[[Floats], Floats], features: Floats) -> Floats:
    if len(features) <= ROWS_AT_ONCE:
        return score(features)
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return np.concatenate(list(pool.map(score, np.array_split(features, len(features) // ROWS_AT_ONCE + 1))))


def product(rows: Floats, weights: Floats) -> Floats:
    """`rows @ weights`. The order in which BLAS adds depends on the shapes, so it only ever sees one."""
    blocks = np.zeros((-(-len(rows) // _BLOCK), _BLOCK, rows.shape[1]))
    blocks.reshape(len(blocks) * _BLOCK, rows.shape[1])[: len(rows)] = rows
    return (blocks @ np.ascontiguousarray(weights)).reshape(-1, *weights.shape[1:])[: len(rows)]
