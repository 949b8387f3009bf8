"""Ridge regression, logistic or linear, with a broken line for each number."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from payoff.arrays import Floats
from payoff.learning.lessons import Examples, Learner, Lesson, Path
from payoff.learning.newton import Newton
from payoff.learning.tasks import Binary, Multinomial, Regression, Task
from payoff.models.additive import Additive, from_lines
from payoff.models.predictors import PerClass, Predictor

_PIECES = 10
_TOLERANCE = 1e-4
_PENALTIES = (300, 100, 30, 10, 3, 1, 0.3, 0.03)
# A feature gets one slope for its whole range and one for each piece. Their scales set how freely each moves.
_COMMON_SLOPE, _OWN_SLOPE = 0.4, 0.6
_MOST_CELLS, _MOST_ROWS, _MOST_TERMS = 30_000_000, 150_000, 1500


def fit(lesson: Lesson) -> Path:
    knots = _knots(lesson.train.at_most(20_000, lesson.seed).features, lesson.settings.get("pieces", _PIECES))
    terms = sum(map(len, knots.values()))
    train = lesson.train.at_most(min(_MOST_ROWS, _MOST_CELLS // max(terms, 1)), lesson.seed)
    design = _design(train.features, knots)
    held_out = None if lesson.held_out is None else _design(lesson.held_out.features, knots)

    solutions, losses = [], []
    steps = _multinomial_steps if isinstance(lesson.task, Multinomial) else _steps
    for coefficients in islice(
        steps(design, train, lesson.task), None if lesson.last_step is None else lesson.last_step + 1
    ):
        solutions.append(coefficients)
        if held_out is not None:
            losses.append(lesson.loss(held_out @ coefficients.astype(np.float32)))
            if len(losses) > 2 and losses[-1] > losses[-2] > losses[-3]:
                break

    def at(step: int) -> Predictor:
        solution = solutions[min(step, len(solutions) - 1)]
        if solution.ndim == 1:
            return _as_lines(solution, knots)
        return PerClass(tuple(_as_lines(column, knots) for column in solution.T))

    return Path(np.array(losses), at, _PENALTIES[: len(solutions)])


def _steps(design: Floats, train: Examples, task: Task) -> Iterator[Floats]:
    newton = Newton(design, train.truth, train.weights, task, _TOLERANCE)
    coefficients: Floats = np.zeros(design.shape[1])
    coefficients[0] = task.best_constant(train.truth, train.weights)
    # Squared error has about five times log loss's curvature.
    strength = np.append(0, np.full(design.shape[1] - 1, 5.0 if isinstance(task, Regression) else 1.0))
    for penalty in _PENALTIES:
        yield (coefficients := newton.solve(coefficients, penalty * strength))


def _multinomial_steps(design: Floats, train: Examples, task: Task) -> Iterator[Floats]:
    """Each class in turn is a logistic regression against the others, held fixed."""
    coefficients = np.zeros((design.shape[1], *task.shape))
    coefficients[0] = task.best_constant(train.truth, train.weights)
    newtons = [
        Newton(design, train.truth == label, train.weights, Binary(), _TOLERANCE) for label in range(*task.shape)
    ]
    raw = design @ coefficients.astype(np.float32)
    for penalty in _PENALTIES:
        strength = np.append(0.01, np.full(design.shape[1] - 1, penalty))
        for label, newton in 2 * list(enumerate(newtons)):
            others = np.delete(raw, label, axis=1)
            top = others.max(axis=1)
            offset = -top - np.log(np.exp(others - top[:, None]).sum(axis=1))
            coefficients[:, label] = newton.solve(coefficients[:, label].copy(), strength, offset=offset)
            raw[:, label] = design @ coefficients[:, label].astype(np.float32)
        yield coefficients.copy()


def _knots(features: Floats, most_pieces: int) -> dict[int, Floats]:
    knots = {}
    pieces = int(np.clip(_MOST_TERMS // features.shape[1], 1, most_pieces))
    for feature, values in enumerate(features.T):
        ordered = np.sort(values)
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        if len(distinct) > pieces + 1:
            # A value that many rows share would take up most of the quantiles.
            ties = np.searchsorted(ordered, distinct, side="right") - np.searchsorted(ordered, distinct)
            mass = np.cumsum(np.minimum(ties, len(values) / (2 * pieces)))
            places = np.searchsorted(mass, np.linspace(0.005, 0.995, pieces + 1) * mass[-1])
            distinct = np.unique(distinct[places])
        if len(distinct) > 1:
            knots[feature] = distinct.astype(np.float64)
    return knots


def _design(features: Floats, knots: dict[int, Floats]) -> Floats:
    """An intercept; then for each feature a ramp from 0 to 1 over each piece, and their sum if there are several."""
    widths = [len(points) - (len(points) == 2) for points in knots.values()]
    design = np.empty((len(features), 1 + sum(widths)), np.float32, order="F")
    design[:, 0] = 1
    at = 1
    for (feature, points), width in zip(knots.items(), widths, strict=True):
        ramps = design[:, at : at + len(points) - 1]
        ramps[:] = ((features[:, feature] - points[:-1, None]) / np.diff(points)[:, None]).clip(0, 1).T
        if width > 1:
            design[:, at + width - 1] = _COMMON_SLOPE * ramps.sum(axis=1)
            ramps *= _OWN_SLOPE
        at += width
    return design


def _as_lines(coefficients: Floats, knots: dict[int, Floats]) -> Additive:
    lines, at = {}, 1
    for feature, own in knots.items():
        rises = coefficients[at : at + len(own) - 1]
        at += len(own) - 1
        if len(own) > 2:
            rises = _OWN_SLOPE * rises + _COMMON_SLOPE * coefficients[at]
            at += 1
        lines[feature] = own, np.append(0, np.cumsum(rises))
    return from_lines(lines, float(coefficients[0]))


LEARNER = Learner("piecewise", fit, usual_step=3, averages_folds=True, knob="penalty", grid={"pieces": (1, 3, _PIECES)})
