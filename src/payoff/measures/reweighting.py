"""Doubly robust effects from held-out predictions, and how far they can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.measures.intervals import Estimate, Sampling, interval, standard_error

_RIDGE = 3
_MOST_STEPS, _SETTLED = 30, 1e-9


def weighted_gap(
    values: Floats, treated: Mask, weights: Floats, groups: Ints | None, offset: Floats | None = None
) -> tuple[Estimate, float]:
    """The treated rows' weighted mean less the others', plus the mean of `offset`; and its standard error."""
    value, by_row = 0.0, np.zeros(len(values))
    terms = [(1, values, weights * treated), (-1, values, weights * ~treated)]
    for sign, column, shares in terms if offset is None else [*terms, (1, offset, np.ones(len(values)))]:
        sampling = Sampling(shares / shares.sum())
        value += sign * sampling.mean(column)
        by_row += sign * sampling.deviations(column)
    deviations = Sampling(np.ones(len(values)), groups, groups_only_widen=True).deviations(by_row)
    return interval(value, deviations), standard_error(deviations)


def tilted(weights: Floats, terms: Sequence[Floats], wanted: Floats) -> Floats:
    """Entropy balancing: the nearest weights that give each term its mean under the `wanted` weights.

    The tilt is kept mild, so a mean that is out of reach, or known only from a few rows, is approached and not met.
    """
    rows, stacked = np.flatnonzero(weights), np.array(terms)
    stacked -= np.average(stacked, axis=1, weights=wanted)[:, None]
    spreads = np.sqrt(np.average(stacked**2, axis=1, weights=weights / weights.sum() + wanted / wanted.sum()))
    distances = (stacked[:, rows] / np.maximum(spreads, 1e-9 * np.ptp(stacked, axis=1) + 1e-300)[:, None]).clip(-10, 10)
    logs, ridge = np.log(weights[rows]), _RIDGE / min(effective_rows(weights), effective_rows(wanted))

    balanced = np.zeros(len(weights))
    balanced[rows] = np.exp(logs + _tilt(logs, distances, ridge) @ distances)
    return balanced


def _tilt(logs: Floats, distances: Floats, ridge: float) -> Floats:
    """The slopes from -1 to 1 with the least loss, by Newton's method. It runs in less time than SciPy imports."""

    def loss_and_shares(slopes: Floats) -> tuple[float, Floats]:
        masses = np.exp((raised := logs + slopes @ distances) - raised.max())
        return raised.max() + np.log(masses.sum()) + ridge * slopes @ slopes / 2, masses / masses.sum()

    loss, shares = loss_and_shares(slopes := np.zeros(len(distances)))
    for _ in range(_MOST_STEPS):
        gaps, step = distances @ shares, np.zeros(len(slopes))
        gradient = gaps + ridge * slopes
        free = (np.abs(slopes) < 1) | (gradient * slopes > 0)
        curvature = (distances * shares) @ distances.T - np.outer(gaps, gaps) + ridge * np.eye(len(slopes))
        step[free] = np.linalg.solve(curvature[free][:, free], gradient[free])
        for length in 0.5 ** np.arange(_MOST_STEPS):
            reached, shares = loss_and_shares(tried := (slopes - length * step).clip(-1, 1))
            if reached <= loss + _SETTLED:
                break
        slopes, gain, loss = tried, loss - reached, reached
        if gain < _SETTLED:
            break
    return slopes


def effective_rows(weights: Floats) -> float:
    """How many rows of equal weight would tell as much."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def standardised_gap(values: Floats, treated: Mask, weights: Floats) -> float:
    """The weighted difference in means, in the two sides' unweighted, pooled standard deviations."""
    one, other = (np.average(values[side], weights=weights[side]) for side in (treated, ~treated))
    spread = np.sqrt((values[treated].var() + values[~treated].var()) / 2) or values.std()
    return float((one - other) / spread) if np.ptp(values) else 0.0


@dataclass(frozen=True)
class Sensitivity:
    """Cinelli and Hazlett's bound, for a hidden cause that explains one share of both treatment and outcome."""

    # The spread of the outcome that is left unexplained, over that of the treatment.
    scale: float

    def bias(self, share: Floats) -> Floats:
        return self.scale * share / np.sqrt(1 - share)

    def share_to_move(self, distance: float) -> float:
        """The robustness value: the least share that could move the estimate this far."""
        return float(2 / (1 + np.sqrt(1 + 4 * (self.scale / distance) ** 2))) if distance > 0 else 0.0


def sensitivity(values: Floats, treated: Mask, weights: Floats) -> Sensitivity:
    """For the gap that `weighted_gap` gives, in the population where the two sides weigh alike."""
    variances = [np.cov(values[side], aweights=weights[side], ddof=0) for side in (treated, ~treated)]
    return Sensitivity(float(2 * np.sqrt(np.mean(variances))))
