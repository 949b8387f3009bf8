"""A few columns that add up, or multiply, to a numeric target."""

from collections.abc import Sequence

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.learning.target import Target
from payoff.tables.column import Field

_MOST_PARTS, _MOST_COLUMNS, _MOST_ROWS = 10, 300, 3000


def parts_of_target(fields: Sequence[Field], target: Target) -> dict[str, str]:
    numbers = [field for field in fields if field.kind == "number"][:_MOST_COLUMNS]
    if target.kind != "number" or len(numbers) < 2:
        return {}
    rows = slice(None, None, len(target.truth) // _MOST_ROWS + 1)
    columns, truth = np.column_stack([np.nan_to_num(field.numbers()[rows]) for field in numbers]), target.truth[rows]
    positive = truth > 0
    logs = np.log(np.maximum(columns[positive], 1e-12)), np.log(truth[positive])
    for verb, (parts, total) in (("add up", (columns, truth)), ("multiply", logs)):
        if names := [numbers[place].name for place in _exact_parts(parts, total)]:
            return dict.fromkeys(names, f"{words.listed(names)} {verb} to {target.column}")
    return {}


def _exact_parts(columns: Floats, total: Floats) -> Ints:
    """The columns that, each added or subtracted once, make the total in nearly every row."""
    none = np.arange(0)
    if len(total) < 2 * columns.shape[1] + 10 or not np.ptp(total):
        return none
    spread = columns.std(axis=0)
    design = np.column_stack([(columns - columns.mean(axis=0)) / np.where(spread > 0, spread, 1), np.ones(len(total))])
    rows = np.arange(len(total))
    # Fitted again without the worst rows, so that a few corrected totals do not hide the rule.
    for _ in range(3):
        fitted = np.linalg.lstsq(design[rows], total[rows])[0]
        rows = np.argsort(np.abs(design @ fitted - total))[: int(0.9 * len(total))]
    signs = np.where(np.abs(fitted[:-1]) > 1e-3 * total.std(), fitted[:-1] / np.where(spread > 0, spread, 1), 0).round()
    parts = np.flatnonzero(signs)
    if not 2 <= len(parts) <= _MOST_PARTS or np.abs(signs).max() > 1:
        return none
    telling = total != np.median(total)
    return parts if np.quantile(np.abs(columns @ signs - total)[telling], 0.9) < 5e-3 * total.std() else none
