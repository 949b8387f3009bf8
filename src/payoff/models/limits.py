"""Choose rows within a budget and a capacity, as a cut-off that can later be applied row by row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from payoff import options as given
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.models.queueing import Queue, first_that_overflows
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
    return cutoff_over([rows], limits)


def cutoff_over(batches: Sequence[Candidates], limits: Limits) -> Cutoff:
    """The same for rows in batches, of which only one need be in memory at a time."""
    sums = np.array([(rows.weights.sum(), rows.weights.max(), rows.cost.sum(), len(rows.cost)) for rows in batches])
    population, _, costs, count = sums.sum(axis=0)
    if limits.most_rows(population) < min(sums[:, 1].max(), 1):
        return Cutoff(most_cost=-1)
    room = np.array([limits.most_rows(population), limits.most_spend()]) * _SLACK
    if limits.budget is None or not costs:
        return _fit(Cutoff(), batches, room) if limits else Cutoff()
    shares = [1.0] if limits.capacity is None else np.linspace(0, 1, 11).tolist()
    typical_cost = float(costs / count)

    def best_of(cutoffs: list[Cutoff]) -> Cutoff:
        if len(cutoffs) == 1:
            return cutoffs[0]
        earned = [[(rows.weights * rows.worth)[each.chosen(rows)].sum() for each in cutoffs] for rows in batches]
        return cutoffs[np.sum(earned, axis=0).argmax()]

    # With both limits, the best order lies between the two that each would call for alone.
    orders = [Cutoff(share, (1 - share) * typical_cost, most_cost=limits.budget) for share in shares]
    tried = [best_of([_fit(order, batches, room) for order in orders])]
    # A dear row that does not fit would hold up every cheaper one behind it, so try without rows so dear.
    while len(tried) < _MOST_TRIES:
        spent, in_the_way = _spend_and_next_cost(tried[-1], batches)
        if in_the_way is None or spent > 0.98 * limits.budget:
            break
        if (cheaper := max(rows.cost[rows.cost < in_the_way].max(initial=-np.inf) for rows in batches)) == -np.inf:
            break
        ceiling = float(cheaper + in_the_way) / 2
        tried.append(_fit(Cutoff(tried[0].cost_share, tried[0].row_share, most_cost=ceiling), batches, room))
    return best_of(tried)


def _spend_and_next_cost(cutoff: Cutoff, batches: Sequence[Candidates]) -> tuple[float, float | None]:
    """What the chosen rows cost, and what the best of the others would."""
    spent, best, cost = 0.0, -np.inf, None
    for rows in batches:
        act = cutoff.chosen(rows)
        spent += (rows.weights * rows.cost)[act].sum()
        waiting = np.where(cutoff.affordable(rows) & ~act, cutoff.priority(rows), -np.inf)
        if waiting.max() > best:
            best, cost = waiting.max(), float(rows.cost[waiting.argmax()])
    return spent, cost


def _fit(cutoff: Cutoff, batches: Sequence[Candidates], room: Floats) -> Cutoff:
    """`room` is the most rows, and the most spend."""

    def paying() -> Iterator[Queue]:
        for rows in batches:
            places = np.flatnonzero(cutoff.affordable(rows))
            yield cutoff.priority(rows)[places], _uses(rows, places)

    edge, left, next_above = first_that_overflows(paying, room)
    if edge is None:
        return cutoff

    def tied() -> Iterator[Queue]:
        for rows in batches:
            places = np.flatnonzero(cutoff.affordable(rows) & (cutoff.priority(rows) == edge))
            yield 1 - rows.ties(places), _uses(rows, places)

    _, _, last_in = first_that_overflows(tied, left)
    if last_in < np.inf:
        return msgspec.structs.replace(cutoff, threshold=edge, tie_share=1 - last_in)
    # Halfway, so that another engine's rounding moves nobody across.
    halfway = (edge + next_above) / 2
    return msgspec.structs.replace(cutoff, threshold=halfway if halfway < min(next_above, 2 * edge) else edge)


def _uses(rows: Candidates, places: Ints) -> Floats:
    return np.array([rows.weights[places], rows.weights[places] * rows.cost[places]])
