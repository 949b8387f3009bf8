"""A column of text, its terms, and the main ones among them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from payoff import options as given
from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.learning.text.vocabulary import fit_vocabulary
from payoff.models.text.vocabulary import Vocabulary
from payoff.tables.column import Column
from payoff.tables.table import Table

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Among fewer different texts than this, no term is dropped for being rare.
FEW_TEXTS = 50
_MOST_TERMS = 30_000
_MOST_WORDS, _MOST_PHRASES, _WORDS_IN_A_SENTENCE = 100, 50, 4
_MASKS = {"#####": "[long number]", "#email": "[e-mail]", "#link": "[link]"}


@dataclass(frozen=True)
class Term:
    term: str
    kind: str
    texts: int
    uses: int
    weight: float


@dataclass(frozen=True)
class Corpus:
    table: Table
    column: str
    texts: pl.Series
    vocabulary: Vocabulary
    # A column for each term, then one for each run of characters.
    all_counts: "csr_array"
    # Whether links and HTML were taken out before counting.
    is_tidied: bool

    @property
    def size(self) -> int:
        """How many texts are not blank."""
        return self.texts.count()

    @cached_property
    def counts(self) -> "csr_array":
        return self.all_counts[:, : len(self.vocabulary.terms)] if self.vocabulary.pieces else self.all_counts

    @cached_property
    def weights(self) -> "csr_array":
        return self.vocabulary.weighted(self.counts)

    def spelt(self, place: int) -> str:
        return re.sub(r"#####|#(email|link)\b", lambda mask: _MASKS[mask[0]], self.vocabulary.spellings[place])

    def unrepeated(self, ranked: Iterable[int], most: int) -> list[int]:
        """The first terms, less any that is part of an earlier one or holds it, as "prime minister" holds "prime"."""
        chosen: dict[int, set[str]] = {}
        for place in ranked:
            stems = set(self.vocabulary.terms[place].split(" "))
            if not any(stems <= other or other <= stems for other in chosen.values()):
                chosen[int(place)] = stems
            if len(chosen) == most:
                break
        return list(chosen)

    def distinct_rows(self, ranked: Ints, most: int) -> Ints:
        """The first rows, less any that repeats an earlier one's text."""
        return ranked[self.texts.gather(ranked).is_first_distinct().to_numpy()][:most]


def text_column(table: Table, column: str | None, others: Iterable[str | None]) -> str:
    """The column named, or the only one of free text that has no other role."""
    if column is not None:
        return table.resolve(column, "--column")
    free = [field for field in table.fields() if field.name not in set(others)]
    found = [field.name for field in free if field.kind == "text"]
    # A few rows, or answers that repeat, are typed as categories.
    worded = [field for field in free if not field.is_numeric and field.distinct]
    found = found or [field.name for field in worded if len(free) == 1 or _has_sentences(field.levels)]
    if len(found) != 1:
        problem = "several columns" if found else "no column"
        choices = words.listed(found or table.names, joiner="or")
        raise InputError(f"{table.name} has {problem} of free text. Name one with --column: {choices}.")
    return found[0]


def _has_sentences(levels: pl.Series) -> bool:
    return levels.str.count_matches(r"\S+").sum() >= _WORDS_IN_A_SENTENCE * len(levels)


def read_corpus(table: Table, column: str, options: given.Wording) -> Corpus:
    texts = table.typed_as(Column(column, "text")).values
    if not texts.str.contains(r"[\p{L}\p{So}]").any():
        raise InputError(f"{column} holds no words. Name a column of text with --column.")
    if texts.n_unique() < FEW_TEXTS:
        options = {"min_texts": 1, **options}
    # Or "http", "com", "amp" and "br" would be the main terms of anything from the web.
    tidied = texts.str.replace_all(r"\b(?:https?://|www\.)\S+", " #link ").str.replace_many(
        ["&#39;", "&#x27;", "&apos;"], ["'"]
    )
    tidied = tidied.str.replace_all(r"&(?:amp|lt|gt|quot|nbsp);|</?(?:br|p|div|span|li|ul|b|i|em|strong) ?/?>", " ")
    vocabulary, counts = fit_vocabulary(tidied, options, most_terms=_MOST_TERMS)
    if not vocabulary.terms:
        raise InputError(f"{column} has only rare words and stop words. Pass --min-texts 1, or --no-stop-words.")
    return Corpus(table, column, texts, vocabulary, counts, not tidied.equals(texts))


def main_terms(corpus: Corpus) -> list[Term]:
    """The heaviest words, then the heaviest phrases. Bare numbers and single letters are passed over."""
    weights, uses = (matrix.sum(axis=0, dtype=float) for matrix in (corpus.weights, corpus.counts))
    texts = np.bincount(corpus.counts.indices, minlength=len(weights))
    spelt = pl.Series(corpus.vocabulary.spellings)
    readable, is_phrase = (spelt.str.contains(sign).to_numpy() for sign in (r"[a-zA-Z]{2}|[^\x00-\x7f]", " "))
    ranked = np.argsort(-weights, kind="stable")
    return [
        Term(corpus.spelt(place), kind, int(texts[place]), int(uses[place]), float(weights[place]))
        for kind, among, most in (("word", ~is_phrase, _MOST_WORDS), ("phrase", is_phrase, _MOST_PHRASES))
        for place in ranked[(among & (readable | ~readable.any()))[ranked]][:most]
    ]
