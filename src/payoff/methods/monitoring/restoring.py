"""Move a column's values back to the spread that they had in the history, changing as little as will do it."""

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.models.profile import Levels, Quantiles, Summary
from payoff.tables.column import Field

# A bin with more of the rows than this is taken to be one common value.
_WIDEST_SMOOTH_BIN = 0.03


def restored(summary: Summary, field: Field, random: np.random.Generator) -> pl.Series:
    if isinstance(summary, Levels):
        places = summary.places(field)
        wanted = _rebalanced(places, np.array(summary.shares), random)
        return summary.values().gather(wanted).zip_with(pl.Series(wanted != places), field.values)
    return pl.Series(_restored_numbers(summary, field.numbers(), random), nan_to_null=True)


def _rebalanced(places: Ints, shares: Floats, random: np.random.Generator) -> Ints:
    """Rows drawn from the bins that have too many go to those that have too few."""
    now = np.bincount(places, minlength=len(shares)) / len(places)
    moves = random.random(len(places)) < 1 - shares[places] / now[places]
    lacking, wanted = np.maximum(shares - now, 0), places.copy()
    if lacking.any():
        wanted[moves] = random.choice(len(shares), moves.sum(), p=lacking / lacking.sum())
    return wanted


def _restored_numbers(summary: Quantiles, values: Floats, random: np.random.Generator) -> Floats:
    """Each row keeps its rank. A blank that is to be filled has none, and draws one."""
    if not summary.edges:
        return np.full(len(values), np.nan)
    blank, shares, edges = np.isnan(values), np.array(summary.shares[:-1]), np.array(summary.edges)
    stays_blank = _rebalanced(blank.astype(int), np.array([shares.sum(), summary.shares[-1]]), random) == 1
    ranks, filled = random.random(len(values)), np.flatnonzero(~blank)
    ranks[filled[np.lexsort([ranks[filled], values[filled]])]] = (np.arange(len(filled)) + 0.5) / max(len(filled), 1)
    shares /= shares.sum()
    reached = np.cumsum(shares)[:-1]
    bins = np.searchsorted(reached, ranks).clip(max=len(edges) - 1)
    is_common = shares[bins] > _WIDEST_SMOOTH_BIN
    back = np.where(is_common, edges[bins], np.interp(ranks, reached, edges))
    in_place = (np.searchsorted(edges, values) == bins) & (values >= edges[0]) & ~is_common
    return np.where(stays_blank, np.nan, np.where(in_place, values, back))
