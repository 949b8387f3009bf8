"""How closely columns follow one another."""

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.measures.information import entropy


def ranks(values: Floats) -> Floats:
    """Ranks from 0 to 1, with ties pooled and NaN kept."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (np.cumsum(counts) - counts / 2)[places] / len(values))


def correlations(columns: Floats, fewest_rows: int) -> Floats:
    """Pearson's r between the rows of `columns`, where both are filled; 0 where that is too few or constant."""
    filled, values = (~np.isnan(columns)).astype(float), np.nan_to_num(columns)
    rows, sums = filled @ filled.T, values @ filled.T
    variation = rows * (values**2 @ filled.T) - sums**2
    usable = (rows >= fewest_rows) & (np.minimum(variation, variation.T) > 1e-9 * rows**2)
    scale = np.sqrt(np.where(usable, variation * variation.T, np.inf))
    return np.clip((rows * (values @ values.T) - sums * sums.T) / scale, -1, 1)


def shared_information(one: Ints, other: Ints) -> float:
    """The lesser share of either coding's entropy that the other explains: 1 for a relabelling, 0 if unrelated."""
    both = one.astype(np.int64) * (int(other.max()) + 1) + other
    first, second, joint = (float(entropy(np.unique(codes, return_counts=True)[1])) for codes in (one, other, both))
    return (first + second - joint) / (max(first, second) or 1)


def phi(both: Floats, one: Floats | float, other: Floats, rows: int) -> Floats:
    """The correlation of two yes-or-no columns, from how many rows have both, the one and the other."""
    return (rows * both - one * other) / np.sqrt(one * (rows - one) * other * (rows - other))
