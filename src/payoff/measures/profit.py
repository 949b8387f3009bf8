"""Expected value: what acting on a row gains over leaving it alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from payoff.arrays import Floats, Ints, Mask

CELLS = ("tp", "fp", "fn", "tn")
AMOUNTS = (*CELLS, "cost")


@dataclass(frozen=True)
class Payoffs:
    """Each row's payoff matrix and cost. A row that is not `usable` holds zeros and is never acted on."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats
    cost: Floats
    usable: Mask

    @cached_property
    def upside(self) -> Floats:
        """What acting gains on a positive, before the cost."""
        return self.tp - self.fn

    @cached_property
    def downside(self) -> Floats:
        """What acting loses on a negative, before the cost."""
        return self.tn - self.fp

    def expected_value(self, probability: Floats | float) -> Floats:
        """Given the truth in place of a probability, this is the gain that really came."""
        return probability * self.upside - (1 - probability) * self.downside - self.cost

    def if_left_alone(self, probability: Floats) -> Floats:
        return probability * self.fn + (1 - probability) * self.tn

    def swing(self) -> Floats:
        """How much more acting gains on a positive than on a negative."""
        return self.upside + self.downside

    def break_even(self) -> Floats:
        """The probability above which acting pays; infinite where it never does."""
        swing = self.swing()
        return np.divide(self.cost + self.downside, swing, out=np.full(len(swing), np.inf), where=swing > 0)

    def take(self, rows: Ints) -> "Payoffs":
        return Payoffs(*(getattr(self, name)[rows] for name in (*AMOUNTS, "usable")))

    def with_rows(self, rows: Ints, others: "Payoffs") -> "Payoffs":
        merged = {name: getattr(self, name).copy() for name in (*AMOUNTS, "usable")}
        for name, values in merged.items():
            values[rows] = getattr(others, name)
        return Payoffs(**merged)


@dataclass(frozen=True)
class Confusion:
    """Rows and money in each cell of the matrix; the money is after the cost of acting."""

    rows: dict[str, float]
    money: dict[str, float] | None


def confusion(truth: Floats, act: Floats, weights: Floats, payoffs: Payoffs | None) -> Confusion:
    shares = {"tp": act * truth, "fp": act * (1 - truth), "fn": (1 - act) * truth, "tn": (1 - act) * (1 - truth)}
    rows = {cell: float(weights @ share) for cell, share in shares.items()}
    if payoffs is None:
        return Confusion(rows, None)
    paid = {cell: getattr(payoffs, cell) - (payoffs.cost if cell in ("tp", "fp") else 0) for cell in CELLS}
    return Confusion(rows, {cell: float(weights @ (shares[cell] * paid[cell])) for cell in CELLS})
