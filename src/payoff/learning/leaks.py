"""The leak screen: columns that give the target away."""

import numpy as np

from payoff.arrays import Ints, Mask
from payoff.measures.bins import bin_field
from payoff.measures.information import contingency, entropy, held_out_gain
from payoff.tables.column import Field

_GIVES_AWAY = 0.95
_BINS = 100


def find_leaks(fields: list[Field], classes: Ints, target: str) -> dict[str, str]:
    """The columns that are near certain to have been recorded after the outcome, each with the evidence."""
    leaks = {}
    for field in fields:
        counts = contingency(bin_field(field, _BINS).places, classes)
        if held_out_gain(counts) >= _GIVES_AWAY * entropy(counts.sum(axis=0)) or _separates(field, classes, counts):
            leaks[field.name] = f"alone it gives away {target}"
        elif (field.distinct > 2 or field.values.has_nulls()) and filled_for_one_class(field, classes, 0.005, 0.25):
            leaks[field.name] = f"it is blank or zero for all but one outcome of {target}"
    return leaks


def _separates(field: Field, classes: Ints, counts: Ints) -> bool:
    """No level or threshold mixes the classes: a small table cannot show more than that."""
    if field.is_numeric and not field.values.has_nulls():
        low, high = sorted((field.numbers()[classes == label] for label in (0, 1)), key=np.min)
        return bool(low.max() < high.min())
    sizes = counts.sum(axis=1)
    return bool((counts.min(axis=1) == 0).all() and np.count_nonzero(sizes) <= len(classes) / 10)


def filled(field: Field) -> Mask:
    return np.nan_to_num(field.numbers()) != 0 if field.kind == "number" else ~field.blanks()


def filled_for_one_class(field: Field, classes: Ints, strays: float, least: float) -> bool:
    """Whether at least `least` of one class have a value, and next to none (`strays`) of the other."""
    sizes = np.bincount(classes)
    counts = np.bincount(classes, filled(field))
    sparse, dense = np.argsort(counts / sizes)
    shares = counts / sizes
    # With few rows, an honest column may be empty in one class by chance.
    expected = shares[dense] * sizes[sparse]
    return bool(
        shares[sparse] <= strays * shares[dense] and shares[dense] >= least and min(expected, counts[dense]) >= 10
    )
