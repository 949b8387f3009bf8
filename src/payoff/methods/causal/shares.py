"""The arms' intended shares, as typed or as `assign` recorded them."""

from collections.abc import Sequence

import numpy as np

from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.methods.causal.arms import Arms
from payoff.tables.column import Column
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table

_ROUNDING = 0.011


def read_shares(typed: Sequence[str | None], option: str) -> Floats:
    """Fractions, percentages or a ratio such as 2 to 1. Arms with no share divide what is left."""
    given = np.array([np.nan if share is None else typed_number(share, option) for share in typed])
    if (given <= 0).any():
        raise InputError(f"every share in {option} must be above 0. Leave out an arm that gets nobody.")
    open_arms, is_ratio = np.isnan(given), not (given < 1).any()
    if open_arms.any():
        given = given / (100 if is_ratio else 1)
        if np.nansum(given) >= 1:
            raise InputError(f"the shares in {option} leave nothing for the other arms. Give every arm its share.")
        given[open_arms] = (1 - np.nansum(given)) / open_arms.sum()
    elif not is_ratio and abs(given.sum() - 1) > _ROUNDING:
        raise InputError(f"the shares in {option} come to {100 * given.sum():g}%. Make them add up to 100%.")
    return given / given.sum()


def recorded_propensity(table: Table, arms: Arms) -> str | None:
    """The column that `assign` wrote, told from a score of that name by its weighting each arm up to the whole."""
    name = table.find("payoff_propensity") or table.find("propensity")
    if name is None:
        return None
    rows = arms.of_row >= 0
    chances, arm = table.typed_as(Column(name, "number")).numbers()[rows], arms.of_row[rows]
    if not ((chances > 0) & (chances <= 1)).all() or len(np.unique(chances)) > max(len(chances) / 4, 10):
        return None
    excess = np.bincount(arm, 1 / chances) - len(arm)
    error = np.sqrt(np.bincount(arm, (1 - chances) / chances**2))
    return name if (np.abs(excess) < 0.3 * len(arm) + 3 * error).all() else None
