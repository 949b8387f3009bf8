"""Differences between arms, with intervals that allow for many comparisons and for repeated looks."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from payoff.arrays import Floats
from payoff.measures.arm_means import ArmMeans
from payoff.measures.intervals import Estimate

LEVEL = 0.05
# A 95% normal-mixture boundary is narrowest where the data weigh this many times as much as the mixture.
_BEST_INFORMATION = 8.2
# Past this skew in an estimate, an arm that missed the rare large values also understates its own variance.
_MOST_SKEW = 0.15


@dataclass(frozen=True)
class Caution:
    """What an interval must allow for."""

    comparisons: int = 1
    # For daily looks: the rows so far as a share of the number, fixed beforehand, at which it is to be narrowest.
    progress: float | None = None

    def reach(self, degrees: float) -> float:
        """How many standard errors the interval extends."""
        tail = LEVEL / self.comparisons / 2
        if self.progress is not None:
            information = _BEST_INFORMATION * self.progress
            boundary = math.sqrt((1 + 1 / information) * math.log((1 + information) / (2 * tail) ** 2))
            tail = special.ndtr(-min(boundary, 20))
        return float(-special.stdtrit(degrees, tail))

    def p_value(self, statistic: float, degrees: float) -> float:
        """Under 0.05 exactly when the interval leaves out zero."""
        chance = 2 * special.stdtr(degrees, -abs(statistic))
        if self.progress is not None:
            information, z = _BEST_INFORMATION * self.progress, special.ndtri(chance / 2)
            chance = math.sqrt(1 + information) * math.exp(-(z**2) * information / (2 + 2 * information))
        return min(float(chance) * self.comparisons, 1.0)


@dataclass(frozen=True)
class Contrast:
    effect: float
    low: float
    high: float
    p_value: float
    standard_error: float
    degrees: float
    # As a share of the control's mean, where that is positive; with no interval unless it is clearly so.
    relative: Estimate | None
    widened: bool

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.effect, self.low, self.high)

    @property
    def is_clear(self) -> bool:
        return self.p_value < LEVEL


def contrast(means: ArmMeans, arm: int, caution: Caution, spread: float = 0.0) -> Contrast:
    """An arm less the control, by Welch's method. `spread` is a row's variance, used where neither arm varies."""
    pair = [0, arm]
    variances, units, freedom = means.variance[pair], means.units[pair], means.degrees[pair]
    shared = means.covariance[arm]
    variance = observed = max(variances.sum() - 2 * shared, 0)
    skew = means.skew * (units[1] ** -2 - units[0] ** -2) / (1 / units).sum() ** 1.5
    pooled = (means.spread or spread) / units
    widened = bool(observed == 0 or (abs(skew) > _MOST_SKEW and pooled.sum() > variances.sum()))
    if widened:
        variances = np.maximum(pooled, 1e-100)
        variance = max(variances.sum() - 2 * shared, 1e-100)
    # Groups that lie in both arms are counted once.
    crossed = shared > 0.1 * variances.sum()
    degrees = float(freedom.min() if crossed else 1 / ((variances / variances.sum()) ** 2 / freedom).sum())
    effect, error, reach = float(means.mean[arm] - means.mean[0]), math.sqrt(variance), caution.reach(degrees)
    relative = _ratio_less_one(means.mean[pair], reach**2 * variances, reach**2 * shared)
    p_value = caution.p_value(effect / error, degrees)
    return Contrast(effect, effect - reach * error, effect + reach * error, p_value, error, degrees, relative, widened)


def _ratio_less_one(means: Floats, variances: Floats, shared: float) -> Estimate | None:
    """Fieller's interval, which leaves out zero when the difference's does."""
    if means[0] <= 0:
        return None
    square, cross = means[0] ** 2 - variances[0], means[0] * means[1] - shared
    ratio = float(means[1] / means[0] - 1)
    if square <= 0:
        return Estimate(ratio)
    root = math.sqrt(max(cross**2 - square * (means[1] ** 2 - variances[1]), 0))
    return Estimate(ratio, float((cross - root) / square - 1), float((cross + root) / square - 1))


def guarded_variances(means: ArmMeans) -> Floats:
    """Each mean's variance, but no less than the pooled one where the arm is too small to show its own."""
    thin = (abs(means.skew) / np.sqrt(means.units) > 2 * _MOST_SKEW) | (means.variance == 0)
    return np.maximum(means.variance, np.where(thin, means.spread / means.units, 0) + 1e-100)


def all_equal_p_value(estimates: Floats, variances: Floats, degrees: Floats) -> float:
    """Welch's analysis of variance: could these independent estimates all be of one value?"""
    count, precision = len(estimates), 1 / variances
    shares = precision / precision.sum()
    doubt = ((1 - shares) ** 2 / degrees).sum() / (count**2 - 1)
    statistic = precision @ (estimates - shares @ estimates) ** 2 / (count - 1) / (1 + 2 * (count - 2) * doubt)
    return float(special.fdtrc(count - 1, 1 / (3 * doubt), statistic))


def split_p_value(counts: Floats, shares: Floats) -> float:
    """Pearson's test of the arms' sizes against their intended shares."""
    expected = counts.sum() * shares
    return float(special.chdtrc(len(counts) - 1, ((counts - expected) ** 2 / expected).sum()))
