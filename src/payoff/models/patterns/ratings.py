"""The rating that a user would give: the mean, plus the item's and the user's leanings, plus their factors' product."""

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints
from payoff.models.patterns.histories import Histories, Sparse
from payoff.models.patterns.runs import blocks

# Each acts like this many ratings that say "average".
_LEANING_PENALTY, _FACTOR_PENALTY = 5.0, 12.0


class Ratings(msgspec.Struct, frozen=True):
    mean: float
    spread: float
    lowest: float
    highest: float
    # A row an item, in standard units: its leaning, then its factors. Users' rows are worked out from their ratings.
    item_terms: np.ndarray

    def standard(self, histories: Histories) -> Sparse:
        assert histories.rating is not None
        return histories.matrix((histories.rating - self.mean) / self.spread)

    def predicted(self, histories: Histories, user: Ints, item: Ints) -> Floats:
        if not self.item_terms.size:
            return np.full(len(user), self.mean)
        mine, its = best_terms(self.standard(histories), self.item_terms)[user], self.item_terms[item]
        standard = mine[:, 0] + its[:, 0] + (mine[:, 1:] * its[:, 1:]).sum(axis=1)
        return np.clip(self.mean + self.spread * standard, self.lowest, self.highest)


def best_terms(ratings: Sparse, others: Floats) -> Floats:
    """For each row, the leaning and factors that fit its ratings best, given those of the columns: a ridge fit."""
    width = others.shape[1]
    basis = np.column_stack([np.ones(len(others)), others[:, 1:]])
    left, right = np.triu_indices(width)
    products, terms = np.ascontiguousarray(basis[:, left] * basis[:, right]), []
    penalty = np.diag([_LEANING_PENALTY] + [_FACTOR_PENALTY] * (width - 1))
    for rows in blocks(np.full(ratings.shape[0], width**2)):
        part = ratings[rows].copy()
        part.data -= others[:, 0][part.indices]
        moments, grams = part @ basis, np.empty((part.shape[0], width, width))
        part.data[:] = 1
        grams[:, left, right] = grams[:, right, left] = part @ products
        terms.append(np.linalg.solve(grams + penalty, moments[..., None])[..., 0])
    return np.vstack(terms)
