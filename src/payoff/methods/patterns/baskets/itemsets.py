"""Frequent itemsets. Each item's search sees only the baskets that hold it, as bitsets of the commoner items."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Ints, Mask
from payoff.methods.patterns.baskets.thresholds import Allowance, TooManyError
from payoff.progress import Progress, silent

_WORDS_AT_ONCE = 2**18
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


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The numbers from each start, for its length, end to end."""
    ends = lengths.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + lengths).repeat(lengths)


def frequent_itemsets(
    bought: Purchases, least: Ints, max_size: int | None, allowance: Allowance, progress: Progress = silent
) -> list[Level]:
    """Every itemset that is in `least` baskets of either side, by size from 1."""
    basket, item, items, singles = _rarest_first(bought, least)
    allowance.spend(steps=len(items) * (3e4 + len(items)))
    later = (np.bincount(basket).cumsum()[basket] - 1 - np.arange(len(basket))).astype(np.int32)
    allowance.spend(steps=10 * float(later.sum()))
    # NumPy sorts 16-bit numbers in linear time.
    by_item = np.argsort(item.astype(np.min_scalar_type(len(items))), kind="stable")
    ends, fewest = singles.sum(axis=1).cumsum(), least.min()
    found = [[Level(np.arange(len(items))[:, None], singles)]]
    for first, entries in enumerate(np.split(by_item, ends[:-1])):
        progress("Counting itemsets", first / max(len(items), 1))
        lengths = later[entries]
        others = item[ranges(entries + 1, lengths)]
        partners = (np.bincount(others) >= fewest).nonzero()[0]
        if not len(partners):
            continue
        bits, edges = _bitsets(others, lengths, partners, singles[first], len(items))
        for size, (sets, counts) in enumerate(_grow(bits, edges, least, max_size, allowance), 1):
            found += [[]] * (len(found) == size)
            found[size].append(Level(np.column_stack([np.full(len(sets), first), partners[sets]]), counts))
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
    kept = rank[bought.item] >= 0
    keys = np.sort(place[bought.basket[kept]] << 32 | rank[bought.item[kept]])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    basket, item = (keys >> 32).astype(np.int32), keys.astype(np.int32)
    counts = np.bincount(item * bought.parts + np.sort(bought.part)[basket], minlength=len(items) * bought.parts)
    counts = counts.reshape(-1, bought.parts)
    # An item that is typed twice in a basket counted twice until now.
    frequent = _is_frequent(counts, least)
    kept = frequent[item]
    return basket[kept], (frequent.cumsum(dtype=np.int32) - 1)[item[kept]], items[frequent], counts[frequent]


def _is_frequent(counts: Ints, least: Ints) -> Mask:
    return np.asarray((sides(counts) >= least).any(axis=1))


def _bitsets(others: Ints, lengths: Ints, partners: Ints, sizes: Ints, items: int) -> tuple[Ints, Ints]:
    """A row of bits for each partner, and the word at which each part's baskets start."""
    words = sizes // 64 + 1
    edges = words.cumsum() - words
    # One more row takes the items that are no partners.
    row = np.full(items, len(partners))
    row[partners] = np.arange(len(partners))
    held = np.zeros((len(partners) + 1, 64 * words.sum()), bool)
    held[row[others], ranges(64 * edges, sizes).repeat(lengths)] = True
    return np.packbits(held[:-1], axis=1).view(np.uint64), edges


def _grow(
    bits: Ints, edges: Ints, least: Ints, max_size: int | None, allowance: Allowance
) -> Iterator[tuple[Ints, Ints]]:
    """The frequent sets of rows, a size at a time. Two sets that differ only in their last row make a candidate."""
    sets, family = np.arange(len(bits))[:, None], np.zeros(len(bits), int)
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
    shared = bits[sets[:, 0]]
    for rows in sets.T[1:]:
        shared &= bits[rows]
    return np.add.reduceat(np.bitwise_count(shared), edges, axis=1, dtype=np.int64)
