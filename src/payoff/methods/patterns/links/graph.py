"""An undirected graph of numbered nodes, and what pairs of them have in common."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from payoff.arrays import Floats, Ints, Mask
from payoff.models.patterns.runs import blocks, ranges

# A node with more neighbours is a hub. Its pairs of neighbours are too many to list, and say little.
MOST_NEIGHBOURS = 2000


@dataclass(frozen=True)
class Pairs:
    """Pairs of nodes, with sums over the neighbours that each pair shares."""

    first: Ints
    second: Ints
    common: Floats
    adamic_adar: Floats
    allocation: Floats

    def take(self, rows: Ints | Mask) -> "Pairs":
        return Pairs(*(values[rows] for values in vars(self).values()))


def joined(parts: list[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Graph:
    size: int
    # Each link once, as its `key`, sorted.
    links: Ints

    def key(self, first: Ints, second: Ints) -> Ints:
        """One number for a pair, whichever way round it is given."""
        return np.minimum(first, second).astype(np.int64) * self.size + np.maximum(first, second)

    def ends(self, keys: Ints) -> tuple[Ints, Ints]:
        return keys // self.size, keys % self.size

    def without(self, keys: Ints) -> "Graph":
        return Graph(self.size, np.delete(self.links, np.searchsorted(self.links, keys)))

    @cached_property
    def arcs(self) -> Ints:
        """Each link in both directions, sorted, so that a node's neighbours lie together."""
        low, high = self.ends(self.links)
        return np.sort(np.concatenate([self.links, high * self.size + low]))

    @cached_property
    def neighbours(self) -> Ints:
        return (self.arcs % self.size).astype(np.int32)

    @cached_property
    def degrees(self) -> Ints:
        return np.bincount(self.neighbours, minlength=self.size)

    @cached_property
    def starts(self) -> Ints:
        return np.append(0, np.cumsum(self.degrees)).astype(np.int32)

    @cached_property
    def is_hub(self) -> Mask:
        return self.degrees > MOST_NEIGHBOURS

    @cached_property
    def worths(self) -> Floats:
        """What each node adds, as a shared neighbour, to each of the sums in `Pairs`."""
        degrees = np.maximum(self.degrees, 2)
        return np.stack([np.ones(self.size), 1 / np.log(degrees), 1 / degrees])

    def matrix(self, by_neighbour: Floats) -> csr_array:
        """The adjacency matrix with each column multiplied by its node's value."""
        parts = by_neighbour[self.neighbours], self.neighbours, self.starts
        matrix = csr_array(parts, shape=(self.size, self.size), copy=True)
        matrix.eliminate_zeros()
        return matrix

    def neighbours_of(self, node: int) -> Ints:
        return self.neighbours[self.starts[node] : self.starts[node + 1]]

    def are_linked(self, first: Ints, second: Ints) -> Mask:
        return is_among(first.astype(np.int64) * self.size + second, self.arcs)

    def shared(self, first: Ints, second: Ints, worths: Floats) -> Floats:
        """Each row of `worths` summed over each pair's shared neighbours, found from the end that has fewer."""
        turned = self.degrees[first] > self.degrees[second]
        few, many = np.where(turned, second, first), np.where(turned, first, second)
        sums = np.zeros((len(worths), len(first)))
        # Looking up one node's neighbours after another's keeps the search in the cache.
        order = np.argsort(many, kind="stable")
        for part in blocks(self.degrees[few[order]]):
            rows = order[part]
            counts = self.degrees[few[rows]]
            pair = np.repeat(np.arange(len(rows)), counts)
            via = self.neighbours[ranges(self.starts[few[rows]], counts)]
            found = self.are_linked(many[rows][pair], via)
            pair, via = pair[found], via[found]
            sums[:, rows] = [np.bincount(pair, worth[via], len(rows)) for worth in worths]
        return sums

    def measured(self, keys: Ints) -> tuple[Pairs, Floats]:
        """The pairs, and how many of the neighbours that each shares are not hubs."""
        ends = self.ends(keys)
        *sums, ordinary = self.shared(*ends, np.vstack([self.worths, ~self.is_hub]))
        return Pairs(*ends, *sums), ordinary

    def jaccard(self, pairs: Pairs) -> Floats:
        return pairs.common / np.maximum(self.degrees[pairs.first] + self.degrees[pairs.second] - pairs.common, 1)


def is_among(keys: Ints, ordered: Ints) -> Mask:
    if not len(ordered):
        return np.zeros(len(keys), bool)
    return np.asarray(ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys)
