"""Turn a problem's free text into features. No row's score comes from weights that saw its outcome."""

import math
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl

from payoff import options as given
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.learning.executors import cores, in_order
from payoff.learning.lessons import Contestant, Learner, Lesson, Path
from payoff.learning.race import Course
from payoff.learning.splits import FOLDS, Fold, Splits
from payoff.learning.text.vocabulary import MOST_TERMS, fit_vocabulary
from payoff.learning.text.weights import Texts, fit_weights
from payoff.models.encoder import Encoder
from payoff.models.linear import linear
from payoff.models.predictors import blended
from payoff.models.text.block import Text, known_words, sized
from payoff.tables.column import Column, Field

_MOST_FITS, _MOST_WEIGHTS, _USUAL_ROWS = 10, 3_000_000, 200
# On fewer rows, trees and curves would bend to the noise in a text's score, so only its own racer reads it.
_FEWEST_TO_BEND = 5000
# Model files get forwarded, and a term that fewer texts use is often someone's name.
_MIN_TEXTS = 5
# Runs of characters make up for the few words of a short text. With this much text, words alone do as well.
_SHORT_TEXT, _MOST_CHARACTERS_IN_RUNS = 300, 3_000_000


class ScoredText(NamedTuple):
    column: Column
    block: Text
    # Held out, for every row of the history.
    features: Floats


ScoredTexts = dict[str, ScoredText]


def with_texts(texts: Sequence[ScoredText], encoder: Encoder, course: Course) -> tuple[Encoder, Course]:
    """Each text's features come after the others."""
    columns, blocks, features = zip(*texts, strict=True)
    encoder = msgspec.structs.replace(encoder, columns=(*encoder.columns, *columns), blocks=(*encoder.blocks, *blocks))
    examples = replace(course.examples, features=np.asfortranarray(np.hstack([course.examples.features, *features])))
    return encoder, replace(course, examples=examples)


def with_words(contestant: Contestant, encoder: Encoder, rows: int) -> Contestant:
    """Each text's own score races in the blend, and replaces it where there is nothing else to learn from."""
    texts = [(block, span.start) for block, span in encoder.spans() if isinstance(block, Text)]
    if not texts or contestant.name != "blend":
        return contestant
    racers = tuple(
        Learner("words" if len(texts) == 1 else f"words in {block.column}", partial(_as_scored, start), cost=0.01)
        for block, start in texts
    )
    scores = [start + output for block, start in texts for output in range(len(block.intercept))]
    if len(scores) == len(encoder.sources()):
        return Contestant("words", racers)
    others = contestant.learners
    if rows < _FEWEST_TO_BEND:
        others = tuple(replace(learner, fit=partial(_without, scores, learner)) for learner in others)
    return replace(contestant, learners=(*others, *racers), reserve=None)


def _as_scored(start: int, lesson: Lesson) -> Path:
    train, shape = lesson.train, lesson.task.shape
    weights = np.eye(train.features.shape[1], max(shape, default=1), -start).reshape(-1, *shape)
    form = linear(weights, lesson.task.best_constant(train.truth, train.weights))
    return Path(np.zeros(1), lambda _: form)


def _without(hidden: list[int], learner: Learner, lesson: Lesson) -> Path:
    train, features = lesson.train, lesson.train.features.copy(order="F")
    features[:, hidden] = 0
    if np.ptp(features, axis=0).any():
        return learner.fit(replace(lesson, train=replace(train, features=features)))
    return Path(np.zeros(1), lambda _: blended((), (), lesson.task.best_constant(train.truth, train.weights)))


def learn_text(
    field: Field, wording: given.Wording, course: Course, shares: Floats, executor: Executor, seconds: float = math.inf
) -> ScoredText:
    """`shares` weigh the rows so that they stand for the true population."""
    deadline = time.monotonic() + seconds
    rows, outputs = len(field.values), max(course.task.shape, default=1)
    options = _with_defaults(field.values, wording)
    most = min(MOST_TERMS, _MOST_WEIGHTS // outputs)
    vocabulary, counts = fit_vocabulary(field.values, options, writers=course.groups, most_terms=most)
    units = np.arange(rows) if course.groups is None else np.unique(course.groups, return_inverse=True)[1]
    turns = random_stream(course.seed, "texts").permutation(rows)[units]
    teaching = course.examples.weights * ~field.blanks()
    texts = Texts(sized(vocabulary, counts), course.task, course.examples.truth, teaching, turns)
    del counts

    folds, scores = _covering_folds(course.splits, turns), np.zeros((rows, outputs), np.float32)
    # The mean of the folds' weights scores a new text as the folds scored theirs.
    last = [] if course.splits.can_average else [np.arange(rows)]
    lessons = [*(fold.train for fold in folds), *last]
    texts = replace(texts, seconds=(deadline - time.monotonic()) / -(-len(lessons) // min(cores(), FOLDS)))
    fits = list(in_order(executor, fit_weights, texts, lessons))
    for fold, (weights, intercept) in zip(folds, fits, strict=False):
        scores[fold.test] = texts.matrix[fold.test] @ weights + intercept
    weights, intercept = (np.mean(each, axis=0) for each in zip(*(fits[-1:] if last else fits), strict=True))

    known, used = known_words(vocabulary, field.values)
    block = Text(field.name, vocabulary, weights, intercept, field.values.has_nulls(), scores, known / max(used, 1))
    features = np.empty((rows, block.width), np.float32)
    block.place(scores, field, features)
    usual = random_stream(course.seed, "usual texts").choice(rows, _USUAL_ROWS, p=shares / shares.sum())
    return ScoredText(field.column, msgspec.structs.replace(block, usual=features[usual]), features)


def _with_defaults(texts: pl.Series, options: given.Wording) -> given.Wording:
    """Small words carry tone, so they stay. Long texts have words enough for whole forms and longer phrases."""
    characters = int(texts.str.len_chars().cast(pl.Int64).sum())
    is_long = characters > _SHORT_TEXT * texts.count()
    defaults: given.Wording = {
        "min_texts": _MIN_TEXTS,
        "stop_words": False,
        "weighting": "presence",
        "stem": not is_long or "language" in options,
        "ngrams": 3 if is_long else 2,
        "char_ngrams": 0 if is_long or characters > _MOST_CHARACTERS_IN_RUNS else 5,
    }
    return defaults | options


def _covering_folds(splits: Splits, turns: Ints) -> list[Fold]:
    """The problem's folds, fewer if they are very many, and more for the early rows that only teach."""
    everyone, folds = np.arange(len(turns)), list(splits.folds)
    if len(folds) > _MOST_FITS:
        tests = [splits.rows_of(range(first, len(folds), _MOST_FITS)) for first in range(_MOST_FITS)]
        return [Fold(np.setdiff1d(everyone, test), test) for test in tests]
    early = np.setdiff1d(everyone, splits.rows_of(range(len(folds))))
    teachers = folds[0].train
    for part in range(FOLDS if len(early) else 0):
        folds.append(Fold(teachers[turns[teachers] % FOLDS != part], early[turns[early] % FOLDS == part]))
    return folds
