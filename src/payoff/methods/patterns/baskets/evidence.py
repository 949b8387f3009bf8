"""Whether a pattern is more than chance, when a great many were tried."""

from statistics import NormalDist

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.chance import random_stream

HELD_OUT = 0.3
HOLDS, REDUNDANT, CHANCE = "holds", "redundant", "chance"


def hold_out(size: int, seed: int) -> Mask:
    """The baskets or people that choose nothing, and measure what the others chose."""
    return random_stream(seed, "patterns held out").permutation(size) < int(HELD_OUT * size)


def bar(tests: float) -> float:
    """The z that the luckiest of this many tests passes at most one time in twenty."""
    return -NormalDist().inv_cdf(0.05 / min(max(tests, 1), 1e300))


def togetherness(both: Floats, first: Floats, second: Floats, total: Floats) -> Floats:
    """The z of a two-by-two table, above 0 where two things meet more than by chance: a G-test, with Yates's half."""
    expected = first * (second / np.maximum(total, 1))
    excess = np.sign(both - expected) * np.maximum(np.abs(both - expected) - 0.5, 0)
    cells = (expected, first - expected, second - expected, total - first - second + expected)
    deviance = sum(
        (cell + sign * excess) * np.log(np.maximum(cell + sign * excess, 1e-12) / np.maximum(cell, 1e-12))
        for cell, sign in zip(cells, (1, -1, -1, 1), strict=True)
    )
    return np.asarray(np.sign(excess) * np.sqrt(2 * np.maximum(deviance, 0)))


def share(part: Floats, whole: Floats) -> Floats:
    """NaN where there is nothing under the line."""
    return part / np.where(whole > 0, whole, np.nan)
