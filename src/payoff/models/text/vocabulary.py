"""A fixed list of terms, and texts as a sparse matrix of them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeVar

import msgspec
import numpy as np
import polars as pl

from payoff.models.text.analyser import Analyser, term_keys

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Weighting = Literal["presence", "counts", "normalised", "tfidf"]
_BYTES_AT_ONCE, _MOST_AT_ONCE = 2_000_000, 4
_Found = TypeVar("_Found")


class Vocabulary(msgspec.Struct, frozen=True, dict=True):
    """The matrix has a column for each of `terms`, then one for each of `pieces`."""

    analyser: Analyser
    # Stems, and phrases of stems with spaces between.
    terms: tuple[str, ...]
    # How each term is most often written.
    spellings: tuple[str, ...]
    # Runs of characters.
    pieces: tuple[str, ...]
    # For each column, 1 + log((1 + texts) / (1 + texts that use it)).
    idf: np.ndarray
    weighting: Weighting = "tfidf"

    @property
    def width(self) -> int:
        return len(self.terms) + len(self.pieces)

    def matrix(self, texts: pl.Series) -> "csr_array":
        """A row for each text. A blank text has an empty row."""
        return self.weighted(self.counts(texts))

    def counts(self, texts: pl.Series) -> "csr_array":
        from scipy.sparse import vstack

        return vstack(by_batch(self._counts, texts), format="csr")

    def _counts(self, _: int, texts: pl.Series) -> "csr_array":
        from scipy.sparse import hstack

        counts = self.term_counts(self.analyser.words(texts), len(texts))
        if not self.pieces:
            return counts
        # Each distinct chunk is cut up only once.
        distinct, uses = chunk_counts(self.analyser.chunks(texts), len(texts))
        return hstack(
            [counts, uses @ piece_counts(self.analyser.pieces(distinct), len(distinct), self._known_pieces)],
            format="csr",
        )

    def weighted(self, counts: "csr_array", weighting: Weighting | None = None) -> "csr_array":
        """Normalised counts sum to 1 in a row. TF-IDF is (1 + log count) * idf, in rows of length 1."""
        from scipy.sparse import csr_array

        weighting = weighting or self.weighting
        values = np.ones_like(counts.data) if weighting == "presence" else counts.data.copy()
        matrix = csr_array((values, counts.indices, counts.indptr), shape=counts.shape)
        if weighting == "tfidf":
            np.log(values, out=values)
            values += 1
            values *= self.idf[counts.indices]
            values /= np.repeat(row_lengths(matrix), np.diff(counts.indptr))
        elif weighting == "normalised":
            values /= np.repeat(matrix.sum(axis=1), np.diff(counts.indptr))
        return matrix

    def term_counts(self, words: pl.DataFrame, texts: int) -> "csr_array":
        used = pl.concat(words.select("row", keys) for keys in self.analyser.phrase_keys(words))
        return tally(used.join(self._keys, "key").drop("key"), (texts, len(self.terms)))

    def term_places(self, terms: pl.Series) -> pl.Series:
        """Each term's column, or null."""
        return _places(terms, self._known_terms)

    @cached_property
    def _keys(self) -> pl.DataFrame:
        return term_keys(pl.Series(self.terms, dtype=pl.String)).to_frame().with_row_index("place")

    @cached_property
    def _known_terms(self) -> pl.Enum:
        return pl.Enum(self.terms)

    @cached_property
    def _known_pieces(self) -> pl.Enum:
        return pl.Enum(self.pieces)


def by_batch(function: Callable[[int, pl.Series], _Found], texts: pl.Series) -> list[_Found]:
    """`function(first row, texts)` on runs of texts that are small enough to be cut into words at once."""
    reached = texts.cast(pl.String).str.len_bytes().fill_null(0).cast(pl.Int64).cum_sum().to_numpy()
    starts = [0, *(np.flatnonzero(np.diff(reached // _BYTES_AT_ONCE)) + 1).tolist()]
    runs = [texts[first:end] for first, end in zip(starts, [*starts[1:], len(texts)], strict=True)]
    # Polars cuts up one column of text on one core.
    with ThreadPoolExecutor(min(pl.thread_pool_size(), _MOST_AT_ONCE)) as pool:
        return list(pool.map(function, starts, runs))


def chunk_counts(chunks: pl.DataFrame, texts: int) -> tuple[pl.Series, "csr_array"]:
    """The distinct chunks, and how often each text uses each."""
    distinct = chunks["chunk"].unique().sort()
    found = chunks.select("row", place=_places(chunks["chunk"], pl.Enum(distinct)))
    return distinct, tally(found, (texts, len(distinct)))


def piece_counts(pieces: pl.DataFrame, chunks: int, known: pl.Enum) -> "csr_array":
    return tally(pieces.select("row", place=_places(pieces["piece"], known)), (chunks, len(known.categories)))


def tally(found: pl.DataFrame, shape: tuple[int, int]) -> "csr_array":
    """How often each `row` has each `place`."""
    from scipy.sparse import csr_array

    rows, places = (column.cast(pl.Int32).to_numpy() for column in found.drop_nulls())
    return csr_array((np.ones(len(rows), np.float32), (rows, places)), shape=shape)


def row_lengths(matrix: "csr_array") -> np.ndarray:
    squares = type(matrix)((np.square(matrix.data), matrix.indices, matrix.indptr), shape=matrix.shape)
    return np.sqrt(squares @ np.ones(matrix.shape[1], matrix.dtype))


def _places(cells: pl.Series, known: pl.Enum) -> pl.Series:
    return cells.cast(known, strict=False).to_physical().cast(pl.Int32)
