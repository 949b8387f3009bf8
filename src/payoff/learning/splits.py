"""Which rows teach and which rows test, so that every measured row is new to the model that scores it."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError

FOLDS = 4
# Forward in time: where each test period starts, as a share of the rows. The first only advises the second.
_PERIOD_STARTS = (0.25, 0.4, 0.55, 0.7, 0.85)


@dataclass(frozen=True)
class Fold:
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Splits:
    folds: tuple[Fold, ...]
    description: str
    forward: bool = False

    def advisers(self, fold: int) -> list[int]:
        """The folds whose results may choose this fold's settings."""
        return list(range(fold)) if self.forward else [other for other in range(len(self.folds)) if other != fold]

    def measured_folds(self) -> list[int]:
        return list(range(self.forward and len(self.folds) > 1, len(self.folds)))

    def measured_rows(self) -> Ints:
        return np.sort(np.concatenate([self.folds[fold].test for fold in self.measured_folds()]))


def shuffled_splits(classes: Ints, groups: Ints | None, seed: int, folds: int = FOLDS) -> Splits:
    """Folds with like shares of each class, and each group whole in one."""
    units = np.arange(len(classes)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(units)
    if len(sizes) < folds:
        raise InputError(f"the rows fall in {len(sizes)} groups, and validation needs {folds}. Name a finer --group.")
    shuffled = random_stream(seed, "folds").permutation(len(sizes))
    order = shuffled[np.lexsort((-sizes[shuffled], -np.bincount(units, classes)[shuffled]))]
    # Dealt back and forth, so that the first fold does not get the largest of every round.
    turn = np.arange(len(order)) % (2 * folds)
    fold_of = np.empty(len(order), int)
    fold_of[order] = np.minimum(turn, 2 * folds - 1 - turn)
    member = fold_of[units]
    parts = tuple(Fold(np.flatnonzero(member != fold), np.flatnonzero(member == fold)) for fold in range(folds))
    return Splits(
        parts, f"{folds}-fold cross-validation" + ("" if groups is None else " with related rows kept together")
    )


def forward_splits(times: Floats, column: str) -> Splits:
    """Each period is scored by a model of all the earlier ones. Rows of one moment stay together."""
    distinct, counts = np.unique(times, return_counts=True)
    if len(distinct) < 2:
        raise InputError(f"--time {column} has one value, so nothing comes after anything. Drop --time.")
    before = (np.cumsum(counts) - counts)[1:] / len(times)
    starts = np.unique([distinct[1 + np.abs(before - share).argmin()] for share in _PERIOD_STARTS])
    parts = tuple(
        Fold(np.flatnonzero(times < start), np.flatnonzero((times >= start) & (times < end)))
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True)
    )
    return Splits(parts, f"validation forward in time by {column}", forward=True)
