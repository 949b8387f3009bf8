"""Race learners over the folds and blend them, so that no row's prediction was chosen by that row."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from payoff.arrays import Floats, Ints
from payoff.learning.blend import fit_blend
from payoff.learning.lessons import Examples, Learner, Lesson, Path
from payoff.learning.level_rates import learn_rates
from payoff.learning.splits import Fold, Splits
from payoff.learning.tasks import Task
from payoff.models.encoder import take_rows
from payoff.models.predictors import Blend, Predictor, average
from payoff.progress import Progress, silent

_FEWEST_TO_LEARN_FROM = 8
# More held-out rows than this would choose the same step, only more slowly.
_MOST_JUDGES = 50_000


@dataclass(frozen=True)
class Course:
    """What every racer runs on. A row with no weight teaches and chooses nothing, but is still predicted."""

    task: Task
    examples: Examples
    splits: Splits
    seed: int
    groups: Ints | None = None
    coded: dict[int, int] = field(default_factory=dict)

    def weighted(self, rows: Ints) -> Ints:
        return rows[self.examples.weights[rows] > 0]

    def constant(self, rows: Ints) -> float:
        return self.task.best_constant(self.examples.truth[rows], self.examples.weights[rows])


@dataclass(frozen=True)
class Entry:
    """A predictor for new rows, and raw predictions for the history: NaN where a row is not measured."""

    name: str
    predictor: Predictor
    held_out: Floats
    weight: float | None = None


@dataclass(frozen=True)
class Race:
    blend: Entry
    racers: tuple[Entry, ...]
    constant: Entry

    def beats_constant(self, course: Course) -> bool:
        rows, examples = course.weighted(course.splits.measured_rows()), course.examples
        blend, constant = (
            course.task.losses(examples.truth[rows], entry.held_out[rows]) for entry in (self.blend, self.constant)
        )
        return bool(examples.weights[rows] @ (constant - blend) > 0)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_executor() -> Iterator[Executor]:
    """A thread for each core, each with one thread of linear algebra."""
    pool = ThreadPoolExecutor(cores())
    try:
        with threadpool_limits(1, "blas"):
            yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def run_race(course: Course, learners: Sequence[Learner], executor: Executor, progress: Progress = silent) -> Race:
    folds = course.splits.folds
    # The longest jobs go first, so that the cores finish together.
    places = sorted(range(len(folds)), key=lambda place: -len(folds[place].train))
    jobs = {
        (learner, place): executor.submit(_learn, course, learner, folds[place])
        for learner in learners
        for place in places
    }
    for done, _ in enumerate(as_completed(jobs.values()), 1):
        progress(f"Racing {len(learners)} models on {len(folds)} folds", 0.9 * done / len(jobs))
    paths = {learner: [jobs[learner, place].result() for place in range(len(folds))] for learner in learners}
    finals = [executor.submit(_final_predictor, course, learner, paths[learner]) for learner in learners]
    raw = np.column_stack([_held_out(course, learner, paths[learner], executor) for learner in learners])

    blended, constant = np.full((2, len(raw)), np.nan)
    for place in course.splits.measured_folds():
        mix, intercept = _blend_on(course, raw, course.splits.advisers(place))
        blended[folds[place].test] = raw[folds[place].test] @ mix + intercept
        constant[folds[place].test] = course.constant(folds[place].train)
    mix, intercept = _blend_on(course, raw, range(len(folds)))
    raw[np.isnan(blended)] = np.nan
    racers = tuple(
        Entry(learner.name, final.result(), raw[:, place], float(mix[place]))
        for place, (learner, final) in enumerate(zip(learners, finals, strict=True))
    )
    used = [racer for racer in racers if racer.weight]
    blend = Blend(tuple(racer.predictor for racer in used), tuple(mix[mix > 0].tolist()), intercept)
    overall = Blend(intercept=course.constant(np.arange(len(raw))))
    return Race(Entry("blend", blend, blended), racers, Entry("base rate", overall, constant))


def _learn(course: Course, learner: Learner, fold: Fold, last_step: int | None = None) -> Path:
    rows = course.weighted(fold.train)
    judges = course.weighted(fold.test)
    train, held_out = (course.examples.take(rows), course.examples.take(judges[:: len(judges) // _MOST_JUDGES + 1]))
    if len(train) < _FEWEST_TO_LEARN_FROM or np.ptp(train.truth) == 0 or not np.ptp(train.features, axis=0).any():
        constant = Blend(intercept=course.constant(rows))
        return Path(np.zeros(1), lambda _: constant)

    rates = None
    if course.coded:
        rates = learn_rates(train, course.coded, rows if course.groups is None else course.groups[rows], course.seed)
        held_out = Examples(rates.swapped(held_out.features), held_out.truth, held_out.weights)
    if last_step is None and not len(held_out):
        last_step = learner.usual_step
    size = int(np.count_nonzero(course.examples.weights))
    threads = max(cores() // (len(course.splits.folds) if last_step is None else 1), 1)
    seed = (course.seed + int(fold.test[:1].sum())) % 2**31
    path = learner.fit(
        Lesson(course.task, train, held_out if last_step is None else None, last_step, size, seed, threads)
    )
    if rates is None:
        return path
    return Path(path.losses, lambda step: msgspec.structs.replace(rates, inner=path.at(step)))


def _best_step(learner: Learner, paths: Sequence[Path]) -> int:
    """The step with the least loss over these paths. One that stopped early keeps its last loss."""
    informative = [path.losses for path in paths if len(path.losses) > 1]
    if not informative:
        return learner.usual_step
    longest = max(map(len, informative))
    return int(np.argmin(sum(np.pad(losses, (0, longest - len(losses)), "edge") for losses in informative)))


def _held_out(course: Course, learner: Learner, paths: list[Path], executor: Executor) -> Floats:
    def predict(place: int) -> Floats:
        step = _best_step(learner, [paths[other] for other in course.splits.advisers(place)])
        return paths[place].at(step).predict(take_rows(course.examples.features, course.splits.folds[place].test))

    raw = np.full(len(course.examples), np.nan)
    for fold, predicted in zip(course.splits.folds, executor.map(predict, range(len(paths))), strict=True):
        raw[fold.test] = predicted
    return raw


def _final_predictor(course: Course, learner: Learner, paths: list[Path]) -> Predictor:
    step = _best_step(learner, paths)
    if not course.splits.forward:
        return average([path.at(step) for path in paths])
    # No fold has seen the latest rows, which say most about the next ones.
    everything = Fold(np.arange(len(course.examples)), np.arange(0))
    return _learn(course, learner, everything, step).at(step)


def _blend_on(course: Course, raw: Floats, places: Sequence[int]) -> tuple[Floats, float]:
    rows = course.weighted(np.concatenate([np.arange(0), *(course.splits.folds[place].test for place in places)]))
    return fit_blend(raw[rows], course.examples.truth[rows], course.examples.weights[rows], course.task)
