"""Which rows teach and which rows test, so that every measured row is new to the model that scores it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.tables.numbers import typed_number

FOLDS = 4
MOST_FOLDS = 1000
_MOST_AVERAGED = 10
_COMMON = 200
# Forward in time: where each test period starts, as a share of the rows. The first only advises the second.
_PERIOD_STARTS = (0.25, 0.4, 0.55, 0.7, 0.85)


@dataclass(frozen=True)
class Fold:
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Splits:
    """No row is tested in two folds."""

    folds: tuple[Fold, ...]
    # For each fold, the folds whose results may choose its settings.
    advisers: tuple[tuple[int, ...], ...]
    # The folds whose rows are measured. The rest only advise.
    measured: tuple[int, ...]
    description: str
    forward: bool = False

    @property
    def can_average(self) -> bool:
        """Whether the folds' models between them have seen every row, and are few enough to keep."""
        return not self.forward and len(self.measured) == len(self.folds) <= _MOST_AVERAGED

    def rows_of(self, folds: Sequence[int]) -> Ints:
        return np.concatenate([np.arange(0), *(self.folds[fold].test for fold in folds)])

    def measured_rows(self) -> Ints:
        return np.sort(self.rows_of(self.measured))


def chosen_splits(validation: str | int | float, classes: Ints, groups: Ints | None, seed: int) -> Splits:
    """`validation` is a number of folds, a share to hold out, "holdout", or "loo" for leave-one-out."""
    name = str(validation).lower().replace("-", "").replace("_", "")
    if name in ("loo", "leaveoneout"):
        units = len(classes) if groups is None else len(np.unique(groups))
        if units > MOST_FOLDS:
            raise InputError(
                f"leaving one out would fit {units:,} models, and the limit is {MOST_FOLDS:,}. Use --validation 10."
            )
        return shuffled_splits(classes, groups, seed, units, "leave-one-out validation")
    amount = 0.25 if name == "holdout" else typed_number(validation, "--validation") if name[:1].isdigit() else 0
    if 0 < amount <= 0.5:
        return _holdout_splits(classes, groups, seed, amount)
    if amount % 1 or not 2 <= amount <= MOST_FOLDS:
        raise InputError(
            f'--validation is a number of folds, a share up to 50% to hold out, or loo; not "{validation}".'
        )
    return shuffled_splits(classes, groups, seed, int(amount))


def shuffled_splits(classes: Ints, groups: Ints | None, seed: int, folds: int = FOLDS, name: str = "") -> Splits:
    """Each group is whole in one fold, and a rare class is shared out evenly.

    Common classes are left to chance: in evened folds the other rows know a fold's rate, which flatters its profit.
    """
    counts = np.bincount(classes)
    classes = classes if counts[counts > 0].min() < _COMMON else np.zeros_like(classes)
    turn = _turns(classes, groups, seed, folds) % (2 * folds)
    # Dealt back and forth, so that the first fold does not get the largest group of every round.
    member = np.minimum(turn, 2 * folds - 1 - turn)
    return Splits(
        tuple(Fold(np.flatnonzero(member != fold), np.flatnonzero(member == fold)) for fold in range(folds)),
        tuple(tuple(other for other in range(folds) if other != fold) for fold in range(folds)),
        tuple(range(folds)),
        (name or f"{folds}-fold cross-validation") + ("" if groups is None else " with related rows kept together"),
    )


def folds_within(rows: Ints, classes: Ints, groups: Ints | None, seed: int, folds: int) -> list[Fold]:
    """Folds of these rows alone, by which to choose something. Groups stay whole where there are enough."""
    own = groups[rows] if groups is not None and len(np.unique(groups[rows])) >= folds else None
    inner = shuffled_splits(classes[rows], own, seed, min(folds, max(len(rows), 2)))
    return [Fold(rows[fold.train], rows[fold.test]) for fold in inner.folds]


def _turns(classes: Ints, groups: Ints | None, seed: int, fewest: int) -> Ints:
    """For each row, its group's place in a shuffled order that runs through one class after another."""
    units = np.arange(len(classes)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(units)
    if len(sizes) < fewest:
        raise InputError(f"the rows fall in {len(sizes)} groups, and validation needs {fewest}. Name a finer --group.")
    shuffled = random_stream(seed, "folds").permutation(len(sizes))
    order = shuffled[np.lexsort((-sizes[shuffled], -np.bincount(units, classes)[shuffled]))]
    return np.argsort(order)[units]


def _holdout_splits(classes: Ints, groups: Ints | None, seed: int, share: float) -> Splits:
    """Settings are chosen by folds of the other rows, so the hold-out chooses nothing."""
    turn = _turns(classes, groups, seed, max(round(1 / share), 2 * FOLDS))
    held = np.floor((turn + 1) * share) > np.floor(turn * share)
    rest = np.flatnonzero(~held)
    inner = shuffled_splits(classes[rest], None if groups is None else groups[rest], seed, FOLDS - 1)
    folds = (*(Fold(rest[fold.train], rest[fold.test]) for fold in inner.folds), Fold(rest, np.flatnonzero(held)))
    return Splits(folds, (*inner.advisers, inner.measured), (FOLDS - 1,), f"a hold-out of {words.percent(share)}")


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
    folds = tuple(
        Fold(np.flatnonzero((times < start) & (known_from <= start)), np.flatnonzero((times >= start) & (times < end)))
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True)
    )
    advisers = tuple(
        tuple(other for other in range(place) if known_from[folds[other].test].max() <= start)
        for place, start in enumerate(starts)
    )
    measured = tuple(range(len(folds) > 1, len(folds)))
    return Splits(folds, advisers, measured, f"validation forward in time by {column}", forward=True)
