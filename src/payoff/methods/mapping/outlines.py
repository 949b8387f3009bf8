"""Thin outlines to what a page can show, so that neighbours still meet."""

from dataclasses import replace

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.tables.formats.shapes import Rings

MOST_POINTS = 90_000
_FINEST_CELL, _COARSEST_CELL = 2.0, 24.0
_SPECK = np.array([[-3.0, -3.0], [3.0, -3.0], [0.0, 3.0]])


def simplify(rings: Rings) -> Rings:
    """Whole coordinates, edges anticlockwise and holes clockwise. A shape too small to see becomes a speck."""
    cell = _FINEST_CELL
    while (count := int(_cells(rings, cell)[1].sum())) > MOST_POINTS and cell < _COARSEST_CELL:
        cell = min(cell * max(1.2, (count / MOST_POINTS) ** 0.7), _COARSEST_CELL)
    thin = _clustered(rings, cell)
    owners, first = np.unique(rings.shape, return_index=True)
    is_lost = ~np.isin(owners, thin.shape[~thin.is_hole])
    specks = rings.points[rings.starts[first[is_lost]]].round()[:, None] + _SPECK
    whole = Rings(
        np.concatenate([thin.points, specks.reshape(-1, 2)]),
        np.concatenate([thin.sizes, np.full(len(specks), len(_SPECK))]),
        np.concatenate([thin.shape, owners[is_lost]]),
        np.concatenate([thin.is_hole, np.zeros(len(specks), bool)]),
    )
    is_backward = np.repeat((whole.areas() < 0) != whole.is_hole, whole.sizes)
    places = np.arange(len(whole.points))
    mirrored = np.repeat(2 * whole.starts + whole.sizes - 1, whole.sizes) - places
    return replace(whole, points=whole.points[np.where(is_backward, mirrored, places)])


def _cells(rings: Rings, cell: float) -> tuple[Ints, Mask]:
    """Each point's cell of a grid, and whether its ring has just entered that cell."""
    column, row = ((axis / cell).astype(np.int32) for axis in rings.points.T)
    cells = column * 2**16 + row
    before = np.roll(cells, 1)
    before[rings.starts] = cells[rings.starts + rings.sizes - 1]
    return cells, cells != before


def _clustered(rings: Rings, cell: float) -> Rings:
    """Points in one cell become one, the same for every ring that passes through it."""
    cells, is_kept = _cells(rings, cell)
    sizes = np.add.reduceat(is_kept, rings.starts, dtype=np.int64)
    thin = replace(rings, points=_middles(rings.points[is_kept], cells[is_kept]), sizes=sizes)
    return thin.only(sizes > 2)


def _middles(points: Floats, cells: Ints) -> Floats:
    _, which, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return np.column_stack([np.bincount(which, axis) / counts for axis in points.T]).round()[which]
