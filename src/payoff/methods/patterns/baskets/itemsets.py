"""Frequent itemsets. Each item's search sees only the baskets that hold it, as bitsets of the commoner items."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Ints, Mask
from payoff.methods.patterns.baskets.thresholds import Allowance, TooManyError
from payoff.models.patterns.runs import ranges
from payoff.progress import Progress, silent

_WORDS_AT_ONCE, _ENTRIES_AT_ONCE = 2**16, 2**13
_MOST_CANDIDATES = 20_000_000


@dataclass(frozen=True)
class Level:
    """The itemsets of one size, a row each, and how many baskets of each part hold them."""

    items: Ints
    counts: Ints


@dataclass(frozen=True)
class Purchases:
    """Entries of an item in a basket. Parts 0 and 1 choose and are held out; 2 and 3 do so on the other side."""

    basket: Ints
    item: Ints
    part: Ints
    parts: int

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.part, minlength=self.parts)


def sides(counts: Ints) -> Ints:
    return counts[..., ::2] + counts[..., 1::2]


def frequent_itemsets(
    bought: Purchases, least: Ints, max_size: int | None, allowance: Allowance, progress: Progress = silent
) -> list[Level]:
    """Every itemset that is in `least` baskets of either side, by size from 1."""
    basket, item, items, singles = _rarest_first(bought, least)
    allowance.spend(steps=3.0 * len(items) ** 2)
    later = np.bincount(basket).cumsum()[basket] - np.arange(1, len(basket) + 1)
    allowance.spend(steps=10 * float(later.sum()))
    # NumPy sorts 16-bit numbers in linear time.
    by_item = np.argsort(item.astype(np.min_scalar_type(len(items))), kind="stable")
    found = [[Level(np.arange(len(items))[:, None], singles)]]
    for firsts, entries in _batches(singles.sum(axis=1), by_item):
        progress("Counting itemsets", firsts[0] / len(items))
        lengths = later.take(entries)
        # A pair is numbered by the place of its first item in the batch, and its second item.
        pairs = item.take(ranges(entries + 1, lengths))
        pairs += ((item.take(entries) - firsts[0]) * len(items)).repeat(lengths)
        common = np.flatnonzero(np.bincount(pairs) >= least.min())
        if not len(common):
            continue
        bits, edges = _bitsets(pairs, lengths, common, singles[firsts])
        first, second = np.divmod(common, len(items))
        for size, (sets, counts) in enumerate(_grow(bits, edges, first, least, max_size, allowance), 1):
            if len(found) == size:
                found.append([])
            found[size].append(Level(np.column_stack([firsts[first[sets[:, 0]]], second[sets]]), counts))
    return [
        Level(np.sort(items[np.vstack([each.items for each in level])]), np.vstack([each.counts for each in level]))
        for level in found
    ]


def _rarest_first(bought: Purchases, least: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The distinct entries of frequent items, by part, basket and rank; then the item and counts of each rank."""
    totals = np.bincount(bought.item)
    items = np.argsort(totals, kind="stable")[np.count_nonzero(totals < least.min()) :]
    rank = np.full(len(totals), -1, np.int32)
    rank[items] = np.arange(len(items))
    place = np.argsort(np.argsort(bought.part, kind="stable"))
    # A rank of -1 makes the whole key -1, which is dropped with the repeats.
    keys = np.sort((place << 32).take(bought.basket) | rank.take(bought.item))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    basket, item = keys >> 32, keys & 0xFFFFFFFF
    counts = np.bincount(item * bought.parts + np.sort(bought.part)[basket], minlength=len(items) * bought.parts)
    counts = counts.reshape(-1, bought.parts)
    # An item that is typed twice in a basket counted twice until now.
    frequent = _is_frequent(counts, least)
    if not frequent.all():
        kept = frequent[item]
        basket, item = basket[kept], (frequent.cumsum() - 1)[item[kept]]
    return basket, item, items[frequent], counts[frequent]


def _is_frequent(counts: Ints, least: Ints) -> Mask:
    return np.asarray((sides(counts) >= least).any(axis=1))


def _batches(totals: Ints, by_item: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Items that are about as common, with their entries. Singly, calls to NumPy would be most of the work."""
    places, ends = np.arange(len(totals)), totals.cumsum()
    group = ends // _ENTRIES_AT_ONCE + places * len(totals) // _WORDS_AT_ONCE + np.log2(totals).astype(int)
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    return zip(np.split(places, starts)[1:], np.split(by_item, (ends - totals)[starts])[1:], strict=True)


def _bitsets(pairs: Ints, lengths: Ints, common: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """A row of bits for each common pair, over its first item's baskets, and the word at which each part starts."""
    words = sizes.max(axis=0) // 64 + 1
    edges = words.cumsum() - words
    # One more row takes the other pairs.
    held = np.zeros((len(common) + 1, 64 * words.sum()), bool)
    start = np.full(pairs.max() + 1, len(common) * held.shape[1])
    start[common] = np.arange(len(common)) * held.shape[1]
    held.ravel()[start.take(pairs) + ranges(np.tile(64 * edges, len(sizes)), sizes.ravel()).repeat(lengths)] = True
    return np.packbits(held[:-1], axis=1).view(np.uint64), edges


def _grow(
    bits: Ints, edges: Ints, family: Ints, least: Ints, max_size: int | None, allowance: Allowance
) -> Iterator[tuple[Ints, Ints]]:
    """The frequent sets of rows, a size at a time. Two sets that differ only in their last row make a candidate."""
    sets = np.arange(len(bits))[:, None]
    step = _WORDS_AT_ONCE // bits.shape[1] + 1
    while True:
        allowance.spend(steps=3e4 + 2.0 * sets.size * (bits.shape[1] + 10))
        counts = np.concatenate([_count(bits, edges, sets[at : at + step]) for at in range(0, len(sets), step)])
        frequent = _is_frequent(counts, least)
        sets, family = sets[frequent], family[frequent]
        allowance.spend(patterns=len(sets))
        if len(sets):
            yield sets, counts[frequent]
        if len(sets) < 2 or sets.shape[1] + 1 == max_size:
            return
        places = np.arange(len(sets))
        siblings = family.searchsorted(family, "right") - places - 1
        if not (candidates := siblings.sum()):
            return
        if candidates * sets.shape[1] > _MOST_CANDIDATES:
            raise TooManyError
        family = places.repeat(siblings)
        sets = np.column_stack([sets[family], sets[ranges(places + 1, siblings), -1]])


def _count(bits: Ints, edges: Ints, sets: Ints) -> Ints:
    shared = np.bitwise_and.reduce(bits.take(sets.T, axis=0))
    return np.add.reduceat(np.bitwise_count(shared), edges, axis=1, dtype=np.int64)
