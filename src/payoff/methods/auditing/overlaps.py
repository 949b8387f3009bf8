"""What a table says twice: rows that repeat, columns that agree, and blanks that go together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.measures.association import correlations, phi, ranks, shared_information
from payoff.methods.auditing.sampling import some_rows
from payoff.tables.column import Field

# Comparing columns takes time by the square of their number.
MOST_COMPARED = 1000
_CELLS, _FEWEST_SAMPLED, _MOST_SAMPLED = 2_000_000, 2000, 10_000
_FEWEST_ROWS = 20
_SAME, _BLANK_TOGETHER = 0.95, 0.8
_MOST_CODED_NUMBERS = 200


@dataclass(frozen=True)
class Cluster:
    """Columns that each follow the first by at least `strength`, which is 1 where they agree fully."""

    columns: tuple[str, ...]
    strength: float


def repeated_rows(fields: Sequence[Field]) -> Ints:
    """The rows that equal an earlier row in all these fields."""
    if not fields:
        return np.empty(0, int)
    hashes = pl.DataFrame([field.values.alias(str(place)) for place, field in enumerate(fields)]).hash_rows()
    if np.diff(np.sort(hashes.to_numpy())).all():
        return np.empty(0, int)
    return np.flatnonzero(~hashes.is_first_distinct().to_numpy())


def redundant_columns(fields: Sequence[Field], seed: int) -> list[Cluster]:
    """Numbers that rank the rows alike, and categories that are relabellings of one another."""
    fields = fields[:MOST_COMPARED]
    if len(fields) < 2:
        return []
    random = random_stream(seed, "redundant columns")
    most = int(np.clip(_CELLS // len(fields), _FEWEST_SAMPLED, _MOST_SAMPLED))
    rows = some_rows(len(fields[0].values), most, random)
    sample = [field.take(rows) for field in fields]
    # Two columns that are nearly constant agree by saying nothing.
    sample = [field for field in sample if len(rows) - np.bincount(field.codes).max() >= _FEWEST_ROWS / 2]
    numbers = np.flatnonzero([field.is_numeric for field in sample])
    strengths = np.zeros((len(sample), len(sample)))
    if len(numbers):
        ranked = np.array([ranks(_without_heap(sample[at])) for at in numbers])
        filled = (~np.isnan(ranked)).astype(np.float32)
        # A column says the same as another only if it is filled in about the same rows.
        alongside = filled @ filled.T >= 0.8 * np.maximum.outer(filled.sum(axis=1), filled.sum(axis=1))
        strengths[np.ix_(numbers, numbers)] = np.abs(correlations(ranked, _FEWEST_ROWS)) * alongside
    candidates = _may_be_relabellings(sample, random.integers(len(rows), size=(2, 2 * most)))

    def strengths_with(first: int, others: Ints) -> Floats:
        found = strengths[first, others]
        for at in np.flatnonzero(candidates[first, others]):
            found[at] = max(found[at], shared_information(sample[first].codes, sample[others[at]].codes))
        return found

    return list(_clusters(sample, strengths_with, _SAME))


def _without_heap(field: Field) -> Floats:
    """Blank out a value that most rows hold. Sharing their zeros would make any two amounts rank alike."""
    counts = np.bincount(field.codes)
    return np.where(counts[field.codes] > len(field.codes) / 2, np.nan, field.numbers())


def _may_be_relabellings(sample: list[Field], pairs: Ints) -> Floats:
    """Relabellings match on the same pairs of rows, which one product of matrices checks for all the columns."""
    one, other = pairs[:, pairs[0] != pairs[1]]
    matches = np.zeros((len(sample), len(one)), np.float32)
    for place, field in enumerate(sample):
        # Values that seldom repeat would pair off with any others.
        repeats = field.distinct <= (len(field.codes) - np.bincount(field.codes).max()) / 4
        if repeats and (not field.is_numeric or field.distinct <= _MOST_CODED_NUMBERS):
            matches[place] = field.codes[one] == field.codes[other]
    counts = np.clip(matches.sum(axis=1, dtype=float), 0.5, len(one) - 0.5)
    return phi((matches @ matches.T).astype(float), counts[:, None], counts, len(one)) > 0.7


def blanks_together(fields: Sequence[Field]) -> list[Cluster]:
    partly = [field for field in fields if min(field.values.null_count(), field.values.count()) >= 3][:MOST_COMPARED]
    if len(partly) < 2:
        return []
    bits = np.array([np.packbits(field.blanks()) for field in partly])
    counts = np.array([field.values.null_count() for field in partly], float)

    def strengths_with(first: int, others: Ints) -> Floats:
        both = np.bitwise_count(bits[others] & bits[first]).sum(axis=1, dtype=float)
        return phi(both, counts[first], counts[others], len(partly[0].values))

    return list(_clusters(partly, strengths_with, _BLANK_TOGETHER))


def _clusters(
    fields: Sequence[Field], strengths_with: Callable[[int, Ints], Floats], least: float
) -> Iterator[Cluster]:
    left = np.arange(len(fields))
    while len(left) > 1:
        first, left = int(left[0]), left[1:]
        strengths = strengths_with(first, left)
        if (close := strengths >= least).any():
            yield Cluster(tuple(fields[at].name for at in (first, *left[close])), float(strengths[close].min()))
            left = left[~close]
