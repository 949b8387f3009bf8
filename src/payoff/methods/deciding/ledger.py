"""What any choice of rows earns, measured on history rows that took no part in choosing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.measures.intervals import Estimate, Sampling, interval
from payoff.measures.profit import Payoffs
from payoff.models.prospects import Prospects

FEW_POSITIVES = 30
_DOMINANT_SHARE = 0.25
# Folds share training rows, and the saved model is not quite any of theirs. benchmarks/coverage.py checks this.
_STRETCH = 1.15


@dataclass(frozen=True)
class Choice:
    """The share of each row that is acted on: 1 or 0, or between for a policy that draws lots."""

    decided: Floats
    past: Floats


@dataclass(frozen=True)
class Earnings:
    value: float
    # Each past row's part in the error.
    terms: Floats
    # Error that the rows seen cannot show, and why.
    extra_error: float = 0
    widened_because: str | None = None

    def minus(self, other: "Earnings") -> "Earnings":
        return Earnings(self.value - other.value, self.terms - other.terms, abs(self.extra_error - other.extra_error))


@dataclass(frozen=True)
class Ledger:
    """The past is weighted to the size of the decided table, so that the same limits hold on both."""

    decided: Prospects
    past: Prospects
    truth: Floats
    realised: Payoffs
    sampling: Sampling
    # In a backtest, where each past row stands among the decided ones.
    places: Ints | None

    @property
    def population(self) -> float:
        return float(self.decided.weights.sum())

    @cached_property
    def gains(self) -> Floats:
        """What acting on each past row really gained."""
        return np.where(self.past.eligible, self.realised.expected_value(self.truth), 0.0)

    def choose(self, policy: Callable[[Prospects], np.ndarray]) -> Choice:
        decided = policy(self.decided).astype(float)
        return Choice(decided, policy(self.past).astype(float) if self.places is None else decided[self.places])

    def targeted(self, choice: Choice) -> float:
        return float(self.decided.weights @ choice.decided)

    def spend(self, choice: Choice) -> float:
        return float(self.decided.weights @ (choice.decided * self.decided.payoffs.cost))

    def earnings(self, choice: Choice) -> Earnings:
        """In a backtest, the real gains. On new rows, the expected gains, corrected by how they fared in the past."""
        expected = float(self.decided.weights @ (choice.decided * self.decided.expected_value))
        acted = choice.past
        if self.places is None and not acted.any():
            acted = self.past.eligible.astype(float)
        surprise = acted * (self.gains - self.past.expected_value)
        scale = 1.0
        if self.places is None:
            then = float(self.past.weights @ (acted * exposure(self.past)))
            now = float(self.decided.weights @ (choice.decided * exposure(self.decided)))
            scale = now / then if then else 0.0
        terms = scale * surprise if self.places is None else acted * self.gains
        value = expected + scale * float(self.past.weights @ surprise)
        return Earnings(value, terms, *self._widening(scale * acted, terms))

    def estimate(self, earnings: Earnings) -> Estimate:
        deviations = self.sampling.deviations(earnings.terms)
        return interval(earnings.value, deviations, extra_error=earnings.extra_error, stretch=_STRETCH)

    def matrix_total(self, ours: Earnings) -> Estimate:
        """The sum of the payoffs: these earnings, and what doing nothing would have come to."""
        idle = self.if_nobody_is_acted_on()
        return self.estimate(replace(ours, value=ours.value + idle.value, terms=ours.terms + idle.terms))

    def if_nobody_is_acted_on(self) -> Earnings:
        """The matrix's own total for doing nothing."""
        past, real = self.past, self.realised.if_left_alone(self.truth)
        surprise = real - past.payoffs.if_left_alone(past.predicted)
        expected = np.nan_to_num(self.decided.payoffs.if_left_alone(self.decided.predicted))
        value = float(self.decided.weights @ expected + past.weights @ surprise)
        return Earnings(value, surprise if self.places is None else real)

    def _widening(self, acted: Floats, terms: Floats) -> tuple[float, str | None]:
        chosen = acted > 0
        if not chosen.any():
            return 0.0, None
        positives = int(np.count_nonzero(self.truth[chosen]))
        if positives < FEW_POSITIVES:
            # As if two more rows had turned out the other way.
            step = self.truth.std() if self.past.is_quantity else 1
            swings = step * (self.past.weights * acted * self.past.payoffs.swing())[chosen]
            outcome = "not 0" if self.past.is_quantity else "positive"
            why = f"only {positives} of the history's rows that it acts on were {outcome}"
            return float(np.sqrt(2 * np.mean(swings**2))), why
        deviations = np.abs(self.sampling.deviations(terms))
        if deviations.max() ** 2 > _DOMINANT_SHARE * (deviations @ deviations):
            unit = "group" if len(deviations) < len(terms) else "amount"
            return float(deviations.max() / 2), f"one {unit} is far larger than the rest"
        return 0.0, None


def exposure(rows: Prospects) -> Floats:
    """The expected money that hangs on each row's outcome."""
    return np.where(rows.eligible, np.abs(rows.predicted * rows.payoffs.swing()), 0.0)
