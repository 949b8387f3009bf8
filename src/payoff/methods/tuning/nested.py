"""Repeat the whole search inside each fold, so that the rows that measure it chose nothing."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from payoff.errors import InputError
from payoff.learning.executors import side_by_side
from payoff.learning.learned import Learned, learn
from payoff.learning.problem import Problem
from payoff.learning.race import Entry
from payoff.learning.splits import Fold, folds_within
from payoff.measures.intervals import Estimate
from payoff.methods.tuning.fitting import Curves, bias_and_variance, fitting_graph
from payoff.methods.tuning.grid import candidates
from payoff.methods.tuning.search import Search, Searcher, Trial
from payoff.models.encoder import take_rows
from payoff.progress import Progress, silent, stage

MOST_FOLDS = 10
_INNER_FOLDS = 3
# Once this many rows have judged a search, its other inner folds are skipped.
_ENOUGH_JUDGES = 1500


@dataclass(frozen=True)
class Tuning:
    # Its best entry is the tuned model, and its last the same learner untuned.
    learned: Learned
    # The search on every row, which made the saved model; and what the search in each measured fold chose.
    search: Search
    by_fold: Sequence[Trial]
    fitting: Curves
    errors: Curves

    @property
    def loss_saved(self) -> Estimate:
        learned = self.learned
        return learned.sampling.mean_interval(learned.losses(learned.entries[-1]) - learned.losses(learned.best))


def tune_nested(
    problem: Problem, grid: Sequence[str], executor: Executor, progress: Progress = silent, *, selects: bool = True
) -> Tuning:
    splits = problem.splits
    if len(splits.folds) > MOST_FOLDS:
        raise InputError(
            f"tuning repeats its search in every fold, so it takes at most {MOST_FOLDS}. Lower --validation."
        )
    learners = dict.fromkeys(learner for contestant in problem.contestants for learner in contestant.learners)
    tried = candidates(list(learners), grid, problem.seed)
    untuned = learn(problem, executor, stage(progress, 0, 0.1))
    searcher = Searcher(problem, untuned.encoder, untuned.course, tried, selects, executor)

    def predict(trial: Trial, fold: Fold) -> None:
        course = searcher.narrowed_to(trial.columns)[2]
        raw[fold.test] = trial.fitted(course, fold.train).predict(take_rows(course.examples.features, fold.test))

    raw, outer = untuned.course.unpredicted(), [splits.folds[place] for place in splits.measured]
    inner = [_inner_folds(problem, place) for place in splits.measured]
    on_every_row = _enough(splits.folds[::-1], 2 * _ENOUGH_JUDGES)
    searches = side_by_side(searcher.search, [on_every_row, *inner], "Searching", stage(progress, 0.1, 0.85))
    search, by_fold = searches[0], [each.best for each in searches[1:]]
    narrowed, encoder, course = searcher.narrowed_to(search.best.columns)
    refit = executor.submit(search.best.fitted, course, np.arange(len(raw)))
    list(executor.map(predict, by_fold, outer))
    tuned = Entry(search.best.candidate.learner.name, refit.result(), raw)
    entries = (tuned, replace(untuned.best, name=f"{untuned.best.name}, untuned", parts=()))
    progress("Measuring bias and variance", 0.9)
    return Tuning(
        Learned(narrowed, encoder, course, entries, tuned, untuned.constant),
        search,
        by_fold,
        fitting_graph(searcher, search, course),
        bias_and_variance(searcher, by_fold[-1], outer[-1]),
    )


def _inner_folds(problem: Problem, place: int) -> list[Fold]:
    """Folds made only of one outer fold's training rows."""
    splits, rows = problem.splits, problem.splits.folds[place].train
    if splits.forward and splits.advisers[place]:
        return _enough([splits.folds[earlier] for earlier in reversed(splits.advisers[place])], _ENOUGH_JUDGES)
    return _enough(
        folds_within(rows, problem.target.classes, problem.groups, problem.seed, _INNER_FOLDS), _ENOUGH_JUDGES
    )


def _enough(folds: Sequence[Fold], judges: int) -> list[Fold]:
    return list(folds[: int(np.searchsorted(np.cumsum([len(fold.test) for fold in folds]), judges)) + 1])
