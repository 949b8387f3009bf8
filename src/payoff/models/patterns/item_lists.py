"""From histories and links between items to each user's list, without a table of users by items."""

import numpy as np

from payoff.arrays import Ints
from payoff.models.patterns.histories import Histories, Sparse, sparse_rows
from payoff.models.patterns.products import NONE, dense_products, largest, largest_columns, leading, terms_of
from payoff.models.patterns.runs import blocks, ranges

LINKS_AN_ITEM = 100
# An event with this many after it counts half as much as the latest.
_HALF_WEIGHT_AGE = 3
_OLDEST_AGE, _MOST_EVENTS = 50, 200
# Too little to outrank any link.
_POPULARITY_WEIGHT = 1e-12


def interests(histories: Histories) -> Sparse:
    """How much each item that a user liked says about what comes next."""
    recent = histories.take((histories.age < _OLDEST_AGE) & (histories.places() < _MOST_EVENTS) & histories.liked())
    return recent.matrix((1 / (1 + recent.age / _HALF_WEIGHT_AGE)).astype(np.float32))


def best_items(histories: Histories, links: Sparse, popularity: Ints, top: int) -> Ints:
    """Each user's best unseen items, a row a user. Popularity breaks ties, and fills a list that is short."""
    weights, lists = interests(histories), np.full((histories.users, top), NONE)
    is_clear = terms_of(weights, links)[1]
    for users, scores in dense_products(weights, links, np.flatnonzero(is_clear)):
        seen = histories.of(users)
        scores[seen.user, seen.item] = 0
        best = largest(few := leading(scores, top + 1), top + 1)
        lists[users] = np.append(few.indices, NONE)[best[:, :top]]
        is_clear[users] = (np.diff(np.append(few.data, 0)[best]) < -_POPULARITY_WEIGHT).all(axis=1)
    lists[~is_clear] = _with_popularity(histories.of(np.flatnonzero(~is_clear)), links, popularity, top)
    return lists


def _with_popularity(histories: Histories, links: Sparse, popularity: Ints, top: int) -> Ints:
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
