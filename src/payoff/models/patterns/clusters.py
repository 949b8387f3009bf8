"""Which cluster a row belongs to."""

from collections import Counter
from typing import ClassVar

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.models.form_checks import require, require_places
from payoff.models.patterns.pattern import Applied, PatternModel
from payoff.models.patterns.space import Space
from payoff.tables.table import Table
from payoff.tables.write import Rows

# The place of a row that lies in no cluster.
OUTSIDE = -1
OUTSIDE_NAME = "In no cluster"
_CELLS_AT_ONCE = 2**18


def nearest(rows: Floats, points: Floats) -> tuple[Ints, Floats]:
    """For each row, the place of the nearest point and the squared distance to it."""
    points = points.astype(np.float64)
    places, squares = np.empty(len(rows), np.intp), np.empty(len(rows))
    step, lengths = max(_CELLS_AT_ONCE // max(points.shape), 1), (points**2).sum(axis=1)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        piece = rows[part].astype(np.float64)
        scores = piece @ (-2 * points.T)
        scores += lengths
        places[part] = scores.argmin(axis=1)
        apart = piece - points[places[part]]
        squares[part] = np.einsum("ij,ij->i", apart, apart)
    return places, squares


class Regions(msgspec.Struct, frozen=True):
    """A row belongs to the cluster that owns the nearest point, unless that is further than `radius`."""

    points: np.ndarray
    owners: np.ndarray
    radius: float | None = None

    @property
    def count(self) -> int:
        return int(self.owners.max()) + 1

    def assign(self, rows: Floats) -> Ints:
        places, squares = nearest(rows, self.points)
        owners = self.owners[places].astype(np.intp)
        return owners if self.radius is None else np.where(squares <= self.radius**2, owners, OUTSIDE)

    def relabelled(self, labels: Ints) -> "Regions":
        """Cluster c becomes `labels[c]`."""
        return Regions(self.points, labels[self.owners], self.radius)


class ClusterModel(PatternModel, frozen=True, kw_only=True):
    command: ClassVar[str] = "cluster"
    noun: ClassVar[str] = "cluster"

    space: Space
    regions: Regions
    names: tuple[str, ...]

    @property
    def titles(self) -> list[str]:
        """Each cluster's number and name, and last that of the rows outside."""
        return [*(f"{number}. {name}" for number, name in enumerate(self.names, 1)), OUTSIDE_NAME]

    def labelled(self, table: Table, labels: Ints) -> Rows:
        """Users count clusters from 1, which leaves 0 for the rows outside."""
        names = pl.Series([OUTSIDE_NAME, *self.names]).gather(labels + 1)
        return Rows(pl.DataFrame({"cluster": labels + 1, "cluster_name": names}), table)

    def applied(self, table: Table) -> Applied:
        labels = self.regions.assign(self.space.points(table))
        sizes = np.roll(np.bincount(labels + 1, minlength=len(self.names) + 1), -1).tolist()
        tally = +Counter(dict(zip(self.titles, sizes, strict=True)))
        return Applied(self.labelled(table, labels), self.space.surprises(table), tally)

    def in_words(self, rows: int, labels: Counter[str]) -> str:
        outside = labels[OUTSIDE_NAME]
        placed = f"Placed {words.count(rows - outside, 'row')} in {words.count(len(labels) - bool(outside), 'cluster')}"
        return placed + (f", and left {outside:,} in none." if outside else ".")

    def check(self) -> None:
        self.space.check()
        regions = self.regions
        require_places(regions.owners, len(self.names), "cluster")
        fits = len(regions.owners) and regions.points.shape == (len(regions.owners), len(self.space.scale))
        require(fits, "its clusters do not fit its columns")
        require(regions.radius is None or regions.radius > 0, "its clusters have no radius")
