"""Gradient-boosted symmetric trees, fitted by CatBoost and kept as plain arrays."""

import tempfile
from dataclasses import replace
from pathlib import Path as FilePath
from types import SimpleNamespace
from typing import Any

import msgspec
import numpy as np

from payoff.learning.learners import piecewise
from payoff.learning.learners.shared.turnstile import CATBOOST
from payoff.learning.lessons import Examples, Learner, Lesson, Path
from payoff.learning.tasks import Binary, Multinomial, Regression
from payoff.models.predictors import Blend, PerClass, Predictor, blended
from payoff.models.trees import SymmetricTrees

# Rounds times cells that one fold may take: about half a minute on one core.
_MOST_WORK = 12e9
_MOST_ROUNDS, _FEWEST_ROUNDS = 1500, 150
_FEW_ROWS = 2500


def settings(lesson: Lesson) -> dict[str, Any]:
    """Larger tables bear deeper trees and larger steps, and take fewer of them. `pace` scales the step."""
    width, given = lesson.train.features.shape[1], dict(lesson.settings)
    pace, _ = given.pop("pace", 1), given.pop("head_start", 0)
    # With many classes, CatBoost moves each score about half as far a round.
    step = 0.18 if lesson.task.shape else 0.08
    rounds = _MOST_WORK / (lesson.size * max(width, 40) * np.prod(lesson.task.shape))
    is_binary = isinstance(lesson.task, Binary)
    is_small = lesson.size < _FEW_ROWS and is_binary
    rate = 0.12 if is_small else np.clip(step * (lesson.size / 8000) ** 0.25, step, 0.25)
    return {
        "iterations": int(np.clip(rounds, _FEWEST_ROUNDS, _MOST_ROUNDS) / pace),
        "learning_rate": float(min(pace * rate, 0.5)),
        "early_stopping_rounds": int(25 / pace),
        "depth": 4 if is_small else 6,
        "border_count": 127,
        "score_function": "L2",
        "l2_leaf_reg": 2,
        "leaf_estimation_iterations": 2 if is_binary else 1,
        "rsm": 0.5 if width > 8 else 1,
        # CatBoost cannot subsample a handful of rows.
        **({"subsample": 0.5} if len(lesson.train) >= 100 and not lesson.task.shape else {"bootstrap_type": "No"}),
        **given,
    }


def fit(lesson: Lesson) -> Path:
    start = _start(lesson)
    booster = fit_booster(lesson, start)
    forests, has_classes = as_arrays(booster), bool(lesson.task.shape)

    def first(step: int) -> Predictor:
        # Naming the lesson here would keep every fold's copy of the features in memory.
        cut = tuple(_first_trees(trees, step + 1) for trees in forests)
        trees = PerClass(cut) if has_classes else cut[0]
        return trees if start is None else Blend((*start.parts, trees), (*start.weights, 1.0), start.intercept)

    rounds = range(1, len(forests[0].leaves) + 1)
    if lesson.held_out is None:
        return Path(np.zeros(1), first, rounds)
    (mean_losses,) = map(np.array, booster.get_evals_result()["validation"].values())
    losses = mean_losses**2 / 2 if isinstance(lesson.task, Regression) else mean_losses
    return Path(losses * lesson.held_out.weights.sum(), first, rounds)


def _start(lesson: Lesson) -> Blend | None:
    """What the trees add to. With `head_start`, that share of the way to the piecewise model's score."""
    constant = np.array(lesson.task.best_constant(lesson.train.truth, lesson.train.weights))
    if share := lesson.settings.get("head_start"):
        step = piecewise.LEARNER.usual_step
        lines = piecewise.fit(replace(lesson, held_out=None, last_step=step, settings={})).at(step)
        return blended([lines], [share], (1 - share) * constant)
    # CatBoost starts many classes from equal shares unless it is told otherwise.
    return blended((), (), constant) if lesson.task.shape else None


def _first_trees(trees: SymmetricTrees, count: int) -> SymmetricTrees:
    asked, questions = np.unique(trees.questions[:count], return_inverse=True)
    features, borders = trees.split_features[asked], trees.split_borders[asked]
    return SymmetricTrees(
        features, borders, questions.astype(np.int32), trees.leaves[:count], trees.covers[:count], trees.intercept
    )


def fit_booster(lesson: Lesson, start: Blend | None = None) -> Any:
    import catboost

    def pool(examples: Examples) -> Any:
        weights = examples.weights if np.ptp(examples.weights) else None
        labels = examples.truth.astype(int) if lesson.task.shape else examples.truth
        baseline = None if start is None else start.predict(examples.features)
        return catboost.Pool(examples.features, labels, weight=weights, baseline=baseline, thread_count=lesson.threads)

    chosen = settings(lesson)
    patience = chosen.pop("early_stopping_rounds")
    if lesson.last_step is not None:
        chosen["iterations"] = lesson.last_step + 1
    loss = {Binary: "Logloss", Regression: "RMSE", Multinomial: "MultiClass"}[type(lesson.task)]
    booster = catboost.CatBoost(
        {
            **chosen,
            "loss_function": f"{loss}:hints=skip_train~true",
            **({} if start is not None else {"boost_from_average": True}),
            "use_best_model": False,
            "random_seed": lesson.seed,
            "thread_count": lesson.threads,
            "allow_writing_files": False,
            "logging_level": "Silent",
        }
    )
    train, held_out = pool(lesson.train), lesson.held_out and pool(lesson.held_out)
    with CATBOOST.visit() as pause:

        def after_iteration(progress: Any) -> bool:
            """We stop the fit ourselves, to know which round is its last."""
            losses: list[float] = next(iter(progress.metrics.get("validation", {}).values()), [])
            is_stale = len(losses) > patience and min(losses[-patience:]) >= min(losses[:-patience])
            is_last = is_stale or progress.iteration >= chosen["iterations"] or lesson.is_out_of_time
            pause(is_last)
            return not is_last

        return booster.fit(train, eval_set=held_out, callbacks=[SimpleNamespace(after_iteration=after_iteration)])


class _Split(msgspec.Struct):
    float_feature_index: int
    border: float


class _Tree(msgspec.Struct):
    leaf_values: list[float]
    leaf_weights: list[float]
    splits: list[_Split] | None = None


class _Export(msgspec.Struct):
    oblivious_trees: list[_Tree]
    scale_and_bias: tuple[float, list[float]]


def as_arrays(booster: Any) -> list[SymmetricTrees]:
    """One sum of trees for each of the booster's outputs."""
    with tempfile.TemporaryDirectory() as folder:
        path = FilePath(folder) / "trees.json"
        booster.save_model(str(path), format="json")
        export = msgspec.json.decode(path.read_bytes(), type=_Export)
    trees = export.oblivious_trees
    depth = max(1, *(len(tree.splits or ()) for tree in trees))
    scale, biases = export.scale_and_bias
    numbers = {(0, 0.0): 0}
    questions, leaves = np.zeros((len(trees), depth), np.int32), np.zeros((len(trees), 2**depth * len(biases)))
    covers = np.zeros((len(trees), 2**depth), np.float32)
    for row, tree in enumerate(trees):
        covers[row] = tree.leaf_weights * (2**depth // len(tree.leaf_weights))
        for level, split in enumerate(tree.splits or ()):
            questions[row, level] = numbers.setdefault((split.float_feature_index, split.border), len(numbers))
        # A shallower tree repeats its leaves, so the answers to its padding change nothing.
        leaves[row] = tree.leaf_values * (leaves.shape[1] // len(tree.leaf_values))
    features, borders = zip(*numbers, strict=True)
    splits = np.array(features, np.int32), np.array(borders, np.float32)
    return [
        SymmetricTrees(*splits, questions, scale * leaves[:, output :: len(biases)], covers, bias)
        for output, bias in enumerate(biases)
    ]


LEARNER = Learner(
    "boosting", fit, usual_step=60, averages_folds=True, cost=8, knob="rounds", grid={"depth": (2, 4, 6, 8)}
)
