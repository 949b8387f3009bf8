"""Runs of whole numbers, end to end, without a loop."""

import numpy as np

from payoff.arrays import Ints


def ranges(starts: Ints | int, lengths: Ints) -> Ints:
    """The numbers from each start, for its length."""
    ends = lengths.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + lengths).repeat(lengths)
