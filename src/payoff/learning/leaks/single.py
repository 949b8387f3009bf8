"""Columns that give the target away by themselves."""

from collections.abc import Iterator

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.learning.target import Target
from payoff.measures.bins import quantile_edges
from payoff.measures.information import contingency, entropy, held_out_gain
from payoff.tables.column import Field

# Shares of the target's entropy. A column shaped just like the target needs less to be taken for a copy.
_GIVES_AWAY, _COPY_WITH_SLIPS = 0.95, 0.8
_BINS = 100
# An honest cause may rule a rare outcome out, but seldom makes it certain, so less is asked of the rarer side.
_LEAST_FILLED_IF_RARE, _LEAST_FILLED, _MOST_STRAYS = 0.05, 0.25, 0.005


def why_leak(field: Field, target: Target) -> str | None:
    if gives_away(field, target):
        return f"alone it gives away {target.column}"
    # A yes-or-no column that is only ever yes for one class is common, and often honest.
    if field.distinct > 2 or field.values.has_nulls():
        for filled in (_is_filled(field), _is_unusual(field)):
            if any(_only_where(filled, side) for side in _sides(target)):
                return f"it is blank, zero or fixed for all but one outcome of {target.column}"
    return None


def is_outcome_amount(amount: Field, target: Target) -> bool:
    """Money that only one outcome has, a few strays aside, is part of that outcome, however few rows have it."""
    filled = _is_filled(amount)
    for side in _sides(target):
        if side.any() and not side.all() and filled[~side].mean() <= 0.1 * filled[side].mean():
            from scipy.special import bdtrc

            inside, total = int((filled & side).sum()), int(filled.sum())
            if bdtrc(inside - 1, total, side.mean()) < 1e-3:
                return True
    return False


def levels_of(field: Field) -> Ints:
    if not field.is_numeric:
        return field.codes
    values = field.numbers()
    edges = quantile_edges(values, int(np.clip(len(values) // 40, 5, _BINS)))
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def share_explained(field: Field, target: Target) -> float:
    counts = contingency(levels_of(field), target.classes)
    return held_out_gain(counts) / max(float(entropy(counts.sum(axis=0))), 1e-12)


def gives_away(field: Field, target: Target) -> bool:
    if field.distinct < 2:
        return field.distinct == 1 and share_explained(field, target) >= _COPY_WITH_SLIPS
    if target.kind == "number":
        return _recodes_number(field, target.truth)
    needed = _COPY_WITH_SLIPS if field.distinct == len(target.labels) else _GIVES_AWAY
    if share_explained(field, target) >= needed:
        return True
    # A small table cannot reach those shares, but it can show that nothing mixes the classes.
    if field.is_numeric and not field.values.has_nulls():
        return _in_bands(field.numbers(), target.classes)
    mixed = np.count_nonzero(contingency(field.codes, target.classes), axis=1) > 1
    return not mixed.any() and field.distinct <= len(target.truth) / 10


def _recodes_number(field: Field, truth: Floats) -> bool:
    known = ~field.blanks()
    if known.mean() < 0.5:
        return False
    if field.distinct <= min(_BINS, known.sum() / 10) and _in_bands(truth[known], field.codes[known]):
        return True
    if not field.is_numeric:
        return False
    values, truth = field.numbers()[known], truth[known]
    telling = truth != np.median(truth)
    if telling.sum() >= 10 and np.mean(values[telling] == truth[telling]) > 0.8:
        return True
    # Any rescaling or logarithm keeps the order. Even a very good predictor does not keep it this well.
    ranks = [
        np.searchsorted(np.sort(each), each) + np.searchsorted(np.sort(each), each, "right") for each in (values, truth)
    ]
    return bool(np.ptp(truth) and np.corrcoef(ranks)[0, 1] ** 2 > 0.9998)


def _in_bands(values: Floats, labels: Ints) -> bool:
    """Whether each label has a range of the values to itself."""
    order = np.lexsort((labels, values))
    changes = np.diff(labels[order]) != 0
    return bool(0 < changes.sum() == len(np.unique(labels)) - 1 and np.diff(values[order])[changes].all())


def _sides(target: Target) -> Iterator[Mask]:
    """The outcomes for which alone a column might be filled in."""
    if target.kind == "number":
        yield target.truth != 0
    else:
        yield from (target.classes == label for label in range(len(target.labels)))


def _is_filled(field: Field) -> Mask:
    return np.nan_to_num(field.numbers()) != 0 if field.kind == "number" else ~field.blanks()


def _is_unusual(field: Field) -> Mask:
    """Filled, and not with the commonest value, which may stand for "does not apply"."""
    return (field.codes != np.bincount(field.codes).argmax()) & ~field.blanks()


def _only_where(filled: Mask, side: Mask) -> bool:
    if side.all() or not side.any():
        return False
    inside, outside = filled[side].mean(), filled[~side].mean()
    # With few rows, an honest column may be empty on one side by chance.
    enough = inside * min(side.sum(), (~side).sum()) >= 10
    least = _LEAST_FILLED_IF_RARE if side.mean() <= 0.5 else _LEAST_FILLED
    return bool(enough and inside >= least and outside <= _MOST_STRAYS * inside)
