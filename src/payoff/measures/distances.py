"""Distances between rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints

# From some rows to a number for each of their pairs with fixed others, which in each row rises with the distance.
Ranking = Callable[[Ints], Floats]
# Each row's level in a category, and the weight of that category.
Coded = tuple[Ints, float]


class Metric(Protocol):
    def between(self, rows: Ints, others: Ints) -> Floats:
        """The distance from each row to the other at the same place."""

    def against(self, others: Ints) -> Ranking: ...

    def contents(self) -> list[pl.Series]:
        """Columns in which two rows agree only if nothing tells them apart."""

    @property
    def effort(self) -> float:
        """The work for one pair, in steps of about a nanosecond."""


@dataclass(frozen=True)
class Minkowski:
    """Power 1 is Manhattan and 2 is Euclidean. Each coded category that differs adds its weight before the root."""

    points: Floats
    power: float = 2
    coded: Sequence[Coded] = ()

    def between(self, rows: Ints, others: Ints) -> Floats:
        gaps = np.abs(np.subtract(self.points[rows], self.points[others], dtype=float))
        total = np.einsum("ij,ij->i", gaps, gaps) if self.power == 2 else (gaps**self.power).sum(axis=1)
        return (total + sum(weight * (codes[rows] != codes[others]) for codes, weight in self.coded)) ** (
            1 / self.power
        )

    def against(self, others: Ints) -> Ranking:
        there = self.points[others]
        # One product gives |b|² - 2ab, which lacks only a constant of the row.
        lifted = np.vstack([-2 * there.T, (there * there).sum(axis=1)])

        def ranking(rows: Ints) -> Floats:
            if self.power == 2:
                tile = np.column_stack([self.points[rows], np.ones(len(rows), there.dtype)]) @ lifted
            else:
                from scipy.spatial.distance import cdist

                tile = cdist(self.points[rows], there, "minkowski", p=self.power) ** self.power
            for codes, weight in self.coded:
                tile += (codes[rows, None] != codes[others]) * tile.dtype.type(weight)
            return tile

        return ranking

    def contents(self) -> list[pl.Series]:
        return [*map(pl.Series, self.points.T), *(pl.Series(codes) for codes, _ in self.coded)]

    @property
    def effort(self) -> float:
        return 0.5 + len(self.coded) + self.points.shape[1] * {2.0: 0.03, 1.0: 0.5}.get(self.power, 15)


class Cosine(Minkowski):
    """One minus the cosine of the angle. A row of zeros has no direction, and is at a right angle to the others."""

    @classmethod
    def of(cls, points: Floats) -> "Cosine":
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        return cls(np.column_stack([points / np.where(lengths > 0, lengths, 1), lengths == 0]))

    def between(self, rows: Ints, others: Ints) -> Floats:
        return super().between(rows, others) ** 2 / 2


@dataclass(frozen=True)
class Jaccard:
    """The share of what either row has that only one has. A code below 0 is nothing; two empty rows are alike."""

    flags: Floats
    weights: Floats
    coded: Sequence[Coded] = ()

    @cached_property
    def _sizes(self) -> Floats:
        return np.einsum("ij,j->i", self.flags, self.weights) + sum(
            weight * (codes >= 0) for codes, weight in self.coded
        )

    def _apart(self, shared: Floats, rows: Ints, others: Ints) -> Floats:
        for codes, weight in self.coded:
            shared += weight * ((codes[rows] == codes[others]) & (codes[rows] >= 0))
        either = self._sizes[rows] + self._sizes[others] - shared
        # Fractional weights leave a trace of rounding between equal rows.
        return np.where(either - shared > 1e-12 * either, either - shared, 0) / np.maximum(either, 1e-300)

    def between(self, rows: Ints, others: Ints) -> Floats:
        return self._apart((self.flags[rows] & self.flags[others]) @ self.weights, rows, others)

    def against(self, others: Ints) -> Ranking:
        there = (self.flags[others] * self.weights).T
        return lambda rows: self._apart(self.flags[rows].astype(float) @ there, rows[:, None], others)

    def contents(self) -> list[pl.Series]:
        return [*map(pl.Series, self.flags.T), *(pl.Series(codes) for codes, _ in self.coded)]

    @property
    def effort(self) -> float:
        return 8 + 2 * len(self.coded) + 0.06 * len(self.weights)


@dataclass(frozen=True)
class Edits:
    """Levenshtein's count of letters added, dropped or changed, summed over columns of text with their weights."""

    texts: Sequence[tuple[pl.Series, float]]

    def _summed(self, compare: Callable[..., Floats], rows: Ints, others: Ints) -> Floats:
        from rapidfuzz.distance.Levenshtein import distance

        counted = partial(compare, scorer=distance, dtype=np.float64)
        return np.sum(
            [weight * counted(text[rows].to_list(), text[others].to_list()) for text, weight in self.texts], 0
        )

    def between(self, rows: Ints, others: Ints) -> Floats:
        from rapidfuzz.process import cpdist

        return self._summed(cpdist, rows, others)

    def against(self, others: Ints) -> Ranking:
        from rapidfuzz.process import cdist

        return lambda rows: self._summed(cdist, rows, others)

    def contents(self) -> list[pl.Series]:
        return [text for text, _ in self.texts]

    @property
    def effort(self) -> float:
        lengths = [float(text.str.len_chars().to_numpy().mean()) for text, _ in self.texts]
        return sum(5 + length * (1 + length / 32) for length in lengths)
