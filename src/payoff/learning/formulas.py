"""Find ratios, products, sums and differences of two numbers that say more than the two apart.

A tree needs many steps to follow a slanted line, such as debt over income. It is given the line instead.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.learning.residuals import Residuals
from payoff.models.formulas import Formula, Operation, amounts, worked_out

_MOST_NUMBERS, _MOST_TRIED, _MOST_FORMULAS = 12, 20, 8
_COARSE_BINS, _BINS, _ROWS_FOR_BINS = 5, 12, 1000
# Numbers whose spreads differ by more are not in one unit, so their sum means nothing.
_LIKE_SPREADS = 4
_LEAST_GAIN, _BEYOND_ALONE = 5, 1.5


@dataclass(frozen=True)
class Number:
    feature: int
    log_unit: float | None
    values: Floats

    @cached_property
    def amounts(self) -> Floats:
        return amounts(self.values, self.log_unit)

    @cached_property
    def cells(self) -> Ints:
        return _binned(self.values, _COARSE_BINS)


def learn_formulas(numbers: Sequence[Number], left: Residuals) -> tuple[Formula, ...]:
    """`numbers` come strongest first. Only the pairs that a coarse grid favours are tried."""
    numbers = numbers[:_MOST_NUMBERS]
    pairs = list(combinations(numbers, 2))
    pairs.sort(key=lambda pair: -left.gain(pair[0].cells * _COARSE_BINS + pair[1].cells))
    alone = {number.feature: left.gain(_binned(number.values, _BINS)) for number in numbers}
    found = []
    for one, other in pairs[:_MOST_TRIED]:
        gain, formula = _best_formula(one, other, left)
        # Beside a number that hardly varies, such as a year, a formula is only a finer cut of the other.
        found.append((gain - _BEYOND_ALONE * max(0, alone[one.feature], alone[other.feature]), formula))
    found.sort(key=lambda each: -each[0])
    return tuple(formula for gain, formula in found[:_MOST_FORMULAS] if gain > _LEAST_GAIN)


def _best_formula(one: Number, other: Number, left: Residuals) -> tuple[float, Formula]:
    narrow, wide = sorted([one.amounts.std(), other.amounts.std()])
    operations: list[Operation] = ["share", "product"]
    if wide < _LIKE_SPREADS * narrow:
        operations += ["sum", "difference"]
    gain, operation = max(
        (left.gain(_binned(worked_out(operation, one.amounts, other.amounts), _BINS)), operation)
        for operation in operations
    )
    return gain, Formula(operation, (one.feature, other.feature), (one.log_unit, other.log_unit))


def _binned(values: Floats, bins: int) -> Ints:
    ordered = np.sort(values[:: len(values) // _ROWS_FOR_BINS + 1])
    borders = ordered[np.arange(1, bins) * len(ordered) // bins]
    return (values > borders[:, None]).sum(axis=0, dtype=np.uint8).astype(np.intp)
