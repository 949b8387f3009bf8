"""Summaries of two or three columns at once, binned so that no point is a row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.measures.bins import quantile_edges
from payoff.measures.spread import Box, box_of
from payoff.methods.auditing.sampling import FEWEST_ROWS_SHOWN

_MOST_BOXES, _SCATTER_BINS, _GRID_BINS = 8, 20, 8


@dataclass(frozen=True)
class Cells:
    """Each cell's mean place, its mean outcome and its rows."""

    x: Floats
    y: Floats
    outcome: Floats
    rows: Ints


def boxes_by(values: Floats, places: Ints, labels: Sequence[str]) -> dict[str, Box]:
    """A box for each of the largest groups, in the labels' order."""
    filled = ~np.isnan(values)
    sizes = np.bincount(places[filled], minlength=len(labels))
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_BOXES])
    shown = largest[sizes[largest] >= FEWEST_ROWS_SHOWN]
    return {labels[at]: box_of(np.sort(values[filled & (places == at)])) for at in shown}


def binned_trend(x: Floats, y: Floats) -> list[tuple[float, Box]]:
    """For each slice of `x`: its mean, and the box of `y`."""
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    places = np.searchsorted(quantile_edges(x, min(_SCATTER_BINS, len(x) // 20 + 2)), x)
    slices = (places == at for at in np.flatnonzero(np.bincount(places) >= FEWEST_ROWS_SHOWN))
    return [(float(x[rows].mean()), box_of(np.sort(y[rows]))) for rows in slices]


def binned_plane(x: Floats, y: Floats, outcome: Floats, weights: Floats | None) -> Cells:
    filled = ~np.isnan(x) & ~np.isnan(y)
    x, y, outcome, weights = (each[filled] for each in (x, y, outcome, np.ones(len(x)) if weights is None else weights))
    bins = int(np.clip(np.sqrt(len(x) / 25), 2, _GRID_BINS))
    across, up = (np.searchsorted(quantile_edges(side, bins), side) for side in (x, y))
    places = across * (bins + 1) + up
    rows, sizes = np.bincount(places), np.bincount(places, weights)
    shown = (rows >= 2 * FEWEST_ROWS_SHOWN) & (sizes > 0)
    mean_x, mean_y, mean = (np.bincount(places, weights * each)[shown] / sizes[shown] for each in (x, y, outcome))
    return Cells(mean_x, mean_y, mean, rows[shown])
