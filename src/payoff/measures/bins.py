"""A field cut into a few labelled bins, for counting outcomes by it."""

from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.tables.column import Field
from payoff.tables.dates import written_date

_ROWS_FOR_EDGES = 50_000
_FEW_EDGES = 40
BLANK, OTHER = "(blank)", "(other)"


@dataclass(frozen=True)
class Bins:
    """The last label is always the blanks'. Numeric bin i holds the values up to and including edges[i]."""

    places: Ints
    labels: list[str]
    edges: Floats | None = None


def bin_field(field: Field, most: int, fewest_rows: int = 1) -> Bins:
    return _bin_numbers(field, most) if field.is_numeric else _bin_levels(field, most, fewest_rows)


def written_value(field: Field, value: float, digits: int = 4) -> str:
    if field.column.order:
        return field.column.order[int(np.clip(round(value), 1, len(field.column.order))) - 1]
    if field.kind == "date":
        return written_date(value)
    may_be_a_year = 1800 <= value <= 2100 and field.values.head(1000).is_between(1700, 2300).all()
    return words.number(value, digits).replace(",", "") if may_be_a_year else words.number(value, digits)


def quantile_edges(values: Floats, most: int) -> Floats:
    """Upper edges of all bins but the last. A common lowest value, such as 0, gets a bin of its own."""
    sample = values[:: len(values) // _ROWS_FOR_EDGES + 1]
    sample = np.sort(sample[~np.isnan(sample)])
    distinct = np.unique(sample)
    if len(distinct) <= most:
        return distinct[:-1]
    lowest = int(np.searchsorted(sample, sample[0], side="right"))
    start = lowest - 1 if lowest > len(sample) / most else 0
    edges = np.unique(sample[np.linspace(start, len(sample) - 1, most + (start == 0)).astype(int)[start == 0 :]])
    return edges[edges < sample[-1]]


def _bin_numbers(field: Field, most: int) -> Bins:
    values = field.numbers()
    edges = quantile_edges(values, most)
    places = _places(values, edges)
    lows, highs = np.full(len(edges) + 2, np.inf), np.full(len(edges) + 2, -np.inf)
    np.fmin.at(lows, places, values)
    np.fmax.at(highs, places, values)
    # As many digits as it takes to tell the bins apart.
    starts = lows[np.isfinite(lows)]
    digits = next((n for n in range(4, 12) if len({words.number(low, n) for low in starts}) == len(starts)), 12)
    ends = [
        [written_value(field, end, digits) if np.isfinite(end) else "" for end in pair]
        for pair in zip(lows, highs, strict=True)
    ]
    labels = [low if low == high else f"{low} to {high}" for low, high in ends[:-1]]
    return Bins(places, [*labels, BLANK], edges)


def _places(values: Floats, edges: Floats) -> Ints:
    if len(edges) > _FEW_EDGES:
        return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
    # A pass for each edge has no branch to mispredict, and is several times quicker than searching.
    places = np.isnan(values) * np.uint8(len(edges) + 1)
    for edge in edges:
        places += values > edge
    return places.astype(np.int64)


def _bin_levels(field: Field, most: int, fewest_rows: int) -> Bins:
    counts = np.bincount(field.codes, minlength=len(field.levels) + 1)[:-1]
    common = np.argsort(-counts, kind="stable")[:most]
    common = common[counts[common] >= fewest_rows]
    place_of = np.full(len(counts) + 1, len(common))
    place_of[common] = np.arange(len(common))
    place_of[-1] = len(common) + 1
    return Bins(place_of[field.codes], [*field.levels.gather(common).to_list(), OTHER, BLANK])
