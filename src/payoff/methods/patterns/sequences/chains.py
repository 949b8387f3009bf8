"""Frequent chains of events, each grown from the events at which a shorter one ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.methods.patterns.baskets.thresholds import Allowance
from payoff.methods.patterns.sequences.log import Log
from payoff.models.patterns.runs import blocks, ranges, rising_order
from payoff.progress import Progress


@dataclass(frozen=True)
class Steps:
    """Chains of one length, a row each. Counts have a column for the ids that choose, and one for the held out."""

    chains: Ints
    counts: Ints
    # The quartiles of the wait for the last item.
    gaps: Floats
    # For a pair: the ids that have it the other way round, and those that have it both ways.
    backward: Ints
    both_ways: Ints


class Timeline:
    """The events of frequent items, and for each the stretch of events that come soon enough after it, or before."""

    def __init__(self, log: Log, held_out: Mask, least: int, window: float) -> None:
        self.width, self.held_out = len(log.items), held_out
        singles = self.count(_distinct(log.item.astype(np.int64) << 32 | log.who), 1)
        is_frequent = singles.sum(axis=1) >= least
        self.names, self.singles = list(compress(log.items, is_frequent)), singles[is_frequent]
        self.width, kept = len(self.names), is_frequent[log.item]
        self.who, self.when, self.item = log.who[kept], log.when[kept], (is_frequent.cumsum() - 1)[log.item[kept]]
        moments, rank = np.unique(self.when, return_inverse=True)
        keys = self.who << 32 | rank

        def reach(shift: float, *, inclusive: bool) -> Ints:
            ranks = moments.searchsorted(moments + shift, "right" if inclusive else "left")
            return keys.searchsorted(self.who << 32 | ranks[rank])

        self.after = reach(0, inclusive=True), reach(window, inclusive=True)
        self.before = reach(-window, inclusive=False), reach(0, inclusive=False)

    def count(self, pairs: Ints, chains: int) -> Ints:
        """How many ids have each step, from distinct pairs of step and id. A step is a chain's number and an item."""
        cells = 2 * (pairs >> 32) + self.held_out[pairs & 0xFFFFFFFF]
        return np.bincount(cells, minlength=2 * chains * self.width).reshape(-1, 2)

    def near(self, owner: Ints, ends: Ints, stretch: tuple[Ints, Ints]) -> tuple[Ints, Ints, Ints]:
        """The events near the ends of each chain, once each; their steps; and how many fall to each end."""
        starts, stops = stretch[0][ends], stretch[1][ends]
        # An event falls to the last end that reaches it.
        np.minimum(stops[:-1], starts[1:], out=stops[:-1], where=owner[1:] == owner[:-1])
        events = ranges(starts, lengths := stops - starts)
        return events, (owner * self.width).repeat(lengths) + self.item.take(events), lengths


def _distinct(keys: Ints) -> Ints:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def frequent_chains(
    line: Timeline, least: int, max_size: int, allowance: Allowance, progress: Progress
) -> Iterator[Steps]:
    """Many chains take each step together. `owner` is the chain of each event in `ends`."""

    def batches(chains: Ints, owner: Ints, ends: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        for part in blocks(np.bincount(owner, line.after[1][ends] - line.after[0][ends]) + 5 * line.width):
            own = slice(*owner.searchsorted([part.start, part.stop]))
            yield chains[part], owner[own] - part.start, ends[own]

    by_item = rising_order(line.item)
    waiting = [batches(np.arange(line.width)[:, None], line.item[by_item], by_item)]
    while waiting:
        if (batch := next(waiting[-1], None)) is None:
            waiting.pop()
            continue
        steps, owner, ends = _step(line, *batch, least, allowance)
        yield steps
        if len(steps.chains) and steps.chains.shape[1] < max_size:
            progress("Following events", steps.chains[0, 0] / line.width)
            waiting.append(batches(steps.chains, owner, ends))


def _step(
    line: Timeline, chains: Ints, owner: Ints, ends: Ints, least: int, allowance: Allowance
) -> tuple[Steps, Ints, Ints]:
    """What often follows these chains, and the owners and ends of the longer chains."""
    later, step, lengths = line.near(owner, ends, line.after)
    allowance.spend(steps=len(chains) * (8e4 + 5 * line.width) + 20 * len(later))
    kept = np.flatnonzero((np.bincount(step) >= least).take(step))
    # NumPy sorts 16-bit numbers in linear time.
    narrow = np.min_scalar_type(len(chains) * line.width)
    kept = kept[np.argsort(step[kept].astype(narrow), kind="stable")]
    later, step = later.take(kept), step.take(kept)
    pairs = step << 32 | line.who.take(later)
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    counts = line.count(pairs := pairs.take(firsts), len(chains))
    found = np.flatnonzero(is_frequent := counts[:, 0] + counts[:, 1] >= least)
    allowance.spend(patterns=len(found), steps=100 * len(pairs))

    firsts = firsts[is_frequent[step[firsts]]]
    waits = line.when[later[firsts]] - line.when[ends].repeat(lengths)[kept[firsts]]
    by_wait = np.argsort(waits)
    waits = waits[by_wait[np.argsort(step[firsts][by_wait].astype(narrow), kind="stable")]]
    places = step[firsts].searchsorted(found)[:, None] + np.outer(counts[found].sum(axis=1) - 1, (0.25, 0.5, 0.75))
    below, above = waits[np.floor(places).astype(int)], waits[np.ceil(places).astype(int)]
    backward = both_ways = np.zeros_like(counts)
    if chains.shape[1] == 1:
        before, back, _ = line.near(owner, ends, line.before)
        earlier = _distinct((back << 32 | line.who[before])[is_frequent[back]])
        both = np.intersect1d(earlier, pairs, assume_unique=True)
        backward, both_ways = line.count(earlier, len(chains)), line.count(both, len(chains))
    longer = np.column_stack([chains[found // line.width], found % line.width])
    steps = Steps(longer, counts[found], below + (above - below) * (places % 1), backward[found], both_ways[found])
    goes_on = is_frequent[step]
    return steps, (is_frequent.cumsum() - 1)[step[goes_on]], later[goes_on]
