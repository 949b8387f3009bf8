"""k-means, with greedy k-means++ starts. A whole search takes less time than scikit-learn takes to import."""

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.models.patterns.clusters import Regions, nearest

_MOST_STEPS, _FEW = 100, 4
_ROWS_FOR_STARTS = 1500
# A step that saves less than this share of the squared error ends the descent.
_ROUGHLY, _CLOSELY = 1e-3, 1e-5


def kmeans(rows: Floats, k: int, starts: int, random: np.random.Generator) -> Regions:
    """The best of several starts. It has fewer than k centres where there are fewer distinct rows."""
    few = rows[random.permutation(len(rows))[:_ROWS_FOR_STARTS]]
    # Only the last start sees every row, and so a small, far group that the few might lack.
    seeds = [*(_seeds(few, k, random) for _ in range(starts - 1)), _seeds(rows, k, random)]
    # Where most columns are noise, chance seldom gives a start along the one that is not.
    seeds[:0] = _splits(few, k, random)
    tried = [_descend(few, centres, _ROUGHLY) for centres in seeds[:-1]]
    finalists = [min(tried, key=lambda each: each[1])[0], seeds[-1]] if tried else seeds
    best = min((_descend(rows, centres, _ROUGHLY) for centres in finalists), key=lambda each: each[1])[0]
    return Regions(best, np.arange(len(best)))


def slanted(rows: Floats, random: np.random.Generator) -> Regions:
    """Two halves, found with every direction given the same spread, which parts long groups that lie side by side."""
    middle = rows.mean(axis=0)
    variances, axes = np.linalg.eigh((rows - middle).T @ (rows - middle) / len(rows))
    whiten = axes / np.sqrt(variances + 1e-3 * variances.max())
    centres = kmeans((rows - middle) @ whiten, 2, _FEW, random).points
    # The same border, as two points that mirror each other in it.
    border, across = middle + centres.mean(axis=0) @ np.linalg.inv(whiten), whiten @ (centres[-1] - centres[0])
    return Regions(np.array([border - across, border + across]), np.arange(2))


def settled(rows: Floats, centres: Floats) -> Floats:
    """The same centres, moved to the means of these rows, unless that would make other clusters of them."""
    moved = _descend(rows, centres, _CLOSELY)[0]
    few = rows[:_ROWS_FOR_STARTS]
    is_alike = len(moved) == len(centres) and np.mean(nearest(few, moved)[0] == nearest(few, centres)[0]) > 0.9
    return moved if is_alike else centres


def means(rows: Floats, labels: Ints, count: int) -> Floats:
    members = (labels == np.arange(count)[:, None]).astype(rows.dtype)
    return members @ rows / np.maximum(members.sum(axis=1), 1)[:, None]


def _seeds(rows: Floats, k: int, random: np.random.Generator) -> Floats:
    lengths = np.einsum("ij,ij->i", rows, rows)
    chosen = [int(random.integers(len(rows)))]
    squares = ((rows - rows[chosen[0]]) ** 2).sum(axis=1)
    while len(chosen) < k and (running := np.cumsum(squares))[-1] > 1e-9:
        offers = np.searchsorted(running, running[-1] * random.random(3 + int(np.log(k))))
        after = np.minimum(squares, lengths[offers, None] - 2 * rows[offers] @ rows.T + lengths).clip(0)
        best = int(after.sum(axis=1).argmin())
        chosen.append(int(offers[best]))
        squares = after[best]
    return rows[chosen]


def _splits(rows: Floats, k: int, random: np.random.Generator) -> list[Floats]:
    """Starts from the flattest features alone, where groups are likeliest."""
    centred = (rows - rows.mean(axis=0)) ** 2
    peakedness = (centred**2 + 1e-12).mean(axis=0) / (centred.mean(axis=0) ** 2 + 1e-24)
    starts = []
    for feature in np.argsort(peakedness, kind="stable")[:2] if k <= _FEW else ():
        values = rows[:, [feature]]
        centres = _descend(values, _seeds(values, k, random), _ROUGHLY)[0]
        if len(centres) == k:
            starts.append(means(rows, nearest(values, centres)[0], k))
    return starts


def _descend(rows: Floats, centres: Floats, tolerance: float) -> tuple[Floats, float]:
    """Lloyd's steps. Returns the centres and their squared error."""
    total, error = float(np.einsum("ij,ij->", rows, rows)), np.inf
    for _ in range(_MOST_STEPS):
        scores = (-2 * centres) @ rows.T
        scores += (centres**2).sum(axis=1)[:, None]
        least = scores.min(axis=0)
        members = scores == least
        if np.count_nonzero(members) > len(rows):
            members = scores.argmin(axis=0) == np.arange(len(centres))[:, None]
        sizes = members.sum(axis=1)
        centres = members[sizes > 0].astype(rows.dtype) @ rows / sizes[sizes > 0, None]
        before, error = error, total + float(least.sum())
        if before - error <= tolerance * abs(error):
            break
    return centres, error
