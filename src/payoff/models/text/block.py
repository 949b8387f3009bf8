"""A column of free text as features: the weighted sum of its terms, and whether it is blank."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats
from payoff.findings import Finding
from payoff.models.text.vocabulary import Vocabulary, row_lengths
from payoff.tables.column import Field

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TEXTS_GLANCED_AT, _CHARACTERS_GLANCED_AT, _FEWEST_WORDS = 500, 1000, 100


class Text(msgspec.Struct, frozen=True, tag="text"):
    """There is one score, or one for each of many classes. An average text scores about 0, and so does a blank."""

    column: str
    vocabulary: Vocabulary
    # [term, score]
    weights: np.ndarray
    intercept: np.ndarray
    marks_blanks: bool
    # Held-out scores of some rows, which stand in for their texts when the model is explained.
    usual: np.ndarray
    # The share of the history's running words that are in the vocabulary.
    known_share: float

    @property
    def width(self) -> int:
        return len(self.intercept) + self.marks_blanks

    def encode(self, fields: Mapping[str, Field], into: Floats) -> None:
        texts = fields[self.column].values
        distinct = texts.unique(maintain_order=True)
        scores = sized(self.vocabulary, self.vocabulary.counts(distinct)) @ self.weights + self.intercept
        if len(distinct) < len(texts):
            scores = scores[texts.fill_null("").cast(pl.Enum(distinct.fill_null(""))).to_physical().to_numpy()]
        self.place(scores, fields[self.column], into)

    def place(self, scores: Floats, field: Field, into: Floats) -> None:
        blank = field.blanks()
        into[:, : len(self.intercept)] = np.where(blank[:, None], 0, scores)
        if self.marks_blanks:
            into[:, -1] = blank

    def surprises(self, field: Field) -> list[Finding]:
        return unseen_words(self.vocabulary, self.known_share, field)


def unseen_words(vocabulary: Vocabulary, known_share: float, field: Field) -> list[Finding]:
    """Another language or subject shows as words that were never learned."""
    known, used = known_words(vocabulary, field.values)
    if used < _FEWEST_WORDS or known / used > 0.7 * known_share:
        return []
    message = (
        f"The model knows {words.percent(known / used)} of the words in {field.name}, against "
        f"{words.percent(known_share)} in training. If the language or subject has changed, learn again."
    )
    return [Finding("unseen-words", message, (field.name,))]


def sized(vocabulary: Vocabulary, counts: "csr_array") -> "csr_array":
    """The matrix that is learned from. Presence is scaled to rows of length 1, so that long texts do not shout."""
    matrix = vocabulary.weighted(counts)
    if vocabulary.weighting == "presence":
        matrix.data /= np.repeat(row_lengths(matrix), np.diff(matrix.indptr))
    return matrix


def known_words(vocabulary: Vocabulary, texts: pl.Series) -> tuple[int, int]:
    """In a sample of the texts: the running words that are in the vocabulary, and all of them."""
    sample = texts.drop_nulls().gather_every(texts.count() // _TEXTS_GLANCED_AT + 1).str.head(_CHARACTERS_GLANCED_AT)
    terms = vocabulary.analyser.words(sample)["term"]
    return vocabulary.term_places(terms).count(), terms.count()
