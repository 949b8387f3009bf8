"""How tight a partition is, how far two agree, and how best to look at one."""

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.methods.patterns.clustering.kmeans import means
from payoff.models.patterns.clusters import OUTSIDE


def distances_between(rows: Floats) -> Floats:
    lengths = np.einsum("ij,ij->i", rows, rows)
    squares = lengths[:, None] - 2 * rows @ rows.T + lengths
    np.fill_diagonal(squares, 0)
    return np.sqrt(squares.clip(0))


def squared_error(rows: Floats, labels: Ints) -> float:
    """The mean squared distance from a row to the mean of its cluster."""
    rows, labels = rows[labels != OUTSIDE], labels[labels != OUTSIDE]
    return float(((rows - means(rows, labels, labels.max() + 1)[labels]) ** 2).sum() / len(rows))


def silhouette(distances: Floats, labels: Ints) -> float | None:
    """The mean over the rows that lie in a cluster. With one cluster there is none."""
    inside = np.flatnonzero(labels != OUTSIDE)
    present, own = np.unique(labels[inside], return_inverse=True)
    if len(present) < 2:
        return None
    members = labels[:, None] == present
    sizes, totals = members.sum(axis=0), (distances @ members)[inside]
    within = totals[np.arange(len(own)), own] / np.maximum(sizes[own] - 1, 1)
    beyond = np.where(members[inside], np.inf, totals / sizes).min(axis=1)
    return float(np.mean((sizes[own] > 1) * (beyond - within) / np.maximum(np.maximum(within, beyond), 1e-300)))


def overlaps(one: Ints, other: Ints) -> Floats:
    """How many rows have each pair of labels. The first row and column are for those outside."""
    width = int(other.max()) + 2
    return np.bincount((one + 1) * width + other + 1, minlength=(int(one.max()) + 2) * width).reshape(-1, width)


def adjusted_rand(one: Ints, other: Ints) -> float:
    """1 for the same partition under any labels, and 0 for what chance would give."""
    table = overlaps(one, other).astype(float)
    both, first, second, every = (
        float(np.sum(sizes * (sizes - 1))) for sizes in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    expected = first * second / max(every, 1)
    room = (first + second) / 2 - expected
    return (both - expected) / room if room else 1.0


def best_jaccards(one: Ints, other: Ints, count: int) -> Floats:
    """For each of the `count` clusters of one partition, how nearly the other has it too."""
    table = overlaps(one, other)
    unions = table.sum(axis=1)[:, None] + table.sum(axis=0) - table
    found = (table / np.maximum(unions, 1))[1:, 1:].max(axis=1, initial=0)
    return np.pad(found, (0, count - len(found)))


def widest_plane(rows: Floats, labels: Ints) -> Floats:
    """The rows in two dimensions: those in which the clusters differ most, or failing that the rows."""
    centred = np.pad(rows - rows.mean(axis=0), ((0, 0), (0, 1)))
    between = means(centred, labels + 1, labels.max() + 2)[labels + 1]
    axes = np.linalg.eigh(between.T @ between + 0.02 * centred.T @ centred)[1][:, :-3:-1]
    return centred @ (axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]]))
