"""The exact search for each row's nearest, a tile of pairs at a time, passing over those that are surely too far."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.measures.distances import Metric, Minkowski
from payoff.methods.patterns.clustering.kmeans import kmeans
from payoff.models.patterns import clusters
from payoff.progress import Progress

_TILE_WIDTH, _TILE_CELLS, _MOST_ROWS = 2048, 2**19, 2**13
_TREE_DIMENSIONS, _MANY_PAIRS = 8, 2e8
# In nanoseconds, and the most that cells are trusted to divide it by before they have been tried.
_MOST_EFFORT, _BEST_SAVING, _ROWS_TRIED = 3e11, 100, 200


class Cells:
    """Points in cells. Two cells are at least as far apart as the flags that each shares, and the gap between them."""

    def __init__(self, points: Floats, among: Ints) -> None:
        count, random = int(len(among) ** 0.5 / 2) + 1, random_stream(0, "cells")
        sample = points[random.choice(among, 20 * count)].astype(float)
        is_flag = ((sample == sample.min(axis=0)) | (sample == sample.max(axis=0))).all(axis=0)
        # A flag is stretched, so that a cell seldom mixes its two values.
        stretch = np.where(is_flag, 4, 1).astype(points.dtype)
        centres = kmeans(sample * stretch, count, 1, random).points
        self.points, self.centres = points, centres * ~is_flag
        self.owners = np.concatenate(
            [clusters.nearest(part * stretch, centres)[0] for part in _cut(points, _MOST_ROWS)]
        )
        ends = np.bincount(self.owners[among], minlength=len(centres)).cumsum()
        self.members = np.split(among[np.argsort(self.owners[among], kind="stable")], ends)[:-1]
        self.flags = points[:, is_flag]
        self.lows = np.array([self.flags[rows].min(axis=0, initial=np.inf) for rows in self.members])
        self.highs = np.array([self.flags[rows].max(axis=0, initial=-np.inf) for rows in self.members])
        self.borders = np.column_stack(
            [self._along(rows, cell).min(axis=0, initial=np.inf) for cell, rows in enumerate(self.members)]
        )

    def _along(self, rows: Ints, cell: int) -> Floats:
        """How far each row is along the line from each other centre to this cell's, flags aside."""
        lines = self.centres[cell] - self.centres
        return self.points[rows] @ (lines.T / np.maximum(np.linalg.norm(lines, axis=1), 1e-300))

    def within(self, rows: Ints, cell: int, rankings: Floats) -> Mask:
        """For some rows of one cell, which other cells could hold a point that ranks lower."""
        flags, squares = self.flags[rows], rankings + np.square(self.points[rows], dtype=float).sum(axis=1)
        unshared = np.maximum(self.lows - flags.max(axis=0), flags.min(axis=0) - self.highs).clip(0)
        gaps = (self.borders[cell] + self._along(rows, cell)).clip(0)
        is_near = gaps * gaps + (unshared**2).sum(axis=1) < squares[:, None]
        is_near[:, cell] = False
        return is_near


def nearest(metric: Metric, rows: Ints, among: Ints, k: int, executor: Executor, progress: Progress) -> Ints:
    """For each row, the `k` nearest of `among`, nearest first, and never itself. `among` is sorted, and has enough."""
    if len(among) == 1:
        return np.full((len(rows), 1), among[0])
    pairs, cells = len(rows) * len(among), None
    if isinstance(metric, Minkowski) and pairs > _MANY_PAIRS:
        if not metric.coded and 0 < metric.points.shape[1] <= _TREE_DIMENSIONS:
            from scipy.spatial import KDTree

            tree = KDTree(metric.points[among])
            found = among[tree.query(metric.points[rows], k + 1, p=metric.power, workers=-1)[1]]
            return np.take_along_axis(found, np.argsort(found == rows[:, None], axis=1, kind="stable"), axis=1)[:, :k]
        if metric.power == 2 and pairs * metric.effort <= _BEST_SAVING * _MOST_EFFORT:
            cells = Cells(metric.points, among)
    search = partial(_searched, metric, among, cells, k)
    if cells and pairs * metric.effort > _MOST_EFFORT:
        tried = rows[:: len(rows) // _ROWS_TRIED + 1]
        pairs = search(tried)[1] * len(rows) // len(tried)
    if pairs * metric.effort > _MOST_EFFORT:
        raise InputError(
            f"comparing {len(rows):,} rows with {len(among):,} would take too long. "
            "Name a few examples with --to, or narrow the table with --where or --column."
        )
    order = np.argsort(cells.owners[rows], kind="stable") if cells else np.arange(len(rows))
    parts = np.array_split(order, max(len(rows) // _MOST_ROWS, min(len(rows) // 256, 8), 1))
    found = np.empty((len(rows), k), int)
    for done, (own, _) in enumerate(executor.map(search, (rows[part] for part in parts))):
        progress("Comparing rows", done / len(parts))
        found[parts[done]] = own
    return found


def _searched(metric: Metric, among: Ints, cells: Cells | None, k: int, rows: Ints) -> tuple[Ints, int]:
    """The nearest to each of a few rows, and how many pairs were compared."""
    best, found = np.full((len(rows), k), np.inf), np.zeros((len(rows), k), int)

    def compare(places: Ints, group: Ints) -> int:
        for others in _cut(group, _TILE_WIDTH) if len(places) else ():
            ranking = metric.against(others)
            for part in _cut(places, _TILE_CELLS // len(others)):
                tile, at = ranking(rows[part]), np.searchsorted(others, rows[part]).clip(max=len(others) - 1)
                own = np.flatnonzero(others[at] == rows[part])
                tile[own, at[own]] = np.inf
                values, at = _smallest(tile, k)
                candidates = np.hstack([found[part], others[at]])
                best[part], at = _smallest(np.hstack([best[part], values]), k)
                found[part] = np.take_along_axis(candidates, at, axis=1)
        return len(places) * len(group)

    if cells is None:
        return found, compare(np.arange(len(rows)), among)
    owners, is_near, pairs = cells.owners[rows], np.empty((len(cells.centres), len(rows)), bool), 0
    for cell in np.unique(owners):
        places = np.flatnonzero(owners == cell)
        pairs += compare(places, cells.members[cell])
        is_near[:, places] = cells.within(rows[places], cell, best[places, -1]).T
    return found, pairs + sum(map(compare, map(np.flatnonzero, is_near), cells.members))


def _cut(rows: Floats, most: int) -> list[Floats]:
    return [rows[start : start + most] for start in range(0, len(rows), most)]


def _smallest(tile: Floats, k: int) -> tuple[Floats, Ints]:
    """For a small `k`, repeated minima are quicker than a partition, and ties go to the first. Spoils the tile."""
    each, values, places = np.arange(len(tile)), np.empty((len(tile), k)), np.empty((len(tile), k), int)
    for rank in range(k):
        places[:, rank] = least = tile.argmin(axis=1)
        values[:, rank] = tile[each, least]
        tile[each, least] = np.inf
    return values, places


def distances(metric: Metric, rows: Ints, others: Ints) -> Floats:
    return np.concatenate(list(map(metric.between, _cut(rows, _MOST_ROWS), _cut(others, _MOST_ROWS))))
