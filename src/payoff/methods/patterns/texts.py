"""Free text beside the other columns: its terms, its main directions, and the words that mark some rows."""

from dataclasses import replace
from itertools import islice
from typing import Any

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.learning.roles import Role
from payoff.learning.text.languages import stop_words_of
from payoff.learning.text.vocabulary import fit_vocabulary
from payoff.learning.unlabelled import Terms, Unlabelled
from payoff.models.patterns.word_axes import WordAxes
from payoff.models.text.block import known_words, sized
from payoff.models.text.telling import written
from payoff.models.text.vocabulary import Vocabulary

# Model files get forwarded, and a term that fewer texts use is often someone's name.
_FOR_A_MODEL = {"ngrams": 1, "stop_words": True, "min_texts": 5}
_MOST_TERMS, _DIRECTIONS, _MOST_TEXTS = 20_000, 10, 20_000
_FEW_TERMS = 200
_WORDLESS = Role("ignored", "too few of its texts share a word; --min-texts lowers the bar", code="free-text")


def terms_of(texts: pl.Series, wording: Any, most: int = _MOST_TERMS) -> Terms:
    vocabulary, counts = fit_vocabulary(texts, wording, most_terms=most)
    return Terms(vocabulary, sized(vocabulary, counts))


def with_terms(described: Unlabelled, options: Any) -> Unlabelled:
    """Each column of text gets its terms, or is left out if they do not tell its rows apart."""
    texts = {
        field.name: terms_of(field.values, _FOR_A_MODEL | options) for field in described.fields if field.kind == "text"
    }
    wordless = {name: _WORDLESS for name, terms in texts.items() if len(terms.vocabulary.terms) < 2}
    texts = {name: terms for name, terms in texts.items() if name not in wordless}
    if not (described := replace(described, roles=described.roles | wordless, texts=texts)).fields:
        raise InputError(f"too few texts in {words.listed([*wordless])} share a word. Add rows, or lower --min-texts.")
    return described


def word_axes(described: Unlabelled, name: str, axes: Floats) -> WordAxes:
    vocabulary = described.texts[name].vocabulary
    known, used = known_words(vocabulary, described.table.typed(name).values)
    return WordAxes(name, vocabulary, np.ascontiguousarray(axes, np.float32), known / max(used, 1))


def main_directions(described: Unlabelled, name: str, groups: int = 0) -> WordAxes:
    """Latent semantic analysis: words that go together share a direction, so like texts need share no word."""
    matrix = described.texts[name].matrix
    filled = np.flatnonzero(np.diff(matrix.indptr))
    sample = matrix[random_stream(0, "texts").permutation(filled)[:_MOST_TEXTS]]
    found = word_axes(described, name, _shared_axes(sample, max(groups, _DIRECTIONS)))
    return msgspec.structs.replace(found, middle=found.projected(sample).mean(axis=0))


def _shared_axes(matrix: Any, most: int) -> Floats:
    """Eigenvectors of how terms go with other terms. With itself counted, each common word would make a group."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    matrix, width = matrix.astype(float), matrix.shape[1]
    alone = (matrix * matrix).sum(axis=0)
    if matrix.shape[0] == matrix.nnz:
        # No text has two terms, so each term is like the level of a category.
        return (np.arange(width)[:, None] == np.argsort(-alone, kind="stable")[:most]).astype(float)
    if width <= _FEW_TERMS:
        return np.linalg.eigh((matrix.T @ matrix).toarray() - np.diag(alone))[1][:, ::-1][:, :most]
    together = LinearOperator((width, width), lambda axis: matrix.T @ (matrix @ axis) - alone * axis, dtype=float)
    return eigsh(together, most, which="LA", v0=random_stream(0, "axes").normal(size=width))[1][:, ::-1]


def shares_using(terms: Terms, rows: Ints) -> Floats:
    """For each term, the share of these rows that use it."""
    counts = np.bincount(terms.matrix[rows].indices, minlength=terms.vocabulary.width)
    return counts[: len(terms.vocabulary.terms)] / max(len(rows), 1)


def marking_terms(vocabulary: Vocabulary, here: Floats, everywhere: Floats, most: int) -> list[int]:
    """The terms that are both common here and rarer elsewhere, the most telling first. Small words tell nothing."""
    merit = here * np.log((here + 1e-9) / (everywhere + 1e-9))
    small = stop_words_of(vocabulary.analyser.stemmer or "english")
    ranked = np.argsort(-merit, kind="stable")[: np.count_nonzero(merit > 0)].tolist()
    telling = (term for term in ranked if (word := vocabulary.spellings[term]) not in small and len(word.encode()) > 1)
    return list(islice(telling, most))


def written_term(vocabulary: Vocabulary, term: int) -> str:
    return written(vocabulary.spellings[term])
