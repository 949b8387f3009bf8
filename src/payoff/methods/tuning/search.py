"""One whole search on some rows: the settings, the step along the learner's path, and then the columns."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.learning.blend import fit_blend
from payoff.learning.learned import lay_course
from payoff.learning.learners import boosting, forest
from payoff.learning.lessons import Path
from payoff.learning.problem import Problem
from payoff.learning.race import Course, best_step, fit_path
from payoff.learning.splits import Fold
from payoff.learning.tasks import Regression
from payoff.methods.tuning.forward import forward_order
from payoff.methods.tuning.grid import Candidate
from payoff.models.encoder import Encoder, take_rows
from payoff.models.predictors import Predictor, blended

MOST_ROWS = 20_000
_COLUMN_COUNTS = (1, 2, 4, 8, 16, 32)
# Enough to tell which settings are better. On few rows, most of boosting's time goes on its borders.
_DRAFT_TREES, _DRAFT_BORDERS, _FEW_ROWS = 30, 32, 5000
# Each level doubles what a tree costs, so past this depth a search goes on only while the deepest is the best.
_ALWAYS_TRIED = 4


@dataclass(frozen=True)
class Trial:
    """A candidate on some columns, at its best step. Its loss helped to choose, so it flatters."""

    candidate: Candidate
    columns: tuple[str, ...]
    step: int
    loss: float
    paths: Sequence[Path]
    # The weight and intercept that calibrate it.
    calibration: tuple[Floats, Floats | float]

    @property
    def knobs(self) -> Sequence[float]:
        return max((path.knobs for path in self.paths), key=len) if self.candidate.learner.knob else ()

    @property
    def knob(self) -> float | None:
        return float(self.knobs[min(self.step, len(self.knobs) - 1)]) if len(self.knobs) else None

    def fitted(self, course: Course, rows: Ints) -> Predictor:
        path = fit_path(course, self.candidate.learner, Fold(rows, np.arange(0)), self.step)
        return blended([path.at(self.step)], *self.calibration)


@dataclass(frozen=True)
class Search:
    folds: Sequence[Fold]
    # Each candidate on every column, and the best of them on fewer and fewer.
    grid: Sequence[Trial]
    narrowed: Sequence[Trial]
    order: Sequence[str]

    @property
    def best(self) -> Trial:
        return min(self.narrowed, key=lambda trial: (trial.loss, len(trial.columns)))


@dataclass(frozen=True)
class Searcher:
    problem: Problem
    encoder: Encoder
    course: Course
    candidates: Sequence[Candidate]
    selects: bool
    executor: Executor

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.problem.predictors)

    def narrowed_to(self, columns: Sequence[str]) -> tuple[Problem, Encoder, Course]:
        if not (dropped := set(self.columns) - set(columns)):
            return self.problem, self.encoder, self.course
        problem = self.problem.without(dropped)
        return problem, *lay_course(problem)

    def search(self, folds: Sequence[Fold]) -> Search:
        """It reads the outcome of no row outside these folds."""
        folds = [Fold(self.sample(fold.train), self.sample(fold.test)) for fold in folds]
        grid = self._grid(folds)
        narrowed, order = [min(grid, key=lambda trial: trial.loss)], []
        if self.selects and len(self.columns) > 1:
            order = forward_order(self.course, self.encoder.sources(), max((fold.train for fold in folds), key=len))
            for count in reversed([count for count in _COLUMN_COUNTS if count <= len(order)]):
                if count < len(self.columns):
                    narrowed += self._trials([narrowed[0].candidate], tuple(order[:count]), folds)
                # Two losses in a row: fewer columns still will not win.
                if len(narrowed) > 2 and narrowed[-1].loss > narrowed[-2].loss > narrowed[-3].loss:
                    break
        return Search(folds, grid, narrowed, order)

    def sample(self, rows: Ints, most: int = MOST_ROWS) -> Ints:
        if len(rows) <= most:
            return rows
        return np.sort(random_stream(self.problem.seed, "search").choice(rows, most, replace=False))

    def _grid(self, folds: Sequence[Fold]) -> list[Trial]:
        grid = self._trials([each for each in self.candidates if each.depth <= _ALWAYS_TRIED], self.columns, folds)
        for deeper in (each for each in self.candidates if each.depth > _ALWAYS_TRIED):
            shallower = [trial for trial in grid if trial.candidate.depth]
            if not shallower or min(shallower, key=lambda trial: trial.loss) is shallower[-1]:
                grid += self._trials([deeper], self.columns, folds)
        return grid

    def _trials(self, candidates: Sequence[Candidate], columns: tuple[str, ...], folds: Sequence[Fold]) -> list[Trial]:
        course = self.narrowed_to(columns)[2]
        jobs = [[self.executor.submit(_fit, course, each, fold) for fold in folds] for each in candidates]
        return [
            _judged(course, each, columns, folds, [job.result() for job in own])
            for each, own in zip(candidates, jobs, strict=True)
        ]


def _fit(course: Course, candidate: Candidate, fold: Fold) -> Path:
    draft = candidate.learner
    if draft.fit is forest.fit:
        draft = replace(draft, settings={"trees": _DRAFT_TREES, **draft.settings})
    elif draft.fit is boosting.fit and len(fold.train) < _FEW_ROWS:
        draft = replace(draft, settings={"border_count": _DRAFT_BORDERS, **draft.settings})
    try:
        return fit_path(course, draft, fold)
    except Exception as error:
        # Each library has its own error for a setting out of range.
        if not candidate.is_typed or isinstance(error, InputError):
            raise
        raise InputError(
            f"{candidate.learner.name} cannot learn with {candidate.settings_in_words}. "
            "Give --grid values nearer to those that it tries by default."
        ) from error


def _judged(
    course: Course, candidate: Candidate, columns: tuple[str, ...], folds: Sequence[Fold], paths: Sequence[Path]
) -> Trial:
    step, knobs = best_step(candidate.learner, paths), np.array(max((path.knobs for path in paths), key=len))
    if candidate.knobs and len(knobs) > 1:
        allowed = sorted({int(np.abs(knobs - wanted).argmin()) for wanted in candidate.knobs})
        step = min(allowed, key=lambda at: sum(path.losses[min(at, len(path.losses) - 1)] for path in paths))
    examples, rows = course.examples, np.concatenate([fold.test for fold in folds])
    raw = np.concatenate(
        [
            path.at(step).predict(take_rows(examples.features, fold.test))
            for path, fold in zip(paths, folds, strict=True)
        ]
    )[..., None]
    truth, weights = examples.truth[rows], examples.weights[rows]
    # As in the race, a lone model of a number is left as its own loss made it.
    mix, intercept = (
        (np.ones(1), 0.0) if isinstance(course.task, Regression) else fit_blend(raw, truth, weights, course.task)
    )
    loss = float(np.average(course.task.losses(truth, raw @ mix + intercept), weights=weights))
    return Trial(candidate, columns, step, loss, paths, (mix, intercept))
