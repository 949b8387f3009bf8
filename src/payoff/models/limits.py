"""Choose rows within a budget and a capacity, as a cut-off that can later be applied row by row."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec
import numpy as np

from payoff import options as given
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.tables.numbers import typed_number

# Puts free rows that pay first, in order of what they pay.
_NEARLY_FREE = 1e-12
# Lets 8,000 rows at 5 fit a budget of 40,000 whatever the rounding.
_SLACK = 1 + 1e-10
_MOST_TRIES = 8

# Gives rows a number in [0, 1) that depends on who they are, not on where they stand.
TieBreaker = Callable[[Ints], Floats]


@dataclass(frozen=True)
class Limits:
    budget: float | None = None
    capacity: float | None = None
    capacity_is_share: bool = False

    def __bool__(self) -> bool:
        return self.budget is not None or self.capacity is not None

    def most_spend(self) -> float:
        return np.inf if self.budget is None else self.budget

    def most_rows(self, population: float) -> float:
        if self.capacity is None:
            return np.inf
        return self.capacity * population if self.capacity_is_share else self.capacity

    def share_that_fits(self, rows: Floats | float, spend: Floats | float, population: float) -> Floats:
        """The share of a selection, or of each of several, that stays within the limits."""
        by_rows, by_spend = (
            np.where(used > most * _SLACK, most / np.maximum(used, _NEARLY_FREE), 1.0)
            for used, most in ((rows, self.most_rows(population)), (spend, self.most_spend()))
        )
        return np.minimum(by_rows, by_spend)


def read_limits(options: given.Limits) -> Limits:
    budget, capacity = (
        typed_number(value, f"--{name}") if (value := options.get(name)) is not None else None  # type: ignore[arg-type]
        for name in ("budget", "capacity")
    )
    is_share = "%" in str(options.get("capacity"))
    if budget is not None and (budget < 0 or "%" in str(options["budget"])):
        raise InputError(f"--budget is the most to spend, an amount of 0 or more, not {options['budget']}.")
    if capacity is not None and (capacity < 0 or (capacity > 1 if is_share else capacity % 1)):
        raise InputError(f"--capacity is a whole number of rows or a share such as 10%, not {options['capacity']}.")
    return Limits(budget, capacity, is_share)


@dataclass(frozen=True)
class Candidates:
    """Rows that could be acted on. `worth` is the expected value or, with no money, the probability."""

    worth: Floats
    cost: Floats
    eligible: Mask
    weights: Floats
    ties: TieBreaker


class Cutoff(msgspec.Struct, frozen=True):
    """Act on a row that pays, and whose priority passes the threshold.

    The priority is worth / (cost_share * cost + row_share): value for money under a budget, plain value under
    a capacity. At the threshold itself, rows whose tie-breaker is at most `tie_share` pass.
    """

    cost_share: float = 0
    row_share: float = 1
    threshold: float = 0
    tie_share: float = -1
    most_cost: float | None = None

    def priority(self, rows: Candidates) -> Floats:
        return rows.worth / np.maximum(self.cost_share * rows.cost + self.row_share, _NEARLY_FREE)

    def affordable(self, rows: Candidates) -> Mask:
        pays = rows.eligible & (rows.worth > 0)
        return pays if self.most_cost is None else pays & (rows.cost <= self.most_cost)

    def chosen(self, rows: Candidates) -> Mask:
        priority, affordable = self.priority(rows), self.affordable(rows)
        act = affordable & (priority > self.threshold)
        if self.tie_share >= 0:
            tied = np.flatnonzero(affordable & (priority == self.threshold))
            act[tied] = rows.ties(tied) <= self.tie_share
        return act


def find_cutoff(rows: Candidates, limits: Limits) -> Cutoff:
    """The cut-off that earns most on these rows within the limits."""
    if limits.most_rows(rows.weights.sum()) < min(rows.weights.max(), 1):
        return Cutoff(most_cost=-1)
    if limits.budget is None or not rows.cost.any():
        return _fit(Cutoff(), rows, limits)
    shares = [1.0] if limits.capacity is None else np.linspace(0, 1, 11).tolist()
    typical_cost = float(rows.cost.mean())

    def best_of(cutoffs: list[Cutoff]) -> Cutoff:
        return max(cutoffs, key=lambda cutoff: (rows.weights * rows.worth)[cutoff.chosen(rows)].sum())

    # With both limits, the best order lies between the two that each would call for alone.
    tried = [
        best_of(
            [_fit(Cutoff(share, (1 - share) * typical_cost, most_cost=limits.budget), rows, limits) for share in shares]
        )
    ]
    # A dear row that does not fit would hold up every cheaper one behind it, so try without rows so dear.
    while len(tried) < _MOST_TRIES:
        act = tried[-1].chosen(rows)
        waiting = np.flatnonzero(tried[-1].affordable(rows) & ~act)
        if not len(waiting) or (rows.weights * rows.cost)[act].sum() > 0.98 * limits.budget:
            break
        in_the_way = rows.cost[waiting[tried[-1].priority(rows)[waiting].argmax()]]
        if not (cheaper := rows.cost[rows.cost < in_the_way]).size:
            break
        ceiling = float(cheaper.max() + in_the_way) / 2
        tried.append(_fit(Cutoff(tried[0].cost_share, tried[0].row_share, most_cost=ceiling), rows, limits))
    return best_of(tried)


def _fit(cutoff: Cutoff, rows: Candidates, limits: Limits) -> Cutoff:
    if not limits:
        return cutoff
    priority = cutoff.priority(rows)
    paying = np.flatnonzero(cutoff.affordable(rows))
    order = paying[np.argsort(-priority[paying])]
    fitting = _how_many_fit(order, rows, limits)
    if fitting == len(order):
        return cutoff

    edge = priority[order[fitting]]
    above, tied = order[priority[order] > edge], np.sort(order[priority[order] == edge])
    draws = rows.ties(tied)
    let_in = _how_many_fit(np.append(above, tied[np.argsort(draws)]), rows, limits) - len(above)
    if let_in > 0:
        return msgspec.structs.replace(cutoff, threshold=float(edge), tie_share=float(np.sort(draws)[let_in - 1]))
    # Halfway, so that another engine's rounding moves nobody across.
    halfway = (edge + priority[above[-1]]) / 2 if len(above) else edge
    is_between = len(above) > 0 and halfway < min(priority[above[-1]], 2 * edge)
    return msgspec.structs.replace(cutoff, threshold=float(halfway if is_between else edge))


def _how_many_fit(order: Ints, rows: Candidates, limits: Limits) -> int:
    weights = rows.weights[order]
    within_rows = np.cumsum(weights) <= limits.most_rows(rows.weights.sum()) * _SLACK
    within_spend = np.cumsum(weights * rows.cost[order]) <= limits.most_spend() * _SLACK
    return int(np.count_nonzero(within_rows & within_spend))
