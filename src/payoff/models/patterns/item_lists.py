"""From histories and links between items to each user's list, without a table of users by items."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from payoff.arrays import Ints
from payoff.models.patterns.histories import Histories, Sparse, sparse_rows
from payoff.models.patterns.runs import ranges

LINKS_AN_ITEM = 100
CELLS_AT_ONCE = 400_000
NONE = -1
# An event with this many after it counts half as much as the latest.
_HALF_WEIGHT_AGE = 3
_OLDEST_AGE, _MOST_EVENTS = 50, 200
# Too little to outrank any link.
_POPULARITY_WEIGHT = 1e-12


def blocks(costs: Ints) -> Iterator[slice]:
    """Runs of rows whose costs add up to about CELLS_AT_ONCE."""
    cuts = np.flatnonzero(np.diff(np.cumsum(costs) // CELLS_AT_ONCE)) + 1
    return (slice(*ends) for ends in pairwise([0, *cuts, len(costs)]))


def largest(matrix: Sparse, most: int) -> Ints:
    """For each row, where in `matrix.data` its largest positive values are, best first, then NONE."""
    lengths = np.diff(matrix.indptr)
    found = np.full((len(lengths), most), NONE)
    # Rows of like length are padded to one width, so that a long row does not widen the rest.
    widths = np.where(lengths > 0, 2 ** np.ceil(np.log2(np.maximum(lengths, 1))), 0).astype(int)
    for width in np.unique(widths[widths > 0]):
        rows = np.flatnonzero(widths == width)
        first = matrix.indptr[rows, None]
        losses = np.where(
            np.arange(width) < lengths[rows, None], -matrix.data.take(first + np.arange(width), mode="clip"), 0
        )
        best = np.argpartition(losses, min(most, width) - 1, axis=1)[:, :most]
        best = np.take_along_axis(best, np.argsort(np.take_along_axis(losses, best, 1), axis=1, kind="stable"), 1)
        found[rows, : best.shape[1]] = np.where(np.take_along_axis(losses, best, 1) < 0, first + best, NONE)
    return found


def largest_columns(matrix: Sparse, most: int) -> Ints:
    return np.append(matrix.indices, NONE)[largest(matrix, most)]


def interests(histories: Histories) -> Sparse:
    """How much each item that a user liked says about what comes next."""
    recent = histories.take((histories.age < _OLDEST_AGE) & (histories.places() < _MOST_EVENTS) & histories.liked())
    return recent.matrix((1 / (1 + recent.age / _HALF_WEIGHT_AGE)).astype(np.float32))


def best_items(histories: Histories, links: Sparse, popularity: Ints, top: int) -> Ints:
    """Each user's best unseen items, a row a user. Popular items fill a list that the links leave short."""
    weights, seen = interests(histories), histories.matrix(np.full(len(histories.user), -np.inf))
    popular = np.argsort(-popularity, kind="stable")[: np.count_nonzero(popularity)]
    spares = np.minimum(histories.lengths() + top, len(popular))
    lists = []
    for users in blocks(np.minimum(np.diff(weights.indptr) * LINKS_AN_ITEM, histories.items) + spares + top):
        rank = ranges(0, spares[users])
        filling = sparse_rows(_POPULARITY_WEIGHT / (1 + rank), popular[rank], spares[users], histories.items)
        lists.append(largest_columns(weights[users] @ links + (filling + seen[users]), top))
    return np.vstack(lists)


def causes(histories: Histories, links: Sparse, user: Ints, item: Ints) -> Ints:
    """For each recommendation, the user's own item that added most to it, or NONE where it is only popular."""
    weights, found = interests(histories), np.full(len(user), NONE)
    for part in blocks(np.diff(weights.indptr)[user]):
        shares = weights[user[part]]
        if shares.nnz:
            shares.data = shares.data * links[shares.indices, np.repeat(item[part], np.diff(shares.indptr))]
            found[part] = largest_columns(shares, 1)[:, 0]
    return found
