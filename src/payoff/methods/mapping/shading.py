"""Sort values into the few shades that an eye can tell apart."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints

_BANDS, _MOST_CATEGORIES = 6, 8


@dataclass(frozen=True)
class Shading:
    labels: list[str]
    # Each value's place in `labels`. A blank comes after them all.
    shades: Ints
    # For numbers, how many bands lie below zero. None for categories.
    below_zero: int | None = None


def shade(values: pl.Series) -> Shading:
    return _by_band(values.cast(pl.Float64).to_numpy()) if values.dtype.is_numeric() else _by_category(values)


def _by_category(values: pl.Series) -> Shading:
    counts = values.drop_nulls().alias("value").value_counts().sort("count", "value", descending=[True, False])
    labels = counts["value"].to_list()
    places = {label: min(place, _MOST_CATEGORIES - 1) for place, label in enumerate(labels)}
    if len(labels) > _MOST_CATEGORIES:
        labels[_MOST_CATEGORIES - 1 :] = [words.count(len(labels) - _MOST_CATEGORIES + 1, "other")]
    return Shading(labels, values.replace_strict(places, default=len(labels), return_dtype=pl.Int64).to_numpy())


def _by_band(values: Floats) -> Shading:
    known = values[~np.isnan(values)]
    starts = np.unique(known)
    if len(starts) <= _BANDS:
        labels = _written(starts)
    else:
        starts = np.array([starts[0], *_cuts(known)])
        cuts = _written(starts[1:])
        between = [f"{low} to under {high}" for low, high in pairwise(cuts)]
        labels = [f"Under {cuts[0]}", *between, f"{cuts[-1]} or more"]
    shades = np.where(np.isnan(values), len(labels), np.searchsorted(starts, values, side="right") - 1)
    return Shading(labels, shades, int((starts < 0).sum()) if known.max(initial=0) > 0 else 0)


def _cuts(known: Floats) -> Floats:
    """Round numbers that part the values into bands of about equal count, with zero between losses and gains."""
    shares = np.arange(1, _BANDS) / _BANDS
    exact = np.unique(np.quantile(known, shares))
    if len(exact) < _BANDS - 2:
        exact = np.quantile(np.unique(known), shares)
    for digits in range(2, 18):
        cuts = np.array([float(f"{cut:.{digits}g}") for cut in exact])
        if np.abs(cuts - exact).max() <= np.ptp(exact) / 10 and len(set(cuts)) == len(exact):
            break
    if np.array_equal(known, known.round()):
        cuts = np.ceil(cuts)
    if known.min() < 0 < known.max():
        cuts[np.abs(cuts).argmin()] = 0
    return np.unique(cuts[cuts > known.min()]) + 0.0


def _written(numbers: Floats) -> list[str]:
    """With as many digits as tell them apart."""
    spellings = ([words.number(number, digits) for number in numbers] for digits in range(4, 18))
    return next((each for each in spellings if len(set(each)) == len(each)), [f"{number:g}" for number in numbers])
