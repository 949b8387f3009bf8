"""Keeping work and disclosure small."""

import numpy as np

from payoff.arrays import Ints

# A value or a bin with fewer rows is not named or given a rate: it may describe a person.
FEWEST_ROWS_SHOWN = 5


def some_rows(rows: int, most: int, random: np.random.Generator) -> Ints:
    """All the row numbers, or `most` of them drawn at random, in order."""
    return np.arange(rows) if rows <= most else np.sort(random.choice(rows, most, replace=False, shuffle=False))
