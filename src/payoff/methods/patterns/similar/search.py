"""Rank rows by their distance from the examples, or find each row's nearest other row."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.learning.executors import local_executor
from payoff.measures.distances import Metric
from payoff.methods.patterns.similar.nearest import distances, nearest
from payoff.progress import Progress

_MOST_AVERAGED, _FEWEST_TO_TEST, _RANDOM_PAIRS = 10, 10, 20_000


@dataclass(frozen=True)
class Recovery:
    """How the examples rank when each in turn is taken off the list."""

    auc: float
    in_nearest_tenth: float
    beats_chance: bool


@dataclass(frozen=True)
class Found:
    distance: Floats
    nearest: Ints
    # The rows that are no examples, nearest first.
    order: Ints
    # Distances of random rows, from the examples or from each other.
    by_chance: Floats
    # How many of the nearest examples a distance is the mean of.
    averaged: int = 1
    recovery: Recovery | None = None


def near_examples(metric: Metric, size: int, examples: Ints, progress: Progress) -> Found:
    """`size` counts the table's rows. Examples from outside it come after them."""
    inside = examples[examples < size]
    others = np.delete(np.arange(size), inside)
    if not len(others):
        raise InputError("every row is an example, which leaves none to rank. Name fewer with --to or --like.")
    # In a long list, one stray example should not pull in all its neighbours.
    k = int(np.clip(len(examples) // 10, 1, _MOST_AVERAGED))
    rows = np.append(others, examples) if len(examples) >= _FEWEST_TO_TEST else others
    found = _search(metric, rows, examples, k, progress)
    apart = np.mean([distances(metric, rows, column) for column in found.T], axis=0)
    ranked, hidden = apart[: len(others)], apart[len(others) :]
    distance, closest = np.zeros(size), np.arange(size)
    distance[others], closest[others] = ranked, found[: len(others), 0]
    order = np.argsort(ranked, kind="stable")
    return Found(distance, closest, others[order], ranked, k, _recovery(ranked[order], hidden) if len(hidden) else None)


def _recovery(ranked: Floats, hidden: Floats) -> Recovery:
    low, high = (np.searchsorted(ranked, hidden, side) / len(ranked) for side in ("left", "right"))
    auc = 1 - float((low + high).mean()) / 2
    # An example among tied rows is in the nearest tenth as often as they are.
    in_tenth = np.clip((0.1 - low) / np.maximum(high - low, 1e-12), 0, 1)
    # Mann and Whitney's variance, doubled because examples are each other's neighbours.
    error = np.sqrt(2 * (1 / len(hidden) + 1 / len(ranked)) / 12)
    return Recovery(auc, float(in_tenth.mean()), bool(auc - 0.5 > 2 * error))


def near_each_other(metric: Metric, size: int, seed: int, progress: Progress) -> Found:
    rows = np.arange(size)
    contents = pl.DataFrame({str(place): cells for place, cells in enumerate(metric.contents())})
    _, firsts, kinds, copies = np.unique(contents.hash_rows().to_numpy(), True, True, True)
    # Copies are each other's nearest, so only the rest need a search.
    closest = firsts[kinds]
    later = rows[closest != rows][::-1]
    closest[closest[later]] = later
    if len(alone := rows[copies[kinds] == 1]):
        closest[alone] = _search(metric, alone, np.sort(firsts), 1, progress)[:, 0]
    distance = distances(metric, rows, closest)
    random = random_stream(seed, "random pairs")
    ones = random.integers(size, size=_RANDOM_PAIRS)
    by_chance = distances(metric, ones, (ones + random.integers(1, size, _RANDOM_PAIRS)) % size)
    return Found(distance, closest, np.argsort(distance, kind="stable"), by_chance)


def _search(metric: Metric, rows: Ints, among: Ints, k: int, progress: Progress) -> Ints:
    with local_executor() as executor:
        return nearest(metric, rows, among, k, executor, progress)
