"""Race learners over the folds and blend them, so that no row's prediction was chosen by that row."""

import math
import time
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints
from payoff.learning.blend import fit_blend
from payoff.learning.executors import cores, sharing
from payoff.learning.lessons import Contestant, Examples, Learner, Lesson, Path
from payoff.learning.level_rates import learn_rates
from payoff.learning.pairs import Span, learn_pairs
from payoff.learning.reserve import blend_with_reserve, has_fine_detail
from payoff.learning.splits import Fold, Splits
from payoff.learning.tasks import Regression, Task
from payoff.models.encoder import take_rows
from payoff.models.predictors import Blend, LevelRates, PairRates, Predictor, average, blended
from payoff.progress import Progress, silent, stage

_FEWEST_TO_LEARN_FROM = 8
# More held-out rows than this would choose the same step, only more slowly.
_MOST_JUDGES = 50_000
# The reserve's library is slow to load.
_RESERVE_SECONDS = 1


@dataclass(frozen=True)
class Course:
    """What every racer runs on. A row with no weight teaches and chooses nothing, but is still predicted."""

    task: Task
    examples: Examples
    splits: Splits
    seed: int
    groups: Ints | None = None
    coded: dict[int, int] = field(default_factory=dict)
    spans: tuple[Span, ...] = ()
    # The most time that one fit may take, for each unit of its learner's cost.
    seconds: float = math.inf

    def weighted(self, rows: Ints) -> Ints:
        return rows[self.examples.weights[rows] > 0]

    def constant(self, rows: Ints) -> Blend:
        return blended((), (), self.task.best_constant(self.examples.truth[rows], self.examples.weights[rows]))

    def unpredicted(self) -> Floats:
        return np.full((len(self.examples), *self.task.shape), np.nan)

    def loss(self, raw: Floats, rows: Ints) -> float:
        rows = self.weighted(rows)
        return float(self.examples.weights[rows] @ self.task.losses(self.examples.truth[rows], raw[rows]))

    def beats(self, entry: "Entry", other: "Entry") -> bool:
        rows = self.splits.measured_rows()
        return self.loss(entry.held_out, rows) < self.loss(other.held_out, rows)


@dataclass(frozen=True)
class Entry:
    """A predictor for new rows, and raw predictions for the history: NaN where a row is not measured."""

    name: str
    predictor: Predictor
    held_out: Floats
    # For a blend, its racers, each with its weight.
    parts: tuple[tuple["Entry", float], ...] = ()
    # Raw predictions for the folds that only advise as well, by which one entry may be picked over another.
    advice: Floats | None = None


def run_race(
    course: Course, contestant: Contestant, executor: Executor, progress: Progress = silent, seconds: float = math.inf
) -> Entry:
    folds, learners, reserve = course.splits.folds, contestant.learners, contestant.reserve
    start, every = time.monotonic(), range(len(folds))
    fits = len(folds) + (0 if course.splits.can_average else cores())
    course = replace(course, seconds=seconds * min(cores(), fits) / (fits * sum(each.cost for each in learners)))
    submit = sharing(executor, course)

    def fit_paths(racers: Sequence[Learner], name: str, progress: Progress) -> dict[Learner, list[Path]]:
        # The longest jobs go first, so that the cores finish together.
        places = sorted(every, key=lambda place: -len(folds[place].train))
        jobs = {(learner, place): submit(fit_path, learner, folds[place]) for learner in racers for place in places}
        # Not by as_completed, which never hears of a cancelled job.
        for done, job in enumerate(jobs.values(), 1):
            job.result()
            progress(f"Learning {name} on {len(folds)} folds", done / len(jobs))
        return {learner: [jobs[learner, place].result() for place in every] for learner in racers}

    def finish(learner: Learner) -> Future[Predictor]:
        step = best_step(learner, paths[learner])
        if learner.averages_folds and course.splits.can_average:
            return executor.submit(_averaged, paths[learner], step)
        return submit(_refitted, learner, step)

    def calls_reserve(places: Sequence[int]) -> bool:
        trees, lines = (_total_losses([paths[learner][place] for place in places]) for learner in learners[:2])
        return has_fine_detail(trees, lines, int(np.count_nonzero(course.examples.weights)))

    paths = fit_paths(learners, contestant.name, stage(progress, 0, 0.8))
    finals = [finish(learner) for learner in learners]
    has_time = time.monotonic() - start + _RESERVE_SECONDS < seconds / 2
    if reserve and has_time and any(map(calls_reserve, [*course.splits.advisers, every])):
        paths |= fit_paths([reserve], reserve.name, stage(progress, 0.8, 0.9))
    raw = np.stack([_held_out(course, learner, paths[learner], executor) for learner in paths], axis=-1)

    def blend_on(places: Sequence[int]) -> tuple[Floats, Floats | float]:
        # A lone model of a number is left as its own loss made it.
        if len(learners) == 1 and isinstance(course.task, Regression):
            return np.ones(1), 0.0
        rows, priors = course.weighted(course.splits.rows_of(places)), [learner.prior for learner in paths]
        evidence = course.examples.truth[rows], course.examples.weights[rows], course.task
        if len(paths) > len(learners):
            return blend_with_reserve(raw[rows], *evidence, priors, is_called=calls_reserve(places))
        return fit_blend(raw[rows], *evidence, priors)

    mixed = course.unpredicted()
    for fold, advisers in zip(folds, course.splits.advisers, strict=True):
        mix, intercept = blend_on(advisers)
        mixed[fold.test] = raw[fold.test] @ mix + intercept
    mix, intercept = blend_on(every)
    if reserve and reserve in paths and mix[-1]:
        finals.append(finish(reserve))
    racers = [
        Entry(learner.name, final.result(), _measured_only(course, raw[..., place]))
        for place, (learner, final) in enumerate(zip(paths, finals, strict=False))
    ]
    mix = mix[: len(racers)]
    predictor = blended([racer.predictor for racer in racers], mix, intercept)
    parts = tuple(zip(racers, mix.tolist(), strict=True)) if len(racers) > 1 else ()
    return Entry(contestant.name, predictor, _measured_only(course, mixed), parts, mixed)


def constant_entry(course: Course) -> Entry:
    raw = course.unpredicted()
    for fold in course.splits.folds:
        raw[fold.test] = course.constant(fold.train).intercept
    name = "mean" if isinstance(course.task, Regression) else "base rate"
    return Entry(name, course.constant(np.arange(len(raw))), _measured_only(course, raw), advice=raw)


def pick_best(course: Course, entries: Sequence[Entry]) -> Entry:
    """The entry with the least loss. Each fold's held-out predictions come from the one that the other folds pick."""

    def best_on(places: Sequence[int]) -> Entry:
        rows = course.splits.rows_of(places)
        return min(
            entries, key=lambda entry: course.loss(entry.held_out if entry.advice is None else entry.advice, rows)
        )

    if len(entries) == 1:
        return entries[0]
    raw = course.unpredicted()
    for place in course.splits.measured:
        rows = course.splits.folds[place].test
        raw[rows] = best_on(course.splits.advisers[place]).held_out[rows]
    winner = best_on(range(len(course.splits.folds)))
    return Entry(winner.name, winner.predictor, raw)


def fit_path(course: Course, learner: Learner, fold: Fold, last_step: int | None = None) -> Path:
    """One learner on one fold. With `last_step` it goes that far, and reads no held-out row."""
    rows, judges = course.weighted(fold.train), course.weighted(fold.test)
    train, held_out = course.examples.take(rows), course.examples.take(judges[:: len(judges) // _MOST_JUDGES + 1])
    if len(train) < _FEWEST_TO_LEARN_FROM or np.ptp(train.truth) == 0 or not np.ptp(train.features, axis=0).any():
        constant = course.constant(rows)
        return Path(np.zeros(1), lambda _: constant)

    deadline = time.monotonic() + course.seconds * learner.cost
    units, steps = rows if course.groups is None else course.groups[rows], list[LevelRates | PairRates]()
    if course.coded:
        steps.append(rates := learn_rates(train, course.task, course.coded, units, course.seed))
        held_out = replace(held_out, features=rates.swapped(held_out.features))
    if learner.takes_pairs:
        train, pairs = learn_pairs(train, course.task, course.spans, units, course.seed)
        if pairs:
            steps.append(pairs)
            held_out = replace(held_out, features=pairs.extended(held_out.features))
    train = train.with_every_class(*course.task.shape) if course.task.shape else train
    if last_step is None and not len(held_out):
        last_step = learner.usual_step
    size = int(np.count_nonzero(course.examples.weights))
    threads = max(cores() // (len(course.splits.folds) if last_step is None else 1), 1)
    seed = (course.seed + int(fold.test[:1].sum())) % 2**31
    judged = held_out if last_step is None else None
    path = learner.fit(Lesson(course.task, train, judged, last_step, size, seed, threads, learner.settings, deadline))

    def at(step: int) -> Predictor:
        predictor = path.at(step)
        for before in reversed(steps):
            predictor = msgspec.structs.replace(before, inner=predictor)
        return predictor

    return Path(path.losses, at, path.knobs)


def best_step(learner: Learner, paths: Sequence[Path]) -> int:
    losses = _total_losses(paths)
    return int(losses.argmin()) if len(losses) else learner.usual_step


def _total_losses(paths: Sequence[Path]) -> Floats:
    """At each step, over the paths that had a choice. One that stopped early keeps its last loss."""
    informative = [path.losses for path in paths if len(path.losses) > 1]
    longest = max(map(len, informative), default=0)
    return sum((np.pad(losses, (0, longest - len(losses)), "edge") for losses in informative), np.zeros(longest))


def _held_out(course: Course, learner: Learner, paths: list[Path], executor: Executor) -> Floats:
    def predict(place: int) -> Floats:
        step = best_step(learner, [paths[other] for other in course.splits.advisers[place]])
        return paths[place].at(step).predict(take_rows(course.examples.features, course.splits.folds[place].test))

    raw = course.unpredicted()
    for fold, predicted in zip(course.splits.folds, executor.map(predict, range(len(paths))), strict=True):
        raw[fold.test] = predicted
    return raw


def _averaged(paths: list[Path], step: int) -> Predictor:
    return average([path.at(step) for path in paths])


def _refitted(course: Course, learner: Learner, step: int) -> Predictor:
    return fit_path(course, learner, Fold(np.arange(len(course.examples)), np.arange(0)), step).at(step)


def _measured_only(course: Course, raw: Floats) -> Floats:
    kept, rows = course.unpredicted(), course.splits.measured_rows()
    kept[rows] = raw[rows]
    return kept
