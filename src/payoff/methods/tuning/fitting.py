"""How error moves with complexity: on training and validation rows, and split into bias and variance."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.learning.race import Course, fit_path
from payoff.learning.splits import Fold
from payoff.learning.tasks import Multinomial
from payoff.methods.tuning.search import Search, Searcher, Trial
from payoff.models.encoder import take_rows

_POINTS, _MOST_ROWS, _HALVINGS = 10, 2000, 2


@dataclass(frozen=True)
class Curves:
    """Two quantities at some steps along a trial's path."""

    trial: Trial
    steps: list[int]
    values: Floats


def fitting_graph(searcher: Searcher, search: Search, course: Course) -> Curves:
    """The best trial's mean loss on the rows that it learned from, and on those that it did not."""
    trial, examples = search.best, course.examples
    steps = _steps(trial)

    def losses(place: int) -> Floats:
        fold = search.folds[place]
        sides = [examples.take(rows) for rows in (searcher.sample(fold.train, 3 * _MOST_ROWS), fold.test)]
        return np.array(
            [
                [
                    np.average(course.task.losses(side.truth, model.predict(side.features)), weights=side.weights)
                    for side in sides
                ]
                for model in map(trial.paths[place].at, steps)
            ]
        )

    return Curves(trial, steps, np.mean(list(searcher.executor.map(losses, range(len(search.folds)))), axis=0))


def bias_and_variance(searcher: Searcher, trial: Trial, fold: Fold) -> Curves:
    """Models learn from opposite halves of the fold's training rows, and predict its test rows, which chose nothing."""
    problem, _, course = searcher.narrowed_to(trial.columns)
    steps, rows, tested = _steps(trial), searcher.sample(fold.train), searcher.sample(fold.test, _MOST_ROWS)
    units = np.unique(rows if problem.groups is None else problem.groups[rows], return_inverse=True)[1]
    stream, features = random_stream(problem.seed, "halves"), take_rows(course.examples.features, tested)
    sides = [stream.permutation(units.max() + 1)[units] % 2 for _ in range(_HALVINGS)]

    def predict(half: Ints) -> Floats:
        path = fit_path(course, trial.candidate.learner, Fold(half, np.arange(0)), steps[-1])
        return np.array([problem.outcome.predicted(path.at(step).predict(features)) for step in steps])

    predicted = np.array(
        list(searcher.executor.map(predict, [rows[side == half] for side in sides for half in (0, 1)]))
    )
    truth = problem.truth[tested]
    truth = course.task.indicators(truth) if isinstance(course.task, Multinomial) else truth
    weights = problem.sampling(tested).weights
    parts = [decomposed(truth, predicted[::2, at], predicted[1::2, at], weights) for at in range(len(steps))]
    return Curves(trial, steps, np.array(parts))


def decomposed(truth: Floats, ones: Floats, others: Floats, weights: Floats) -> tuple[float, float]:
    """Squared bias plus noise, and variance, from pairs of independent models. They sum to the mean squared error."""

    def mean(cells: Floats) -> float:
        return float(np.average(cells.mean(axis=0).reshape(len(weights), -1).sum(axis=1), weights=weights))

    return mean((truth - ones) * (truth - others)), mean((ones - others) ** 2 / 2)


def _steps(trial: Trial) -> list[int]:
    count = max(len(trial.knobs), 1)
    spread = np.arange(count) if count <= _POINTS else np.geomspace(1, count, _POINTS).round().astype(int) - 1
    return sorted({*spread.tolist(), trial.step})
