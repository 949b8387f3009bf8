"""The rule on a single column that earns most: the baseline that an analyst could find with a pivot table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.measures.bins import BLANK, OTHER, Bins, bin_field, written_value
from payoff.models.limits import Limits
from payoff.tables.categories import category_keys
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

_BINS, _FEWEST_ROWS = 40, 5


@dataclass(frozen=True)
class Rule:
    column: Column
    bins: Bins
    # Whether each bin is acted on.
    taken: Mask
    wording: str

    def holds_in_history(self) -> Mask:
        return self.taken[self.bins.places]

    def holds(self, table: Table) -> Mask:
        field = table.typed_as(self.column)
        if self.bins.edges is not None:
            places = np.searchsorted(self.bins.edges, field.numbers())
        else:
            named = category_keys(pl.Series(self.bins.labels[:-2], dtype=pl.String)).to_list()
            place_of = {key: place for place, key in enumerate(named)}
            of_level = [place_of.get(key, len(named)) for key in category_keys(field.levels)]
            places = np.array([*of_level, 0])[field.codes]
        return self.taken[np.where(field.blanks(), -1, places)]


@dataclass(frozen=True)
class Takings:
    """For each history row: its weight, and what acting on it costs and gains."""

    weights: Floats
    cost: Floats
    gains: Floats


def best_rules(
    fields: list[Field], takings: Takings, parts: list[Ints], limits: Limits, population: float
) -> list[Rule | None]:
    """The best rule on each part of the history."""
    best: list[tuple[float, Rule | None]] = [(-np.inf, None)] * len(parts)
    amounts = []
    for rows in parts:
        weights = takings.weights[rows] * population / takings.weights[rows].sum()
        amounts.append((weights, weights * takings.cost[rows], weights * takings.gains[rows]))
    for field in fields:
        bins = bin_field(field, _BINS, _FEWEST_ROWS)
        for part, rows in enumerate(parts):
            places = bins.places[rows]
            size, spend, gain = (np.bincount(places, amount, len(bins.labels)) for amount in amounts[part])
            for order in _orders(bins, size, gain):
                sizes, spends, gains = (np.cumsum(amount[order]) for amount in (size, spend, gain))
                earned = gains * limits.share_that_fits(sizes, spends, population)
                # Acting on everybody is another baseline.
                earned[(sizes == 0) | (sizes >= population * (1 - 1e-9))] = -np.inf
                if len(earned) and earned.max() > best[part][0]:
                    taken = np.isin(np.arange(len(size)), order[: earned.argmax() + 1])
                    best[part] = (earned.max(), Rule(field.column, bins, taken, _wording(field, bins, taken)))
    return [rule for _, rule in best]


def _orders(bins: Bins, size: Floats, gain: Floats) -> Iterator[Ints]:
    """Orders of the bins whose every start is a rule that can be said in a few words."""
    if bins.edges is None:
        used = np.flatnonzero(size)
        yield used[np.argsort(-gain[used] / size[used], kind="stable")]
    else:
        upward = np.arange(len(size) - 1)
        yield from (upward, upward[::-1], np.array([len(size) - 1]))


def _wording(field: Field, bins: Bins, taken: Mask) -> str:
    name = field.name
    if bins.edges is not None:
        if taken[-1] or taken[:-1].all():
            return f"{name} is {'blank' if taken[-1] else 'not blank'}"
        edge = written_value(field, bins.edges[np.flatnonzero(taken[1:] != taken[:-1])[0]])
        return f"{name} {'<=' if taken[0] else '>'} {edge}"
    present = np.bincount(bins.places, minlength=len(taken)) > 0
    labels = np.array(
        [{BLANK: "blank", OTHER: "a rare value"}.get(label, words.shortened(label)) for label in bins.labels]
    )
    inside, outside = labels[taken & present].tolist(), labels[~taken & present].tolist()
    shown, sign = (inside, "=") if len(inside) <= max(len(outside), 2) else (outside, "is anything but")
    return f"{name} {sign} {words.listed(shown, 3, joiner='or')}"
