"""Least squares, plain or instrumented, with standard errors that allow unequal noise and grouped rows."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.measures.intervals import Estimate, t_quantile

# A direction this much shorter than the longest is rounding error.
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Coefficient:
    value: float
    error: float
    degrees: float

    @property
    def estimate(self) -> Estimate:
        reach = t_quantile(int(self.degrees)) * self.error
        return Estimate(self.value, self.value - reach, self.value + reach)

    @property
    def p_value(self) -> float:
        from scipy.special import stdtr

        if self.error == 0:
            return float(self.value == 0)
        return float(2 * stdtr(self.degrees, -abs(self.value) / self.error))


class Controls:
    """Takes an intercept and some columns out of any other. Columns that repeat others are harmless."""

    def __init__(self, columns: Floats, groups: Ints | None = None, weights: Floats | None = None) -> None:
        self.rows, self.roots = len(columns), None if weights is None else np.sqrt(weights)
        self.groups = None if groups is None else np.unique(groups, return_inverse=True)[1]
        terms = np.ones((self.rows, 1 + columns.shape[1]), order="F")
        np.subtract(columns, columns[:1], out=terms[:, 1:])
        self.basis = _basis(terms if self.roots is None else terms * self.roots[:, None])

    def rest(self, values: Floats) -> Floats:
        """What the controls leave unexplained of a column, or of each of several, times the weights' roots."""
        rest = np.subtract(values, values[:1], dtype=float, order="F").reshape(self.rows, -1)
        if self.roots is not None:
            rest *= self.roots[:, None]
        before = _lengths(rest)
        rest -= (rest.T @ self.basis @ self.basis.T).T
        rest[:, _lengths(rest) <= _NEGLIGIBLE * before] = 0
        return rest.reshape(values.shape)

    @property
    def units(self) -> int:
        return self.rows if self.groups is None else int(self.groups.max()) + 1

    @property
    def degrees(self) -> int:
        """The freedom left to one slope."""
        return self.units - 1 - (self.basis.shape[1] if self.groups is None else 0)

    def covariance(self, scores: Floats, terms: int) -> Floats:
        """Of the totals of these columns: HC1, or CR1 with groups. `terms` were fitted beside the controls."""
        rows = len(scores)
        if self.groups is not None:
            scores = np.column_stack([np.bincount(self.groups, column) for column in scores.T])
        spare = max(rows - self.basis.shape[1] - terms, 1)
        return scores.T @ scores * self.units / (self.units - 1) * (rows - 1) / spare

    def slope(self, outcome: Floats, cause: Floats, instruments: Floats | None = None) -> Coefficient:
        """By two-stage least squares where there are instruments. NaN where the cause is left with no variation."""
        outcome, cause = self.rest(outcome), self.rest(cause)
        moved = cause
        if instruments is not None:
            levers = _basis(self.rest(instruments))
            moved = levers.dot(cause @ levers)
        if not moved.any():
            return Coefficient(np.nan, np.nan, 1)
        pull = moved / (moved @ cause)
        value = float(pull @ outcome)
        variance = self.covariance((pull * (outcome - value * cause))[:, None], 1)[0, 0]
        return Coefficient(value, float(np.sqrt(variance)), self.degrees)

    def strength(self, cause: Floats, instruments: Floats) -> float:
        """The first stage's effective F (Montiel Olea and Pflueger). With one instrument it is the robust F."""
        cause, levers = self.rest(cause), _basis(self.rest(instruments))
        slopes = levers.T @ cause
        if not slopes.any():
            return 0.0
        noise = np.trace(self.covariance(levers * (cause - levers.dot(slopes))[:, None], len(slopes)))
        return float(slopes @ slopes / noise) if noise > _NEGLIGIBLE**2 * (slopes @ slopes) else np.inf

    def anderson_rubin(self, outcome: Floats, cause: Floats, instrument: Floats) -> Estimate | None:
        """The effects that one instrument does not reject, however weak it is. None if they are unbounded."""
        lever, both = self.rest(instrument), self.rest(np.array([outcome, cause]).T)
        pull = lever / (lever @ lever)
        slopes = pull @ both
        noise = self.covariance((pull * (both.T - np.outer(slopes, lever))).T, 1)
        form = np.outer(slopes, slopes) - t_quantile(self.degrees) ** 2 * noise
        if form[1, 1] <= 0:
            return None
        middle, reach = form[0, 1] / form[1, 1], np.sqrt(max(-np.linalg.det(form), 0)) / form[1, 1]
        return Estimate(float(slopes[0] / slopes[1]), float(middle - reach), float(middle + reach))


def plain_slope(outcome: Floats, cause: Floats, groups: Ints | None = None) -> Coefficient:
    """With a cause of 0 or 1, the difference in means."""
    return Controls(np.empty((len(outcome), 0)), groups).slope(outcome, cause)


def _lengths(columns: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->j", columns, columns))


def _basis(columns: Floats) -> Floats:
    lengths = _lengths(columns)
    directions = columns[:, lengths > 0]
    directions /= lengths[lengths > 0]
    if directions.shape[1] < 2:
        return directions
    directions, sizes, _ = np.linalg.svd(directions, full_matrices=False)
    return directions[:, sizes > _NEGLIGIBLE]
