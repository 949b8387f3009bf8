"""Score every pair two steps apart, a batch of nodes at a time, and keep each node's best."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from payoff.arrays import Floats, Ints
from payoff.methods.patterns.links.graph import Graph, Pairs, joined
from payoff.methods.patterns.links.mix import Scorer
from payoff.models.patterns.runs import blocks, ranges
from payoff.progress import Progress


@dataclass(frozen=True)
class Suggestions:
    """By node, and then best first."""

    pairs: Pairs
    scores: Floats
    ranks: Ints


def suggest(graph: Graph, scorer: Scorer, top: int, progress: Progress) -> Suggestions:
    kept = []
    for pairs in candidates(graph, np.arange(graph.size)):
        kept.append(pairs.take(best(pairs, scorer(graph, pairs), top)))
        progress("Scoring pairs", pairs.first.max(initial=0) / graph.size)
    pairs = joined(kept)
    return Suggestions(pairs, scorer(graph, pairs), ranges(1, np.bincount(pairs.first)))


def candidates(graph: Graph, nodes: Ints) -> Iterator[Pairs]:
    """Each node with the strangers that it reaches through a neighbour other than a hub. Shared hubs still count."""
    adjacency = graph.matrix(np.ones(graph.size))
    _, adamic_adar, allocation = graph.worths
    # One product of complex numbers gives two sums.
    first_steps = [
        graph.matrix(worth * ~graph.is_hub) for worth in (np.ones(graph.size), adamic_adar + 1j * allocation)
    ]
    second_steps = [adjacency, adjacency.astype(complex)]
    to_hubs = graph.matrix(graph.is_hub.astype(float))
    for part in blocks(np.minimum(first_steps[0] @ graph.degrees, graph.size)[nodes]):
        rows = nodes[part]
        counts, sums = (one[rows] @ other for one, other in zip(first_steps, second_steps, strict=True))
        # No term is zero, so both products list the same pairs in the same order.
        first = np.repeat(rows, np.diff(counts.indptr))
        pairs = Pairs(first, counts.indices, counts.data, sums.data.real, sums.data.imag)
        pairs = pairs.take(np.flatnonzero((first != pairs.second) & ~graph.are_linked(first, pairs.second)))
        yield _with_shared_hubs(pairs, to_hubs, graph.worths) if to_hubs.nnz else pairs


def _with_shared_hubs(pairs: Pairs, to_hubs: csr_array, worths: Floats) -> Pairs:
    sums, hubs = np.stack([pairs.common, pairs.adamic_adar, pairs.allocation]), np.diff(to_hubs.indptr)
    for part in blocks(hubs[pairs.first] + hubs[pairs.second]):
        shared = to_hubs[pairs.first[part]].multiply(to_hubs[pairs.second[part]])
        sums[:, part] += [shared @ worth for worth in worths]
    return Pairs(pairs.first, pairs.second, *sums)


def best(pairs: Pairs, scores: Floats, top: int) -> Ints:
    """The rows of each node's `top` pairs, best first. A tie goes to the earlier name."""
    if not len(scores):
        return np.arange(0)
    starts = np.flatnonzero(np.diff(pairs.first, prepend=-1))
    sizes = np.diff(starts, append=len(scores))
    # Sorting values is far quicker than sorting rows, so it first finds roughly each node's lowest score to keep.
    rough = np.repeat(np.arange(len(starts)), sizes) - scores / (2 * scores.max() or 1)
    floors = np.sort(rough)[starts + np.minimum(sizes, top) - 1]
    rows = np.flatnonzero(rough <= np.repeat(floors, sizes))
    rows = rows[np.lexsort((pairs.second[rows], -scores[rows], pairs.first[rows]))]
    return rows[ranges(0, np.unique(pairs.first[rows], return_counts=True)[1]) < top]
