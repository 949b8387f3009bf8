"""95% intervals for weighted totals and means, where rows may come in groups."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints

Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None = None
    high: float | None = None

    def mapped(self, increasing: Callable[[float], float]) -> "Estimate":
        low, high = (None if end is None else increasing(end) for end in (self.low, self.high))
        return Estimate(increasing(self.value), low, high)

    def times(self, positive: float) -> "Estimate":
        return self.mapped(lambda end: end * positive)

    def plus(self, amount: float) -> "Estimate":
        return self.mapped(lambda end: end + amount)

    def within(self, least: float, most: float = np.inf) -> "Estimate":
        return self.mapped(lambda end: min(max(end, least), most))

    def negated(self) -> "Estimate":
        return Estimate(-self.value, *(None if end is None else -end for end in (self.high, self.low)))

    def span(self, digits: int = 3) -> str:
        """The interval in words."""
        ends = [words.rounded(end, digits) for end in (self.low, self.high) if end is not None]
        return " to ".join(ends)

    def __str__(self) -> str:
        return words.rounded(self.value) + ("" if self.low is None else f" (95%: {self.span()})")

    def __format__(self, spec: str) -> str:
        """With a format such as `.3f`, for a cell of a table."""
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})" if spec else str(self)

    @property
    def is_clearly_positive(self) -> bool:
        return self.low is not None and self.low > 0


@dataclass(frozen=True)
class Sampling:
    """How rows were drawn: their weights, which came together, and which counts were fixed by design."""

    weights: Floats
    groups: Ints | None = None
    strata: Ints | None = None
    # A few groups can agree by luck. With this, they never give a narrower interval than the rows would.
    groups_only_widen: bool = False

    def mean(self, values: Floats) -> float:
        return float(self.weights @ values / self.weights.sum())

    def deviations(self, values: Floats) -> Floats:
        """What each independent unit adds to the error of the weighted total."""
        if self.strata is None:
            centre: Floats | float = self.mean(values)
        else:
            sizes = np.maximum(np.bincount(self.strata, self.weights), 1e-300)
            centre = (np.bincount(self.strata, self.weights * values) / sizes)[self.strata]
        by_row = self.weights * (values - centre)
        if self.groups is None:
            return by_row
        by_group = np.bincount(self.groups, by_row)[np.bincount(self.groups) > 0]
        return by_row if self.groups_only_widen and standard_error(by_group) <= standard_error(by_row) else by_group

    def mean_interval(self, values: Floats) -> Estimate:
        return interval(self.mean(values), self.deviations(values) / self.weights.sum())


def standard_error(deviations: Floats) -> float:
    units = len(deviations)
    return float(np.sqrt(deviations @ deviations * units / max(units - 1, 1)))


def interval(value: float, deviations: Floats, *, extra_error: float = 0, stretch: float = 1) -> Estimate:
    """Student's interval, lengthened on the side of a long tail by the Cornish-Fisher term for skew."""
    observed = standard_error(deviations)
    error = stretch * float(np.hypot(observed, extra_error))
    skew = float(np.square(scaled := deviations / observed) @ scaled) if observed > 0 else 0.0
    reach = t_quantile(len(deviations) - 1)
    lean = skew * (2 * Z_95**2 + 1) / 6
    return Estimate(value, value - error * (reach + max(-lean, 0)), value + error * (reach + max(lean, 0)))


def t_quantile(degrees: int) -> float:
    """The 97.5% point of Student's t, by its expansion around the normal, which spares importing SciPy."""
    if degrees < 3:
        return 4.303 if degrees == 2 else 12.706
    z = Z_95
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / degrees**power for power, term in enumerate(terms, 1))
