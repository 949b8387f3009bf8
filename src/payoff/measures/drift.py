"""Whether two samples differ by more than chance, and by enough to matter.

Every comparison comes down to parts ("up to 40", "blank", "Gold") and the share of each sample that falls in each.
"""

import math
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Mask

FALSE_ALARMS = 0.05
# Cohen's "small" effect: 50% against 60%, 5% against 10%, or a normal mean moved by a quarter of a deviation.
_SMALLEST_EFFECT = 0.2
_SMALLEST_GAP = 0.02


@dataclass(frozen=True)
class Gap:
    """The part in which two samples differ most. `p_value` allows for every part that was tried."""

    part: int
    first: float
    second: float
    p_value: float
    matters: bool


def split_counts(inside: Floats, total: float) -> Floats:
    """A row for each part: how many are in it, and how many are not."""
    return np.column_stack([inside, np.maximum(total - inside, 0)])


def cumulative_parts(counts: Floats) -> Floats:
    """For ordered bins: a part for each edge, holding all that lies up to it."""
    return split_counts(np.cumsum(counts)[:-1], counts.sum())


def single_parts(counts: Floats) -> Floats:
    """For unordered levels: a part for each."""
    return split_counts(counts, counts.sum())


def widest_gap(first: Floats, second: Floats, false_alarms: float = FALSE_ALARMS) -> Gap:
    """Compare two samples' parts, as `split_counts` gives them. A part that either sample lacks shows no gap."""
    usable = (first.sum(axis=1) > 0) & (second.sum(axis=1) > 0)
    one, other = (np.where(usable, _shares(parts)[:, 0], 0) for parts in (first, second))
    tried = max(np.count_nonzero(usable & ((first + second).min(axis=1) > 0)), 1)
    p_values = np.minimum(tried * chance_of_gap(first, second), 1)
    gaps = np.abs(one - other)
    matters = (p_values <= false_alarms) & (effect_size(one, other) >= _SMALLEST_EFFECT) & (gaps >= _SMALLEST_GAP)
    # Rounding lets the earlier of two mirror-image parts win, whatever the last bit says.
    part = int(np.argmax(gaps.round(9) + matters + (p_values <= false_alarms)))
    p_value = p_values[matters].min() if matters.any() else p_values.min()
    return Gap(part, float(one[part]), float(other[part]), float(p_value), bool(matters[part]))


def nearest_parts(low: Floats, high: Floats, rows: float, other: Floats) -> Floats:
    """The parts of a sample of `rows` whose shares are known only within bounds, as near to `other` as they allow."""
    return split_counts(_shares(other)[:, 0].clip(low, high).clip(0, 1) * rows, rows)


def effect_size(one: Floats, other: Floats) -> Floats:
    """Cohen's h between shares."""
    return 2 * np.abs(np.arcsin(np.sqrt(one)) - np.arcsin(np.sqrt(other)))


def chance_of_gap(first: Floats, second: Floats) -> Floats:
    """For each part, a bound on Fisher's exact two-sided p-value, which holds down to one row.

    The hypergeometric tail shrinks faster than a geometric series with the ratio of its first two terms.
    """
    (a, b), (c, d) = first.T.astype(float), second.T.astype(float)
    log_chance = _log_factorials(a + b, c + d, a + c, b + d) - _log_factorials(a, b, c, d, a + b + c + d)
    ratio = np.minimum(b * c / ((a + 1) * (d + 1)), a * d / ((b + 1) * (c + 1)))
    return np.minimum(2 * np.exp(log_chance) / (1 - ratio), 1)


def _log_factorials(*counts: Floats) -> Floats:
    return np.array([sum(math.lgamma(count + 1) for count in part) for part in np.transpose(counts).tolist()])


def grown_levels(first: Floats, second: Floats) -> Mask:
    """The levels with a larger share of the second sample, or that the first lacks."""
    return (_shares(second) > _shares(first)) | (first == 0)


def stability_index(first: Floats, second: Floats) -> float:
    """The population stability index of two samples' bin counts. An empty bin gets half a row of the larger."""
    floor = 0.5 / max(first.sum(), second.sum(), 1)
    one, other = (np.maximum(_shares(counts), floor) for counts in (first, second))
    return float((one - other) @ np.log(one / other))


def _shares(counts: Floats) -> Floats:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300)
