"""A first look at a column, from a few of its cells."""

import re
from collections import Counter
from dataclasses import dataclass

import polars as pl

from payoff.tables.categories import is_blank_mark
from payoff.tables.numbers import plain_numbers

_NONZERO = re.compile("[1-9]")


@dataclass(frozen=True)
class Sample:
    """Searched in Python, since each call to Polars costs more than a look at every different cell here."""

    cells: pl.Series
    counts: Counter[str]
    # Whether every cell is a number, spelt as a program would.
    is_plain: bool

    def __len__(self) -> int:
        return len(self.cells)

    def matching(self, pattern: re.Pattern[str]) -> int:
        return sum(map(self.counts.__getitem__, filter(pattern.match, self.counts)))


def sample_of(filled: pl.Series) -> Sample:
    """The cells as text, less the marks that stand for a blank among numbers."""
    text = filled.cast(pl.String)
    counts = Counter(text.to_list())
    if plain_numbers(text) is not None:
        return Sample(text, counts, True)
    unsure = pl.Series([cell for cell in counts if not _NONZERO.search(cell)], dtype=pl.String)
    if marks := unsure.filter(is_blank_mark(unsure)).to_list():
        for mark in marks:
            del counts[mark]
        text = pl.Series(list(counts.elements()), dtype=pl.String)
    return Sample(text, counts, plain_numbers(text) is not None)
