"""Run a problem's contestants on the same folds, pick one honestly, and judge whether it says anything."""

import time
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.learning.encoding import fit_encoder
from payoff.learning.lessons import Examples
from payoff.learning.level_rates import coded_features
from payoff.learning.pairs import column_spans
from payoff.learning.problem import Problem
from payoff.learning.race import Course, Entry, constant_entry, pick_best, run_race
from payoff.learning.text.scores import ScoredTexts, learn_text, with_texts, with_words
from payoff.measures.curves import auc_interval
from payoff.measures.intervals import Estimate, Sampling
from payoff.measures.scorecard import row_losses, scorecard
from payoff.models.bayes import NaiveBayes
from payoff.models.counted import counted_rows
from payoff.models.encoder import Encoder, read_columns, take_rows
from payoff.models.model import Model
from payoff.models.predictors import forms_in
from payoff.models.profile import Profile, make_profile, usual_misses
from payoff.models.text.block import Text
from payoff.progress import Progress, silent, stage
from payoff.tables.deriving import made_from

# Of a time limit, the most that free text takes from the race.
_SHARE_FOR_TEXTS = 0.7


@dataclass(frozen=True)
class Learned:
    problem: Problem
    encoder: Encoder
    course: Course
    # One for each contestant; the best of them, picked for each fold by the others; and the base rate or mean.
    entries: tuple[Entry, ...]
    best: Entry
    constant: Entry

    @cached_property
    def measured(self) -> Ints:
        """The history rows that have a prediction from a model that never saw them."""
        return self.problem.splits.measured_rows()

    @cached_property
    def truth(self) -> Floats:
        """Of the measured rows, as are `sampling`, `losses` and `scores`."""
        return self.problem.truth[self.measured]

    @cached_property
    def sampling(self) -> Sampling:
        return self.problem.sampling(self.measured)

    @cached_property
    def has_signal(self) -> bool:
        """Whether held-out predictions beat the constant, and go with the outcome clearly more than by chance."""
        raw, constant = self.best.held_out[self.measured], self.constant.held_out[self.measured]
        sampling = replace(self.sampling, weights=self.problem.weights[self.measured], strata=None)
        if self.problem.target.kind == "two classes":
            agreement = auc_interval(self.truth, raw, sampling).plus(-0.5)
        else:
            surprise = -self.course.task.slope_and_curvature(self.truth, constant)[0]
            agreement = sampling.mean_interval((surprise * (raw - constant)).reshape(len(raw), -1).sum(axis=1))
        return self.course.beats(self.best, self.constant) and agreement.is_clearly_positive

    @property
    def chosen(self) -> Entry:
        """A model that the user named is kept even where it has no skill."""
        return self.best if self.has_signal or self.problem.keeps_model else self.constant

    def held_out(self, entry: Entry | None = None) -> Floats:
        """The prediction for every history row; NaN for one that is not measured."""
        return self.problem.outcome.predicted((entry or self.chosen).held_out)

    def losses(self, entry: Entry | None = None) -> Floats:
        return row_losses(self.truth, self.held_out(entry)[self.measured], is_number=self.problem.is_number)

    def scores(self, entry: Entry | None = None) -> dict[str, Estimate]:
        predicted = self.held_out(entry)[self.measured]
        scores = scorecard(self.truth, predicted, self.sampling, is_number=self.problem.is_number)
        if (entry or self.chosen) is self.constant and "auc" in scores:
            # Forward in time, each period has its own base rate, and those rank the rows by accident.
            scores["auc"] = Estimate(0.5, 0.5, 0.5)
        return scores

    @property
    def text_scores(self) -> dict[str, Floats]:
        """Each free text's held-out scores, as [row, score]."""
        features = self.course.examples.features
        return {
            block.column: features[:, span][:, : len(block.intercept)]
            for block, span in self.encoder.spans()
            if isinstance(block, Text)
        }

    @cached_property
    def saved_features(self) -> Floats:
        """The history as the saved model reads it, by which its rows are known again. Nothing is measured on it."""
        return self.encoder.encode(self.problem.history) if self.encoder.texts else self.course.examples.features

    @cached_property
    def profile(self) -> Profile:
        problem = self.problem

        def predict(rows: Ints) -> Floats:
            return problem.outcome.predicted(
                self.chosen.predictor.predict(take_rows(self.course.examples.features, rows))
            )

        fields = list(read_columns(problem.history, self.encoder.columns).values())
        profile = make_profile(fields, problem.sampling().weights, self.held_out(), problem.seed, predict)
        if problem.splits.forward:
            # A miss on later rows is itself drift, and excuses none to come.
            return profile
        misses = usual_misses(self.truth, self.held_out()[self.measured], self.sampling.weights)
        return msgspec.structs.replace(profile, usual_misses=misses)

    def model(self) -> Model:
        problem = self.problem
        can_continue = any(isinstance(form, NaiveBayes) for form in forms_in(self.chosen.predictor))
        return Model(
            self.chosen.name,
            problem.outcome,
            self.encoder,
            self.chosen.predictor,
            derivations=made_from(problem.table, [column.name for column in self.encoder.columns]),
            identifier=problem.identifier,
            seed=problem.seed,
            profile=self.profile,
            counted=(counted_rows(self.saved_features),) if can_continue else (),
        )


def lay_course(problem: Problem, most_rows: int | None = None) -> tuple[Encoder, Course]:
    """With `most_rows`, only a sample teaches, though every row is still predicted."""
    encoder = fit_encoder(
        problem.history, problem.plain_predictors, problem.time, problem.impute, logs=not problem.is_number
    )
    weights = problem.effort.sampled(problem.weights, problem.target.classes, problem.seed)
    if most_rows is not None and most_rows < len(weights):
        weights = weights * (random_stream(problem.seed, "teachers").permutation(len(weights)) < most_rows)
    examples = Examples(encoder.encode(problem.history), problem.truth, weights)
    coded, spans = coded_features(encoder), column_spans(encoder)
    return encoder, Course(problem.task, examples, problem.splits, problem.seed, problem.groups, coded, spans)


def learn(
    problem: Problem,
    executor: Executor,
    progress: Progress = silent,
    most_rows: int | None = None,
    scored: ScoredTexts | None = None,
) -> Learned:
    """Calls with the same folds, seed and `most_rows` may share `scored`, so that each text is learned once."""
    encoder, course = lay_course(problem, most_rows)
    seconds = problem.effort.seconds
    if problem.texts:
        start, allowed = time.monotonic(), _SHARE_FOR_TEXTS * seconds / len(problem.texts)
        progress("Learning from the words", 0)
        scored, shares = {} if scored is None else scored, problem.sampling().weights
        for field in problem.texts:
            if field.name not in scored:
                scored[field.name] = learn_text(field, problem.wording or {}, course, shares, executor, allowed)
        encoder, course = with_texts([scored[field.name] for field in problem.texts], encoder, course)
        seconds -= min(time.monotonic() - start, _SHARE_FOR_TEXTS * seconds)
    each = 1 / len(problem.contestants)
    entries = tuple(
        run_race(
            course,
            with_words(contestant, encoder, len(course.examples)),
            executor,
            stage(progress, place * each, (place + 1) * each),
            each * seconds,
        )
        for place, contestant in enumerate(problem.contestants)
    )
    constant = constant_entry(course)
    if not problem.splits.forward:
        # The folds' base rates differ by rounding alone, which must not rank one fold's rows above another's.
        pooled = constant.predictor.predict(course.examples.features)
        constant = replace(constant, held_out=np.where(np.isnan(constant.held_out), np.nan, pooled))
    return Learned(problem, encoder, course, entries, pick_best(course, entries), constant)
