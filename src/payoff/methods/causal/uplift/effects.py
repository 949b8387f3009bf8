"""Estimate each row's effect: race a few estimators, and shrink their blend toward one common effect."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from payoff.arrays import Floats
from payoff.learning.learned import lay_course
from payoff.learning.learners import boosting, piecewise
from payoff.learning.lessons import Contestant, Examples, Learner
from payoff.learning.race import Course, run_race
from payoff.learning.tasks import Regression
from payoff.measures.probabilities import sigmoid
from payoff.methods.causal.uplift.shrinking import Mix, fit_mix
from payoff.methods.causal.uplift.trial import FramedTrial, unseen_or_fitted
from payoff.models.encoder import Encoder
from payoff.models.predictors import Blend, Predictor, blended
from payoff.models.uplift import leverage
from payoff.progress import Progress

# The outcome's own model mostly takes out noise, so a quick one serves.
_QUICK = {"border_count": 32, "early_stopping_rounds": 10, "iterations": 200}
_RESPONSE = Contestant(
    "blend", (replace(boosting.LEARNER, settings={**_QUICK, "depth": 4, "learning_rate": 0.25}), piecewise.LEARNER)
)
# An effect is faint beside its noise, which calls for shallow trees, few pieces and heavy penalties.
_TREES = replace(boosting.LEARNER, settings={**_QUICK, "depth": 3, "learning_rate": 0.1, "l2_leaf_reg": 30})
_LINES = replace(piecewise.LEARNER, settings={"pieces": 3})
_MEAN_WEIGHT = 0.3
_LEAST_LEVERAGE = 1e-4


@dataclass(frozen=True)
class Racer:
    name: str
    predictor: Predictor
    # Whether the predictor gives the effect for each unit of leverage.
    is_relative: bool
    # Its effects on the history, from the folds that had not seen each row.
    held_out: Floats


@dataclass(frozen=True)
class ArmEffects:
    racers: tuple[Racer, ...]
    mix: Mix
    direct: Predictor
    relative: Predictor
    # Each history row's effect, with every choice made by other folds, and how far that is from its fold's mean.
    held_out: Floats
    departure: Floats


@dataclass(frozen=True)
class Effects:
    encoder: Encoder
    features: Floats
    response: Predictor
    held_out_response: Floats
    arms: tuple[ArmEffects, ...]
    # A column for each treatment. The mean of `scores` over any group of rows estimates that group's effect.
    held_out: Floats
    scores: Floats


def learn_effects(trial: FramedTrial, pool: Executor, progress: Progress) -> Effects:
    problem, count = trial.problem, len(trial.arms.labels)
    encoder, course = lay_course(problem)
    weights = problem.weights * trial.balancing
    course = replace(course, examples=replace(course.examples, weights=weights / weights.mean()))
    progress("Learning the outcome", 0)
    entry = run_race(course, _RESPONSE, pool)
    raw = unseen_or_fitted(entry, course.examples.features)
    response = raw if problem.is_number else sigmoid(raw)

    arm, by_chance = trial.arms.of_row, problem.weights * trial.inverse_chance
    levels = np.bincount(arm, by_chance * (problem.truth - response)) / np.bincount(arm, by_chance)
    arms = []
    for place in range(1, count):
        progress(f"Learning the effect of {trial.arms.labels[place]}", place / count)
        arms.append(_learn_arm(trial, course, place, response, levels, pool))
    held_out = np.column_stack([each.held_out for each in arms])
    scores = doubly_robust_scores(trial, response, held_out)
    return Effects(encoder, course.examples.features, entry.predictor, response, tuple(arms), held_out, scores)


def doubly_robust_scores(trial: FramedTrial, response: Floats, effects: Floats) -> Floats:
    """The predicted effect, corrected by how far the row's outcome fell from what its own arm predicted."""
    arm, by_arm = trial.arms.of_row, np.column_stack([np.zeros(len(effects)), effects])
    predicted = response + by_arm[np.arange(len(arm)), arm] - (trial.chances * by_arm).sum(axis=1)
    surprise = (trial.problem.truth - predicted) * trial.inverse_chance
    sides = 1.0 * (arm[:, None] == np.arange(1, by_arm.shape[1])) - (arm == 0)[:, None]
    return np.asarray(effects + sides * surprise[:, None])


def _learn_arm(
    trial: FramedTrial, course: Course, place: int, response: Floats, levels: Floats, pool: Executor
) -> ArmEffects:
    """The R-learner: among this arm and the control, regress the outcome's surprise on the assignment's."""
    arm, chances, is_binary = trial.arms.of_row, trial.chances, not trial.problem.is_number
    treated = chances[:, place] / (chances[:, place] + chances[:, 0])
    expected = response + treated * levels[place] + (1 - treated) * levels[0] - chances @ levels
    assigned = (arm == place) - treated
    signal = (trial.problem.truth - expected) / assigned
    weights = course.examples.weights * assigned**2 * np.isin(arm, (0, place))
    scale = leverage(response, is_binary=is_binary)

    def race(name: str, learner: Learner, *, is_relative: bool = False) -> Racer:
        unit = np.maximum(scale, _LEAST_LEVERAGE) if is_relative else np.ones(len(scale))
        # An outcome's variance is its leverage, so on the odds a row counts by that.
        own = weights * unit
        examples = Examples(course.examples.features, signal / unit, own * _MEAN_WEIGHT / own[own > 0].mean())
        entry = run_race(replace(course, task=Regression(), examples=examples), Contestant(name, (learner,)), pool)
        return Racer(name, entry.predictor, is_relative, unit * unseen_or_fitted(entry, examples.features))

    sign = float(np.sign(levels[place] - levels[0]))
    racers = (
        Racer("S-learner, in step with the outcome", Blend(intercept=sign), True, sign * scale),
        race("R-learner, boosting", _TREES, is_relative=is_binary),
        race("R-learner, piecewise", _LINES),
        *([race("R-learner, piecewise on the odds", _LINES, is_relative=True)] if is_binary else []),
    )
    return _blend(racers, course, signal, weights)


def _blend(racers: tuple[Racer, ...], course: Course, signal: Floats, weights: Floats) -> ArmEffects:
    splits, raw = course.splits, np.column_stack([racer.held_out for racer in racers])
    # A fold's mean prediction is low where its own outcomes were high, so only departures from it are compared.
    departures = np.zeros_like(raw)
    for fold in splits.folds:
        departures[fold.test] = raw[fold.test] - raw[fold.test].mean(axis=0)
    departures[:, np.abs(departures).max(axis=0) <= 1e-9 * np.abs(raw).max(axis=0)] = 0

    held_out, departure = np.zeros((2, len(raw)))
    for fold, advisers in zip(splits.folds, splits.advisers, strict=True):
        mix = fit_mix(departures, signal, weights, splits.rows_of(advisers), fold.train, course.groups)
        departure[fold.test] = departures[fold.test] @ mix.weights
        held_out[fold.test] = mix.common + departure[fold.test]
    tested = splits.rows_of(range(len(splits.folds)))
    mix = fit_mix(departures, signal, weights, tested, np.arange(len(raw)), course.groups)
    predictors, is_relative = [racer.predictor for racer in racers], np.array([racer.is_relative for racer in racers])
    direct = blended(predictors, mix.weights * ~is_relative, mix.common - raw.mean(axis=0) @ mix.weights)
    return ArmEffects(racers, mix, direct, blended(predictors, mix.weights * is_relative, 0), held_out, departure)
