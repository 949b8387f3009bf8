"""The shape of a column of numbers. Every function takes the values sorted, without blanks."""

import math
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints

_BARS = 30
_TAIL = 0.005


@dataclass(frozen=True)
class Box:
    """Tukey's box plot: the whiskers end at the last values within 1.5 box lengths of the box."""

    low: float
    q1: float
    median: float
    q3: float
    high: float


@dataclass(frozen=True)
class Spread:
    lowest: float
    highest: float
    mean: float
    deviation: float
    skew: float
    box: Box
    outliers: int
    # The histogram. A thin far tail is left off it, and counted in `off_scale`.
    edges: Floats
    counts: Ints
    off_scale: int
    # Where the outliers on the histogram's scale lie, rounded to a few places.
    outlier_marks: Floats


def quantiles(ordered: Floats, *shares: float) -> list[float]:
    """As np.quantile gives them, without a pass over the values."""
    places = np.array(shares) * (len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return (below + (above - below) * (places % 1)).tolist()


def box_of(ordered: Floats) -> Box:
    q1, median, q3 = quantiles(ordered, 0.25, 0.5, 0.75)
    # A box of no length, as in a 0/1 column, would call every other value an outlier.
    reach = 1.5 * (q3 - q1) or math.inf
    low, high = np.searchsorted(ordered, q1 - reach), np.searchsorted(ordered, q3 + reach, side="right") - 1
    return Box(float(ordered[low]), q1, median, q3, float(ordered[high]))


def spread_of(ordered: Floats) -> Spread:
    box, edges = box_of(ordered), _histogram_edges(ordered)
    counts = _counts_between(ordered, edges)
    tails = np.append(ordered[: np.searchsorted(ordered, box.low)], ordered[ordered.searchsorted(box.high, "right") :])
    fine = np.linspace(edges[0], edges[-1], _BARS + 1)
    marks = tails[np.searchsorted(tails, fine[:-1][_counts_between(tails, fine) > 0])]
    ends = float(ordered[0]), float(ordered[-1])
    return Spread(*ends, *_moments(ordered), box, len(tails), edges, counts, len(ordered) - int(counts.sum()), marks)


def _moments(ordered: Floats) -> tuple[float, float, float]:
    """The mean, the sample deviation, and Fisher and Pearson's skew."""
    if ordered[0] == ordered[-1]:
        return float(ordered[0]), 0.0, 0.0
    # Scaled, so that no cube overflows.
    scale = float(max(-ordered[0], ordered[-1]))
    centred = ordered / scale
    mean = float(centred.mean())
    centred -= mean
    powers = centred * centred
    variance = float(powers.mean())
    powers *= centred
    deviation = math.sqrt(variance * len(ordered) / (len(ordered) - 1))
    return mean * scale, deviation * scale, float(powers.mean()) / variance**1.5


def _counts_between(ordered: Floats, edges: Floats) -> Ints:
    return np.diff(np.append(np.searchsorted(ordered, edges[:-1]), np.searchsorted(ordered, edges[-1], side="right")))


def _histogram_edges(ordered: Floats) -> Floats:
    is_whole = bool((ordered[:: len(ordered) // 1000 + 1] % 1 == 0).all())
    if is_whole and ordered[-1] - ordered[0] <= _BARS:
        return ordered[0] - 0.5 + np.arange(ordered[-1] - ordered[0] + 2)
    tail = max(int(_TAIL * len(ordered)), int(len(ordered) >= 20))
    low, high = float(ordered[tail]), float(ordered[-1 - tail])
    reach = (high - low) / 2 or math.inf
    low = float(ordered[0]) if low - ordered[0] <= reach else low
    high = float(ordered[-1]) if ordered[-1] - high <= reach else high
    rough = max((high - low) / min(_BARS, 2 + math.sqrt(len(ordered))), abs(high) * 1e-12) if high > low else 1
    unit = 10.0 ** math.floor(math.log10(max(rough, 1e-300)))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if unit * times >= rough)
    if step <= 1 and is_whole:
        return low - 0.5 + np.arange(high - low + 2)
    start = math.floor(low / step)
    edges = (start + np.arange(math.floor(high / step) - start + 2.0)) * step
    edges[0], edges[-1] = min(edges[0], low), max(edges[-1], high)
    return edges


def far_apart(ordered: Floats) -> Floats:
    """The few values at either end that lie further from the rest than the rest span, several times over."""
    few = max(int(_TAIL * len(ordered)), 1)
    if len(ordered) < 20 or not (span := ordered[-1 - few] - ordered[few]):
        return ordered[:0]
    top, bottom = ordered[-1 - few :], ordered[: few + 1]
    above = np.flatnonzero(np.diff(top) > 3 * np.maximum(span, top[:-1] - ordered[few]))
    below = np.flatnonzero(np.diff(bottom) > 3 * np.maximum(span, ordered[-1 - few] - bottom[1:]))
    return np.append(bottom[: below.max(initial=-1) + 1], top[above.min(initial=few) + 1 :])
