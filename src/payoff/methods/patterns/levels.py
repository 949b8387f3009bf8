"""How a column's levels are spread over some rows. A blank is the last level."""

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.models.patterns.written import written_value
from payoff.tables.column import Field


def level_counts(field: Field, rows: Ints | Mask | slice = slice(None)) -> Ints:
    return np.bincount(field.codes[rows], minlength=field.distinct + 1)


def level_shares(field: Field, rows: Ints | Mask | slice = slice(None)) -> Floats:
    return (counts := level_counts(field, rows)) / counts.sum()


def level_name(field: Field, code: int) -> str:
    return written_value(field.column, field.levels[int(code)]) if code < field.distinct else "blank"


def commonest(counts: Floats, most: int | None = None) -> Ints:
    """The places that have any, largest first."""
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:most]
