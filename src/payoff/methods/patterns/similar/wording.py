"""Distances that count the words of free text, which stay a sparse matrix."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.learning.unlabelled import Unlabelled
from payoff.measures.distances import Minkowski, Ranking
from payoff.models.text.vocabulary import row_lengths

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Worded:
    """Euclidean distance over the other columns and the terms. Half its square is the cosine distance of unit rows."""

    others: Minkowski
    terms: "csr_array"
    is_cosine: bool

    @cached_property
    def _squares(self) -> Floats:
        return row_lengths(self.terms) ** 2

    def between(self, rows: Ints, others: Ints) -> Floats:
        squares = self.others.between(rows, others) ** 2 + row_lengths(self.terms[rows] - self.terms[others]) ** 2
        return squares / 2 if self.is_cosine else np.sqrt(squares)

    def against(self, others: Ints) -> Ranking:
        ranking, there = self.others.against(others), (-2 * self.terms[others]).T.tocsr()
        return lambda rows: ranking(rows) + (self.terms[rows] @ there).toarray() + self._squares[others]

    def contents(self) -> list[pl.Series]:
        marks = self.terms @ random_stream(0, "contents").normal(size=self.terms.shape[1])
        return [*self.others.contents(), pl.Series(marks)]

    @property
    def effort(self) -> float:
        shares = np.bincount(self.terms.indices) / self.terms.shape[0]
        return self.others.effort + 10 + 3 * float(shares @ shares)


def worded(described: Unlabelled, others: Minkowski, scales: dict[str, float], *, is_cosine: bool) -> Worded:
    """Each text has length 1, times its column's scale. One with no words is at a right angle to all that have some."""
    from scipy.sparse import csr_array, diags_array, hstack

    parts = []
    for name, (_, matrix) in described.texts.items():
        lengths = row_lengths(matrix).astype(float)
        parts.append(diags_array(scales[name] / np.where(lengths > 0, lengths, 1)) @ matrix)
        parts.append(csr_array(scales[name] * (lengths == 0)[:, None]))
    terms = hstack(parts, format="csr").sorted_indices()
    if is_cosine:
        lengths = np.hypot(np.linalg.norm(others.points, axis=1), row_lengths(terms))
        others, terms = Minkowski(others.points / lengths[:, None]), diags_array(1 / lengths) @ terms
    return Worded(others, terms, is_cosine)
