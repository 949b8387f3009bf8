"""Which shape holds each point."""

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.tables.formats.shapes import Rings

NOWHERE = -1
_PAIRS_AT_ONCE = 2**21


def enclosing_shapes(rings: Rings, points: Floats) -> Ints:
    """Each point's shape, or NOWHERE. Where shapes overlap, it is the first."""
    order = np.argsort(points[:, 1], kind="stable")
    x, y = points[order].T.copy()
    found = np.full(len(points), NOWHERE)
    starts, by_shape = rings.starts, np.argsort(rings.shape, kind="stable")
    for own in np.split(by_shape, np.flatnonzero(np.diff(rings.shape[by_shape])) + 1):
        outlines = [rings.points[starts[ring] : starts[ring] + rings.sizes[ring]] for ring in own]
        tails, heads = np.concatenate(outlines), np.concatenate([np.roll(each, -1, 0) for each in outlines])
        (west, south), (east, north) = tails.min(0), tails.max(0)
        band = slice(*np.searchsorted(y, [south, north]))
        near = band.start + np.flatnonzero((x[band] >= west) & (x[band] <= east) & (found[band] == NOWHERE))
        found[near[_crossings(tails, heads, x[near], y[near]) % 2 == 1]] = rings.shape[own[0]]
    return found[np.argsort(order)]


def _crossings(tails: Floats, heads: Floats, x: Floats, y: Floats) -> Ints:
    """How many edges lie due east of each point. `y` is sorted, so that an edge meets only the points level with it."""
    first, last = np.searchsorted(y, np.sort([tails[:, 1], heads[:, 1]], axis=0))
    level, crossings = last - first, np.zeros(len(x), int)
    cuts = np.flatnonzero(np.diff(np.cumsum(level) // _PAIRS_AT_ONCE)) + 1
    for edges in np.split(np.arange(len(level)), cuts):
        edge = np.repeat(edges, level[edges])
        point = np.arange(len(edge)) + np.repeat(last[edges] - np.cumsum(level[edges]), level[edges])
        (x0, y0), (x1, y1) = tails[edge].T, heads[edge].T
        crossings += np.bincount(point[x[point] < x0 + (y[point] - y0) / (y1 - y0) * (x1 - x0)], minlength=len(x))
    return crossings
