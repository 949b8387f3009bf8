"""Cut each column into the bins that a rule can name. This reads no target."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

_MOST_CUTS, _MOST_LEVELS = 64, 200
# A rarer level teaches nothing, and may name a person.
_FEWEST_ROWS = 5


@dataclass(frozen=True, eq=False)
class Scale:
    """A number's bins lie between its `cuts`. A category's are its `levels`, then any other value. Blank is last."""

    field: Field
    # Each row's bin.
    bins: Ints
    cuts: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.cuts) + len(self.levels) + 2


def scale_of(table: Table, name: str) -> Scale:
    field = table.typed(name)
    if field.is_numeric:
        values, blank = field.numbers(), field.blanks()
        cuts = _cuts(values[~blank], whole=field.kind == "date")
        bins = np.where(blank, len(cuts) + 1, np.searchsorted(cuts, values, side="right"))
        return Scale(field, bins.astype(np.uint8), cuts=cuts)
    field = field if field.kind == "category" else table.typed_as(Column(name, "category"))
    counts = np.bincount(field.codes, minlength=len(field.levels) + 1)[:-1]
    commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
    named = np.sort(commonest[counts[commonest] >= _FEWEST_ROWS])
    bin_of = np.append(np.full(len(counts), len(named)), len(named) + 1).astype(np.uint8)
    bin_of[named] = np.arange(len(named))
    return Scale(field, bin_of[field.codes], levels=tuple(field.levels.gather(named)))


def _cuts(values: Floats, *, whole: bool) -> tuple[float, ...]:
    values = np.floor(values) if whole else values
    marks = np.unique(values)
    if len(marks) > _MOST_CUTS:
        marks = np.unique(np.quantile(values, np.linspace(0, 1, _MOST_CUTS + 1), method="lower"))
    return tuple(high if whole else roundest(low, high) for low, high in pairwise(marks.tolist()))


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    top = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    for power in range(top, top - 15, -1):
        nearest = round(low / 2 + high / 2, -min(power, 307))
        for candidate in (nearest, round(high, -min(power, 307))):
            if low < candidate <= high:
                return candidate + 0.0
    return high
