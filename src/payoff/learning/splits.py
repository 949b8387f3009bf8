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
        if not self.forward:
            return [other for other in range(len(self.folds)) if other != fold]
        return [other for other in range(fold) if np.isin(self.folds[other].test, self.folds[fold].train).all()]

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


def forward_splits(times: Floats, column: str, known_from: Floats | None = None) -> Splits:
    """Each period is scored by a model of the earlier rows whose outcome was known when it began."""
    distinct, counts = np.unique(times, return_counts=True)
    if len(distinct) < 2:
        raise InputError(f"--time {column} has one value, so nothing comes after anything. Drop --time.")
    known_from = times if known_from is None else np.fmax(known_from, times)
    can_start = (distinct > distinct[0]) & (distinct >= known_from.min())
    if not can_start.any():
        raise InputError(
            f"every {column} falls before the first outcome was known, so no model could have been tested in time. "
            "Space the dates at least one horizon apart."
        )
    before = (np.cumsum(counts) - counts)[can_start] / len(times)
    starts = np.unique([distinct[can_start][np.abs(before - share).argmin()] for share in _PERIOD_STARTS])
    parts = tuple(
        Fold(np.flatnonzero((times < start) & (known_from <= start)), np.flatnonzero((times >= start) & (times < end)))
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True)
    )
    return Splits(parts, f"validation forward in time by {column}", forward=True)
