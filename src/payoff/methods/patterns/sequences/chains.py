"""Frequent chains of events, each grown from the events at which a shorter one ends."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.methods.patterns.baskets.thresholds import Allowance
from payoff.methods.patterns.sequences.log import Log
from payoff.models.patterns.runs import ranges
from payoff.progress import Progress

Chain = tuple[int, ...]


@dataclass(frozen=True)
class Steps:
    """The items that often follow one chain. Counts have a column for the ids that choose, and one for the held out."""

    chain: Chain
    items: Ints
    counts: Ints
    # The quartiles of the wait for each item.
    gaps: Floats
    # After a single item: the ids that have the pair the other way round, and those that have it both ways.
    backward: Ints
    both_ways: Ints


class Timeline:
    """The events of frequent items, and for each the stretch of events that come soon enough after it, or before."""

    def __init__(self, log: Log, held_out: Mask, least: int, window: float) -> None:
        self.width, self.held_out = len(log.items), held_out
        self.singles = self.count(_distinct(log.item.astype(np.int64) << 32 | log.who))
        kept = self.singles.sum(axis=1)[log.item] >= least
        self.who, self.when, self.item = log.who[kept], log.when[kept], log.item[kept].astype(np.int64)
        self.pair = self.item << 32 | self.who
        moments, rank = np.unique(self.when, return_inverse=True)
        keys = self.who << 32 | rank

        def reach(shift: float, *, inclusive: bool) -> Ints:
            ranks = moments.searchsorted(moments + shift, "right" if inclusive else "left")
            return keys.searchsorted(self.who << 32 | ranks[rank])

        self.after = reach(0, inclusive=True), reach(window, inclusive=True)
        self.before = reach(-window, inclusive=False), reach(0, inclusive=False)

    def count(self, pairs: Ints) -> Ints:
        """How many ids have each item, from distinct pairs of item and id."""
        cells = 2 * (pairs >> 32) + self.held_out[pairs & 0xFFFFFFFF]
        return np.bincount(cells, minlength=2 * self.width).reshape(-1, 2)

    def near(self, events: Ints, stretch: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
        """The events in the stretches of these, once each, and how many fall to each: to the last that reaches them."""
        starts, stops = stretch[0][events], stretch[1][events]
        stops[:-1] = np.minimum(stops[:-1], starts[1:])
        return ranges(starts, stops - starts), stops - starts


def _distinct(keys: Ints) -> Ints:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def frequent_chains(
    line: Timeline, least: int, max_size: int, allowance: Allowance, progress: Progress
) -> Iterator[Steps]:
    firsts = np.flatnonzero(line.singles.sum(axis=1) >= least)
    by_item = np.argsort(line.item, kind="stable")
    events = np.split(by_item, line.item[by_item].searchsorted(firsts[1:]))
    for place, (first, starts) in enumerate(zip(firsts.tolist(), events, strict=False)):
        progress("Following events", place / len(firsts))
        waiting: list[tuple[Chain, Ints]] = [((first,), starts)]
        while waiting:
            chain, ends = waiting.pop()
            if (found := _step(line, chain, ends, least, allowance)) is None:
                continue
            steps, later = found
            yield steps
            if len(chain) + 1 < max_size:
                waiting += [((*chain, item), each) for item, each in zip(steps.items.tolist(), later, strict=False)]


def _step(
    line: Timeline, chain: Chain, ends: Ints, least: int, allowance: Allowance
) -> tuple[Steps, list[Ints]] | None:
    """What follows a chain that ends at these events, if anything, and the events at which each longer chain ends."""
    later, lengths = line.near(ends, line.after)
    allowance.spend(steps=8e4 + 20 * len(later) + 5 * line.width)
    item = line.item[later]
    kept = np.flatnonzero((np.bincount(item) >= least).take(item))
    if not len(kept):
        return None
    # NumPy sorts 16-bit numbers in linear time.
    kept = kept[np.argsort(item[kept].astype(np.min_scalar_type(line.width)), kind="stable")]
    later, item = later.take(kept), item.take(kept)
    pairs = line.pair.take(later)
    firsts = np.flatnonzero(np.concatenate([[True], pairs[1:] != pairs[:-1]]))
    pairs = pairs.take(firsts)
    counts = line.count(pairs)
    items = np.flatnonzero(counts[:, 0] + counts[:, 1] >= least)
    allowance.spend(patterns=len(items), steps=100 * len(pairs))
    if not len(items):
        return None

    waits = line.when[later[firsts]] - line.when[ends].repeat(lengths)[kept[firsts]]
    by_wait = np.argsort(waits)
    waits = waits[by_wait[np.argsort(item[firsts][by_wait].astype(np.min_scalar_type(line.width)), kind="stable")]]
    places = item[firsts].searchsorted(items)[:, None] + np.outer(counts[items].sum(axis=1) - 1, (0.25, 0.5, 0.75))
    below, above = waits[np.floor(places).astype(int)], waits[np.ceil(places).astype(int)]
    backward = both_ways = np.zeros_like(counts)
    if len(chain) == 1:
        earlier = _distinct(line.pair[line.near(ends, line.before)[0]])
        backward, both_ways = line.count(earlier), line.count(np.intersect1d(earlier, pairs, assume_unique=True))
    steps = Steps(
        chain, items, counts[items], below + (above - below) * (places % 1), backward[items], both_ways[items]
    )
    bounds = zip(item.searchsorted(items).tolist(), item.searchsorted(items, "right").tolist(), strict=True)
    return steps, [later[start:stop] for start, stop in bounds]
