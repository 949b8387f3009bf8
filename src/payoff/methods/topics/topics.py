"""Topics as non-negative factors of the terms' weights."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.methods.patterns.reducing.factoring import non_negative_axes
from payoff.methods.topics.corpus import Corpus

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TOPICS = 50
_WORDS, _TYPICAL = 10, 3
_SPARE_DIRECTIONS, _POWER_ROUNDS, _SHARING_ROUNDS = 10, 5, 8
# So many texts find the topics, which are then refined on all of them.
_FEWEST_TEXTS, _TEXTS_A_TOPIC = 10_000, 1000
_CELLS_AT_ONCE = 1 << 16
_NEGLIGIBLE, _FLOOR = 1e-9, 1e-3


@dataclass(frozen=True)
class Topic:
    words: list[str]
    texts: int
    typical: Ints


@dataclass(frozen=True)
class Topics:
    """Largest first. A text without a term has the `main` topic 0 and no shares; the others' topics count from 1."""

    asked: int
    topics: list[Topic]
    shares: Floats
    main: Ints


def find_topics(corpus: Corpus, k: int, seed: int) -> Topics:
    rows = np.flatnonzero(np.diff(corpus.weights.indptr))
    weights = corpus.weights[rows] if len(rows) < len(corpus.texts) else corpus.weights
    if k > (most := min(weights.shape)):
        raise InputError(
            f"{corpus.column} has too few texts or terms for {words.count(k, 'topic')}. Ask for {most} at most."
        )
    some = random_stream(seed, "texts for topics").permutation(len(rows))[: max(_FEWEST_TEXTS, _TEXTS_A_TOPIC * k)]
    precise = weights[np.sort(some)].astype(float)
    amounts, mixes = _shared_out(weights, non_negative_axes(precise, _singular_axes(precise, k, seed)))
    order = np.argsort(-np.bincount(amounts.argmax(axis=1), minlength=amounts.shape[1]), kind="stable")
    amounts, mixes = amounts[:, order].astype(float), mixes[:, order]
    shares, main = np.full((len(corpus.texts), len(order)), np.nan), np.zeros(len(corpus.texts), int)
    shares[rows], main[rows] = amounts / amounts.sum(axis=1, keepdims=True), amounts.argmax(axis=1) + 1
    # A topic's words are those that it uses much and the others little.
    usage = mixes * amounts.sum(axis=0)
    telling = usage**2 / usage.sum(axis=1, keepdims=True)
    is_tfidf = corpus.vocabulary.weighting == "tfidf"
    closeness = (corpus.weights if is_tfidf else corpus.vocabulary.weighted(corpus.counts, "tfidf")) @ telling
    topics = []
    for place in range(len(order)):
        own, ranked = np.flatnonzero(main == place + 1), np.argsort(-telling[:, place], kind="stable")
        ranked = ranked[telling[ranked, place] > _FLOOR * telling[ranked[0], place]]
        typical = corpus.distinct_rows(own[np.argsort(-closeness[own, place], kind="stable")], _TYPICAL)
        topics.append(Topic([corpus.spelt(term) for term in corpus.unrepeated(ranked, _WORDS)], len(own), typical))
    return Topics(k, topics, shares, main)


def _singular_axes(weights: "csr_array", k: int, seed: int) -> Floats:
    """Roughly the leading right singular vectors, by power iteration. They are only a place to start from."""
    axes = random_stream(seed, "topics").normal(size=(weights.shape[1], k + _SPARE_DIRECTIONS))
    for _ in range(_POWER_ROUNDS):
        axes = weights.T @ (weights @ axes)
        squares, turns = np.linalg.eigh(axes.T @ axes)
        real = squares > _NEGLIGIBLE * squares[-1]
        axes = axes @ (turns[:, real] / np.sqrt(squares[real]))
    return axes.T[::-1][:k]


def _shared_out(weights: "csr_array", axes: Floats) -> tuple[Floats, Floats]:
    """Each text's amount of each topic, and each topic's mix of terms, a topic a column.

    A few rounds of expectation-maximisation share each term's weight among the topics. Least squares alone leaves
    most of a text unexplained, and so gives no shares of it.
    """
    mixes = np.ascontiguousarray(axes.T + _FLOOR * axes.mean(), np.float32)
    amounts = weights @ mixes
    mixes /= mixes.sum(axis=0)
    ratios, rows = weights.copy(), np.repeat(np.arange(len(amounts), dtype=np.int32), np.diff(weights.indptr))
    for _ in range(_SHARING_ROUNDS):
        for start in range(0, weights.nnz, _CELLS_AT_ONCE):
            part = slice(start, start + _CELLS_AT_ONCE)
            expected = np.einsum("ij,ij->i", amounts.take(rows[part], 0), mixes.take(weights.indices[part], 0))
            ratios.data[part] = weights.data[part] / expected
        amounts, mixes = amounts * (ratios @ mixes), mixes * (ratios.T @ amounts)
        mixes /= mixes.sum(axis=0)
    return amounts, mixes
