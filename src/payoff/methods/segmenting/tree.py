"""Grow a tree one best split at a time, so that its first splits are every smaller tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.chance import random_stream
from payoff.learning.splits import Fold
from payoff.measures.intervals import Sampling, standard_error
from payoff.measures.scorecard import row_losses
from payoff.methods.segmenting.scales import Scale

_FEWEST_ROWS, _LEAST_SHARE = 15, 0.01
MOST_ROWS = 100_000
# By chance alone, the best set of a category's levels gains about this much log likelihood for each level.
_LUCK_PER_LEVEL = 0.35


@dataclass(frozen=True)
class Split:
    """The tree's split number k sends the rows of `node` to node 2k + 1 if their bin is in `left`, else to 2k + 2."""

    node: int
    scale: Scale
    left: Mask
    gain: float


@dataclass(frozen=True)
class Grower:
    scales: Sequence[Scale]
    truth: Floats
    weights: Floats
    # 0 for a number.
    classes: int
    seed: int

    def grow(self, rows: Ints, most_leaves: int) -> list[Split]:
        if len(rows) > MOST_ROWS:
            rows = np.sort(random_stream(self.seed, "tree").choice(rows, MOST_ROWS, replace=False))
        fewest = max(_FEWEST_ROWS, _LEAST_SHARE * len(rows))
        splits: list[Split] = []
        offers: list[tuple[Split, Ints]] = []
        fresh = {0: rows}
        while len(splits) + 1 < most_leaves:
            offers += [(split, own) for node, own in fresh.items() if (split := self._best_split(node, own, fewest))]
            if not offers:
                break
            split, own = offers.pop(int(np.argmax([split.gain for split, _ in offers])))
            goes_left = split.left[split.scale.bins[own]]
            fresh = {2 * len(splits) + 1: own[goes_left], 2 * len(splits) + 2: own[~goes_left]}
            splits.append(split)
        return splits

    def predictions(self, splits: Sequence[Split], fold: Fold) -> Floats:
        """For the test rows, their leaf's mean or class shares among the training rows, with one average row added."""
        totals = self._totals(leaves_of(splits, fold.train), fold.train, 2 * len(splits) + 1, self.truth[fold.train])
        whole = totals.sum(axis=0) + 0.5 * bool(self.classes)
        totals = totals + whole / self._weight(whole)
        means = totals / self._weight(totals)[:, None]
        return (means if self.classes > 2 else means[:, 1])[leaves_of(splits, fold.test)]

    def losses_by_size(self, folds: Sequence[Fold], most_leaves: int) -> Floats:
        """Each tested row's loss under trees of 1 to `most_leaves` leaves."""
        parts = []
        for fold in folds:
            splits, truth = self.grow(fold.train, most_leaves), self.truth[fold.test]
            losses = [
                row_losses(truth, self.predictions(splits[:size], fold), is_number=not self.classes)
                for size in range(len(splits) + 1)
            ]
            parts.append(np.array(losses + losses[-1:] * (most_leaves - len(losses))))
        return np.hstack(parts)

    def _totals(self, bins: Ints, rows: Ints, size: int, truth: Floats) -> Floats:
        """For each bin, the weight of each class; or, for a number, the weight and the weighted sum."""
        weights = self.weights[rows]
        if not self.classes:
            return np.column_stack([np.bincount(bins, weights, size), np.bincount(bins, weights * truth, size)])
        cells = bins.astype(np.intp) * self.classes + truth.astype(np.intp)
        return np.bincount(cells, weights, size * self.classes).reshape(size, -1)

    def _weight(self, totals: Floats) -> Floats:
        return np.maximum(totals.sum(axis=-1) if self.classes else totals[..., 0], 1e-12)

    def _fit(self, totals: Floats) -> Floats:
        """Minus the entropy of the rows, or half the squares that their mean explains."""
        if not self.classes:
            return totals[..., 1] ** 2 / self._weight(totals) / 2
        return (totals * np.log(np.maximum(totals, 1e-12) / self._weight(totals)[..., None])).sum(axis=-1)

    def _best_split(self, node: int, rows: Ints, fewest: float) -> Split | None:
        truth = self.truth[rows]
        if len(rows) < 2 * fewest or np.ptp(truth) == 0:
            return None
        truth, noise = (truth, 1.0) if self.classes else (truth - truth.mean(), float(truth.var()))
        best = None
        for scale in self.scales:
            bins = scale.bins[rows]
            totals, counts = self._totals(bins, rows, scale.size, truth), np.bincount(bins, minlength=scale.size)
            sides = _thresholds(scale.size) if scale.field.is_numeric else self._sets(totals, counts)
            left_rows, left, whole = sides @ counts, sides @ totals, totals.sum(axis=0)
            gains = self._fit(left) + self._fit(whole - left) - self._fit(whole)
            gains[np.minimum(left_rows, len(rows) - left_rows) < fewest] = 0
            luck = 1 if scale.field.is_numeric else np.count_nonzero(counts) - 1
            place = int(gains.argmax())
            gain = float(gains[place] - _LUCK_PER_LEVEL * luck * noise)
            if gain > (best.gain if best else 0):
                # A blank or a level that no row here has goes with the majority.
                unseen = counts == 0
                unseen[:-1] &= not scale.field.is_numeric
                best = Split(node, scale, np.where(unseen, 2 * left_rows[place] >= len(rows), sides[place]), gain)
        return best

    def _sets(self, totals: Floats, counts: Ints) -> Mask:
        """Levels in order of their outcome, cut at each place: for two classes or a number, the best set is one."""
        weight = self._weight(totals)[:, None]
        departures = totals / weight - totals.sum(axis=0) / weight.sum()
        axis = np.linalg.eigh((weight * departures).T @ departures)[1][:, -1] if self.classes > 2 else np.array([0, 1])
        ranks = np.argsort(np.argsort(np.where(counts > 0, departures @ axis, np.inf), kind="stable"))
        return ranks <= np.arange(np.count_nonzero(counts))[:, None]


def _thresholds(size: int) -> Mask:
    """Every cut, with the blanks above it and then below it."""
    below = np.tri(size - 1, size, dtype=bool)
    return np.vstack([below, below[:-1] | (np.arange(size) == size - 1)])


def leaves_of(splits: Sequence[Split], rows: Ints) -> Ints:
    nodes = np.zeros(len(rows), np.intp)
    for number, split in enumerate(splits):
        here = np.flatnonzero(nodes == split.node)
        nodes[here] = 2 * number + 2 - split.left[split.scale.bins[rows[here]]]
    return nodes


def simplest_size(losses: Floats, sampling: Sampling) -> int:
    """The fewest leaves whose loss is within one standard error of the least, compared row by row."""
    extra = losses - losses[(losses @ sampling.weights).argmin()]
    return next(
        size for size, own in enumerate(extra, 1) if own @ sampling.weights <= standard_error(sampling.deviations(own))
    )
