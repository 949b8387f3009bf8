"""Runs of whole numbers, end to end, without a loop."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from payoff.arrays import Floats, Ints

CELLS_AT_ONCE = 300_000


def ranges(starts: Ints | int, lengths: Ints) -> Ints:
    """The numbers from each start, for its length."""
    ends = lengths.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + lengths).repeat(lengths)


def blocks(costs: Floats) -> Iterator[slice]:
    """Runs of rows whose costs add up to about CELLS_AT_ONCE."""
    cuts = np.flatnonzero(np.diff(np.cumsum(costs) // CELLS_AT_ONCE)) + 1
    return (slice(*ends) for ends in pairwise([0, *cuts, len(costs)]))


def rising_order(*keys: Ints) -> Ints:
    """As `np.lexsort`, for keys under 2**31. NumPy sorts numbers several times as fast as it orders them."""
    order = places = np.arange(len(keys[0]), dtype=np.int32)
    for key in keys:
        packed = np.left_shift(key[order], 32, dtype=np.int64)
        packed |= places
        packed.sort()
        order = order[packed.astype(np.int32)]
    return order
