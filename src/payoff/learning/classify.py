"""Learn calibrated probabilities for a two-class problem, and judge whether they say anything."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.learning.encoding import fit_encoder
from payoff.learning.learners import DEFAULT_RACE
from payoff.learning.lessons import Examples, Learner
from payoff.learning.level_rates import coded_features
from payoff.learning.problem import Problem
from payoff.learning.race import Course, Entry, Race, run_race
from payoff.learning.tasks import Binary
from payoff.measures.curves import auc_interval
from payoff.measures.intervals import Sampling
from payoff.models.encoder import Encoder
from payoff.progress import Progress, silent


@dataclass(frozen=True)
class Classifier:
    problem: Problem
    encoder: Encoder
    course: Course
    race: Race

    @cached_property
    def measured(self) -> Ints:
        """The history rows that have a prediction from a model that never saw them."""
        return self.problem.splits.measured_rows()

    @cached_property
    def has_signal(self) -> bool:
        """Whether held-out predictions beat the base rate, and rank the rows better than chance clearly."""
        rows, examples = self.measured, self.course.examples
        groups = None if self.course.groups is None else self.course.groups[rows]
        auc = auc_interval(
            examples.truth[rows], self.race.blend.held_out[rows], Sampling(examples.weights[rows], groups)
        )
        return self.race.beats_constant(self.course) and auc.plus(-0.5).is_clearly_positive

    @property
    def chosen(self) -> Entry:
        return self.race.blend if self.has_signal else self.race.constant

    def held_out_probability(self, entry: Entry | None = None) -> Floats:
        """For every history row; NaN for one that is not measured."""
        return self.problem.outcome.probability((entry or self.chosen).held_out)


def learn_classifier(
    problem: Problem, executor: Executor, progress: Progress = silent, learners: Sequence[Learner] = DEFAULT_RACE
) -> Classifier:
    encoder = fit_encoder(problem.history, problem.predictors, problem.time)
    examples = Examples(encoder.encode(problem.history), problem.truth, problem.weights)
    course = Course(Binary(), examples, problem.splits, problem.seed, problem.groups, coded_features(encoder))
    race = run_race(course, learners, executor, progress)
    if not problem.splits.forward:
        # The folds' base rates differ by rounding alone, which must not rank one fold's rows above another's.
        pooled = np.full(len(examples), course.constant(np.arange(len(examples))))
        race = replace(race, constant=replace(race.constant, held_out=pooled))
    return Classifier(problem, encoder, course, race)
