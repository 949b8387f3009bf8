"""Each arm's mean outcome and how uncertain it is, with weights, groups and covariates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from payoff.arrays import Floats, Ints, Mask

_LEAST_FREEDOM = 0.05
# As many rows as the processor's cache holds.
_BATCH = 30_000


@dataclass(frozen=True)
class Design:
    """How rows came to their arms, which are numbered from 0, the control."""

    arm: Ints
    arms: int
    weights: Floats | None = None
    groups: Ints | None = None
    # One row of this for each row of the trial.
    covariates: Floats | None = None

    def take(self, rows: Ints | Mask) -> "Design":
        parts = (None if part is None else part[rows] for part in (self.weights, self.groups, self.covariates))
        return Design(self.arm[rows], self.arms, *parts)

    def totals(self, values: Floats | None = None) -> Floats:
        return self._sizes if values is None else np.bincount(self.arm, values, self.arms)

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self.arm, minlength=self.arms)

    def units(self) -> Ints:
        """How many independent rows, or groups, each arm has."""
        if self.groups is None:
            return self.totals()
        return np.array([np.count_nonzero(np.bincount(self.groups[self.arm == arm])) for arm in range(self.arms)])


@dataclass(frozen=True)
class ArmMeans:
    mean: Floats
    # Of the mean: its variance, and its covariance with the control's.
    variance: Floats
    covariance: Floats
    # How many equal, independent units the arm is worth, and the degrees of freedom of its variance.
    units: Floats
    degrees: Floats
    # Of one unit's outcome about its arm's mean, over all arms.
    skew: float

    @property
    def spread(self) -> float:
        """One unit's variance, over all arms."""
        return float(np.average(self.variance * self.units, weights=self.degrees))

    def take(self, arms: Ints) -> "ArmMeans":
        parts = (self.mean, self.variance, self.covariance, self.units, self.degrees)
        mean, variance, covariance, units, degrees = (part[arms] for part in parts)
        return ArmMeans(mean, variance, covariance, units, degrees, self.skew)


def arm_means(outcome: Floats, design: Design) -> ArmMeans:
    """Least squares on the arms and covariates, with leverage-corrected (HC2) errors. Each arm needs two units."""
    if design.weights is not None or design.groups is not None or design.covariates is not None:
        return _regressed(outcome, design)
    rows = design.totals().astype(float)
    mean = design.totals(outcome) / rows
    squares, cubes = np.zeros(design.arms), 0.0
    for start in range(0, len(outcome), _BATCH):
        arm = design.arm[start : start + _BATCH]
        residuals = outcome[start : start + _BATCH] - mean.take(arm)
        squares += np.bincount(arm, squared := residuals**2, design.arms)
        cubes += np.einsum("i,i", squared, residuals)
    skew = _skew(len(outcome), squares.sum(), cubes)
    return ArmMeans(mean, squares / (rows * (rows - 1)), np.zeros(design.arms), rows, rows - 1, skew)


def _regressed(outcome: Floats, design: Design) -> ArmMeans:
    arm, groups = design.arm, design.groups
    weights = np.ones(len(arm)) if design.weights is None else design.weights

    def by_unit(values: Floats) -> Floats:
        return values if groups is None else np.bincount(groups, values)

    def spread_to_rows(values: Floats) -> Floats:
        return values if groups is None else values[groups]

    mass = design.totals(weights)
    mean = design.totals(weights * outcome) / mass
    residuals, leverage = outcome - mean[arm], np.zeros(len(arm))
    offsets, basis = np.zeros((design.arms, 0)), np.zeros((len(arm), 0))
    if design.covariates is not None:
        offsets, basis = _whitened(design.covariates, design, weights)
        slopes = (weights * residuals) @ basis
        mean, residuals = mean - offsets @ slopes, residuals - basis @ slopes
        pull = sum((by_unit(weights * column) ** 2 for column in basis.T), np.zeros(1))
        leverage += spread_to_rows(pull / np.maximum(by_unit(weights), 1e-300))

    units, degrees = np.empty(design.arms), np.empty(design.arms)
    for place in range(design.arms):
        inside = arm == place
        shares = by_unit(weights * inside) / mass[place]
        leverage += spread_to_rows(shares) * inside
        squares = shares**2
        units[place], degrees[place] = 1 / squares.sum(), squares.sum() ** 2 / (squares @ squares) - 1

    errors = weights * residuals / np.sqrt(np.maximum(1 - leverage, _LEAST_FREEDOM))
    variance, covariance = np.empty(design.arms), np.empty(design.arms)
    for place in range(design.arms):
        influence = by_unit(errors * ((arm == place) / mass[place] - basis @ offsets[place]))
        if place == 0:
            of_control = influence
        variance[place], covariance[place] = influence @ influence, influence @ of_control
    of_units = by_unit(residuals)[by_unit(weights) > 0]
    skew = _skew(len(of_units), float(of_units @ of_units), float(of_units**2 @ of_units))
    return ArmMeans(mean, variance, covariance, units, np.maximum(degrees, 1), skew)


def _whitened(covariates: Floats, design: Design, weights: Floats) -> tuple[Floats, Floats]:
    """The arms' offsets from the overall mean, and the rows' from their arm's, in an orthonormal basis."""
    mass = design.totals(weights)
    centres = np.column_stack([design.totals(weights * column) / mass for column in covariates.T])
    within = covariates - centres[design.arm]
    strengths, directions = np.linalg.eigh(within.T @ (within * weights[:, None]))
    # Covariates come scaled to a spread of about 1, so a direction this weak is a constant or a repeat.
    kept = strengths > 1e-10 * mass.sum()
    whitening = directions[:, kept] / np.sqrt(strengths[kept])
    return (centres - mass @ centres / mass.sum()) @ whitening, within @ whitening


def _skew(count: int, squares: float, cubes: float) -> float:
    return float(cubes * np.sqrt(count) / squares**1.5) if squares > 0 else 0.0
