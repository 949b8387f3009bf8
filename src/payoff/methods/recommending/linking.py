"""The methods. Each links an item to the few that it most leads to, so that one rule makes lists and reasons."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array, diags_array, vstack

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.models.patterns.histories import Histories, Sparse, sparse_rows
from payoff.models.patterns.item_lists import LINKS_AN_ITEM
from payoff.models.patterns.products import NONE, dense_products, largest, leading, terms_of
from payoff.models.patterns.runs import blocks

POPULARITY = "popularity"
METHODS = {
    POPULARITY: "The same best sellers for everyone",
    "neighbours": "Items that the same users take",
    "factors": "Items that suit the same hidden tastes",
    "ridge": "A regression of each item on those taken before and beside it",
    "content": "Items that are described alike",
}
# Dense work is over this many of the most popular items, however many there are.
HEAD = 1_500
# Events go together when they fall in one stretch of a user's history.
_STRETCH, _UNTIMED_STRETCH = 25, 200
_NEIGHBOUR_SHRINKAGE = 20
_RIDGE_PENALTY, _NEXT_STRETCH_WEIGHT, _NEXT_EVENTS = 200, 0.5, 3
_FACTORS, _POWER_STEPS = 32, 6
# A borrowed link is trusted this much less than a learned one.
_BORROWED = 0.5
_NEW_ITEMS_AN_ITEM, _LOOK_ALIKES = 2, 5
# A word leads only to this many of its most popular items, so that a common word does not pair all with all.
_ITEMS_A_TERM = 200


@dataclass(frozen=True)
class Linker:
    histories: Histories
    content: Sparse | None
    seed: int

    def methods(self) -> list[str]:
        return [name for name in METHODS if name != "content" or self.content is not None]

    def links(self, method: str) -> Sparse:
        """An item that a method knows nothing of borrows links from neighbours, or else from content."""
        if method == POPULARITY:
            return csr_array((self.histories.items,) * 2, dtype=np.float32)
        if method in ("factors", "ridge"):
            own = self._within_head(self._ridge() if method == "ridge" else self._factors())
            links = _filled(own, self._neighbours)
        else:
            links = self._content if method == "content" else self._neighbours
        if self.content is not None:
            links = _filled(links, self._content)
            links = links + diags_array(_BORROWED * _strongest(links)) @ _pruned(
                self.look_alikes.T.tocsr(), _NEW_ITEMS_AN_ITEM
            )
        return csr_array(links, dtype=np.float32)

    @cached_property
    def popularity(self) -> Ints:
        return self.histories.popularity()

    @cached_property
    def new_items(self) -> Ints:
        return np.flatnonzero(np.bincount(self.histories.item, minlength=self.histories.items) == 0)

    @cached_property
    def look_alikes(self) -> Sparse:
        """For each item with no events, the others that are described most like it. Popularity breaks ties."""
        assert self.content is not None
        is_new = np.isin(np.arange(self.histories.items), self.new_items).astype(np.float32)
        return _strongest_products(diags_array(is_new) @ self.content, self._described(0.01), _LOOK_ALIKES)

    @cached_property
    def _head(self) -> Ints:
        return np.argsort(-self.popularity, kind="stable")[: min(HEAD, np.count_nonzero(self.popularity))]

    @cached_property
    def _liked(self) -> Histories:
        return self.histories.take(self.histories.liked())

    @cached_property
    def _opens_stretch(self) -> Ints:
        return np.flatnonzero(self._liked.places() % (_STRETCH if self._liked.age.any() else _UNTIMED_STRETCH) == 0)

    @cached_property
    def _stretches(self) -> Sparse:
        """Stretches by items. A user's stretches are in a run, latest first."""
        item = self._liked.item
        lengths = np.diff(self._opens_stretch, append=len(item))
        return sparse_rows(np.ones(len(item), np.float32), item, lengths, self.histories.items)

    @cached_property
    def _together(self) -> Floats:
        head = self._stretches[:, self._head]
        return _crossed(head, head)

    @cached_property
    def _neighbours(self) -> Sparse:
        """Cosine similarity, shrunk where it rests on few users."""
        roots = np.sqrt(self.popularity, dtype=np.float32)
        return _strongest_products(self._stretches.T.tocsr(), self._stretches, LINKS_AN_ITEM, roots)

    def _factors(self) -> Floats:
        """The leading singular vectors, by subspace iteration."""
        shape = (len(self._head), int(np.clip(len(self._head) // 8, 1, _FACTORS)))
        factors = random_stream(self.seed, "factors").standard_normal(shape, np.float32)
        for _ in range(_POWER_STEPS):
            factors = np.linalg.qr(self._together @ factors)[0]
        return factors @ factors.T

    def _ridge(self) -> Floats:
        """Steck's closed form (EASE, 2019), with what came next added to the targets. No item may predict itself."""
        diagonal, inverse, targets = np.diag_indices(len(self._head)), self._together.copy(), self._following()
        inverse[diagonal] += _RIDGE_PENALTY
        targets[diagonal] -= _RIDGE_PENALTY
        inverse = inv(inverse.T, overwrite_a=True, check_finite=False).T
        # Off the diagonal, this is inverse @ (together + following).
        weights = inverse @ targets
        weights -= np.multiply(inverse, (weights[diagonal] + 1) / inverse[diagonal], out=targets)
        return weights

    def _following(self) -> Floats:
        """How often one popular item came soon after another."""
        liked, head = self._liked, self._head
        if not liked.age.any():
            return np.zeros_like(self._together)
        owner, stretches = liked.user[self._opens_stretch], self._stretches[:, head]
        later = np.flatnonzero(owner[1:] == owner[:-1])
        counts = _crossed(stretches[later + 1], _NEXT_STRETCH_WEIGHT * stretches[later])
        place = np.full(liked.items, NONE, np.int32)
        place[head] = np.arange(len(head))
        place = place[liked.item]
        for lag in range(1, _NEXT_EVENTS + 1):
            first, then = place[lag:], place[:-lag]
            follows = (liked.user[lag:] == liked.user[:-lag]) & (liked.age[lag:] > liked.age[:-lag])
            follows &= (first != NONE) & (then != NONE)
            np.add.at(counts.ravel(), (first * len(head) + then)[follows], np.float32(1 / lag))
        return counts

    @cached_property
    def _content(self) -> Sparse:
        """Among items that are alike, the more popular comes first."""
        return _strongest_products(self.content, self._described(0.5), LINKS_AN_ITEM)

    def _described(self, power: float) -> Sparse:
        """Terms by the items that have been liked, each weighted by this power of its popularity."""
        assert self.content is not None
        appeal = diags_array(self.popularity.astype(np.float32) ** power)
        kept = _pruned(((self.content > 0).T @ appeal).tocsr(), _ITEMS_A_TERM)
        return csr_array(kept.multiply(self.content.T))

    def _within_head(self, weights: Floats) -> Sparse:
        """The strongest links among the head's items. It overwrites the diagonal."""
        np.fill_diagonal(weights, 0)
        head, links = self._head, _pruned(leading(weights, LINKS_AN_ITEM), LINKS_AN_ITEM).tocoo()
        return csr_array((links.data, (head[links.row], head[links.col])), (self.histories.items,) * 2)


def _crossed(first: Sparse, second: Sparse) -> Floats:
    """`first.T @ second`."""
    return np.vstack([cells for _, cells in dense_products(first.T.tocsr(), second, np.arange(first.shape[1]))])


def _strongest_products(left: Sparse, right: Sparse, most: int, roots: Floats | None = None) -> Sparse:
    """Each row's largest cells in `left @ right`, off the diagonal. With `roots`, they become shrunk cosines."""
    (terms, is_full), parts = terms_of(left, right), []
    full, thin = np.flatnonzero(is_full), np.flatnonzero(~is_full)
    for rows, cells in dense_products(left, right, full):
        cells[np.arange(len(rows)), rows] = 0
        if roots is not None:
            cells /= roots[rows, None] * roots + _NEIGHBOUR_SHRINKAGE
        parts.append(_pruned(leading(cells, most), most))
    for part in blocks(terms[thin] + most):
        product = left[thin[part]] @ right
        source = np.repeat(thin[part], np.diff(product.indptr))
        product.data *= source != product.indices
        if roots is not None:
            product.data /= roots[source] * roots[product.indices] + _NEIGHBOUR_SHRINKAGE
        parts.append(_pruned(product, most))
    return vstack(parts, format="csr")[np.argsort(np.append(full, thin))]


def _pruned(links: Sparse, most: int) -> Sparse:
    found = largest(links, most)
    kept = np.sort(found[found != NONE])
    return sparse_rows(links.data[kept], links.indices[kept], (found != NONE).sum(axis=1), links.shape[1])


def _strongest(links: Sparse) -> Floats:
    strongest, filled = np.zeros(links.shape[0], np.float32), np.diff(links.indptr) > 0
    strongest[filled] = np.maximum.reduceat(links.data, links.indptr[:-1][filled])
    return strongest


def _filled(links: Sparse, spare: Sparse) -> Sparse:
    """Empty rows take the spare's, brought to the same scale."""
    own, other = _strongest(links), _strongest(spare)
    both = (own > 0) & (other > 0)
    scale = _BORROWED * np.median(own[both] / other[both]) if both.any() else 1.0
    return links + diags_array(((own == 0) * scale).astype(np.float32)) @ spare
