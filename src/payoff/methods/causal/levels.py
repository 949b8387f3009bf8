"""A column as a few named groups, for subgroups and strata."""

from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.methods.causal.arms import MOST_ARMS
from payoff.tables.column import Field

_MOST_NUMBERS = 12


def levels_of(field: Field) -> tuple[list[str], Ints]:
    """Labels and each row's place among them, with a blank last. A number with many values is cut into quarters."""
    if not field.is_numeric:
        if len(field.levels) > MOST_ARMS:
            raise InputError(f"--by {field.name} gives {len(field.levels):,} groups, and the limit is {MOST_ARMS}.")
        return field.levels.to_list(), field.codes

    def written(value: float) -> str:
        if field.column.order:
            return field.column.order[int(value) - 1]
        return str(date(1970, 1, 1) + timedelta(value // 1)) if field.kind == "date" else f"{value:.10g}"

    if field.distinct <= _MOST_NUMBERS:
        return [written(value) for value in field.levels], field.codes
    numbers = field.numbers()
    edges = np.unique(np.nanquantile(numbers, [0.25, 0.5, 0.75], method="lower"))
    if field.kind == "number" and len(edges) > 1:
        edges = np.unique(edges.round(max(2 - int(np.floor(np.log10(np.ptp(edges)))), 0)))
    labels = [f"over {written(low)} to {written(high)}" for low, high in pairwise(edges)]
    labels = [f"up to {written(edges[0])}", *labels, f"over {written(edges[-1])}"]
    return labels, np.where(np.isnan(numbers), len(labels), np.searchsorted(edges, numbers))
