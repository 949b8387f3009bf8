"""Rows with an effect and a cost for each treatment, and the rule that gives each row one treatment or none."""

from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.findings import Finding
from payoff.models.limits import Candidates, Cutoff, Limits, TieBreaker, find_cutoff
from payoff.tables.column import Column
from payoff.tables.summing import counted
from payoff.tables.table import Table

_HALVINGS = 30


@dataclass(frozen=True)
class Offers:
    """`effects` and `costs` have a column for each treatment. A row that is not eligible has amounts of 0."""

    effects: Floats
    value: Floats
    costs: Floats
    eligible: Mask
    # The outcome to be expected of the row in the trial, whatever its arm.
    response: Floats
    weights: Floats
    ties: TieBreaker

    def __len__(self) -> int:
        return len(self.value)

    @cached_property
    def expected_values(self) -> Floats:
        return self.value[:, None] * self.effects - self.costs

    def take(self, rows: Ints) -> "Offers":
        arrays = (self.effects, self.value, self.costs, self.eligible, self.response, self.weights)
        effects, value, costs, eligible, response, weights = (array[rows] for array in arrays)
        return Offers(effects, value, costs, eligible, response, weights, lambda some: self.ties(rows[some]))

    def best_arms(self, price: float = 0) -> Ints:
        """The treatment that pays most once each unit of cost is charged `price` more. The first wins a tie."""
        return np.asarray((self.expected_values - price * self.costs).argmax(axis=1))

    def candidates(self, arms: Ints) -> Candidates:
        worth, cost = of_arms(self.expected_values, arms), of_arms(self.costs, arms)
        return Candidates(worth, cost, self.eligible, self.weights, self.ties)


def of_arms(by_arm: Floats, arms: Ints) -> Floats:
    """Each row's entry for its own arm."""
    return by_arm[np.arange(len(arms)), arms]


def ineligible_rows(table: Table, offers: Offers, columns: tuple[Column, ...]) -> list[Finding]:
    if not len(rows := np.flatnonzero(~offers.eligible & table.sound_rows())):
        return []
    said = " had no usable value or cost. Such a row is not treated, and its expected value is given as 0."
    return [counted("unusable-amount", [*table.described(rows), said], tuple(column.name for column in columns))]


class Rule(msgspec.Struct, frozen=True):
    """Offer each row its best arm at `price`, and act where that offer passes the cut-off."""

    cutoff: Cutoff = msgspec.field(default_factory=Cutoff)
    # Above 0 under a tight budget, which goes further on cheaper arms.
    price: float = 0

    def chosen(self, offers: Offers) -> tuple[Ints, Mask]:
        arms = offers.best_arms(self.price)
        return arms, self.cutoff.chosen(offers.candidates(arms))


def find_rule(offers: Offers, limits: Limits) -> Rule:
    """The rule that earns most on these rows within the limits."""

    def earned(rule: Rule) -> float:
        arms, act = rule.chosen(offers)
        return float(offers.weights @ (act * of_arms(offers.expected_values, arms)))

    prices = (0.0, *_prices_that_clear(offers, limits))
    return max((Rule(find_cutoff(offers.candidates(offers.best_arms(at)), limits), at) for at in prices), key=earned)


def _prices_that_clear(offers: Offers, limits: Limits) -> tuple[float, ...]:
    """Just under and just over the price at which the rows that still pay use up the budget."""
    if limits.budget is None or not np.ptp(offers.costs, axis=1).any():
        return ()

    def overspends(price: float) -> bool:
        rows = offers.candidates(offers.best_arms(price))
        rows = replace(rows, worth=rows.worth - price * rows.cost)
        act = find_cutoff(rows, replace(limits, budget=None)).chosen(rows)
        return bool(rows.weights @ (act * rows.cost) > limits.most_spend())

    if not overspends(0):
        return ()
    paid = offers.costs > 0
    low, high = 0.0, float(np.log1p((offers.expected_values[paid] / offers.costs[paid]).max()))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if overspends(np.expm1(middle)) else (low, middle)
    return float(np.expm1(low)), float(np.expm1(high))
