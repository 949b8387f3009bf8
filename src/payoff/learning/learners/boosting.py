"""Gradient-boosted symmetric trees, fitted by CatBoost and kept as plain arrays."""

import tempfile
from pathlib import Path as FilePath
from typing import Any

import msgspec
import numpy as np

from payoff.learning.lessons import Examples, Learner, Lesson, Path
from payoff.learning.tasks import Binary
from payoff.models.trees import SymmetricTrees

# Rounds times cells that one fold may take: about half a minute on one core.
_MOST_WORK = 12e9
_MOST_ROUNDS, _FEWEST_ROUNDS = 1500, 150


def settings(lesson: Lesson) -> dict[str, Any]:
    """Larger tables bear larger steps, and take fewer of them."""
    width = lesson.train.features.shape[1]
    return {
        "iterations": int(np.clip(_MOST_WORK / (lesson.size * max(width, 40)), _FEWEST_ROUNDS, _MOST_ROUNDS)),
        "learning_rate": float(np.clip(0.08 * (lesson.size / 8000) ** 0.25, 0.08, 0.25)),
        "early_stopping_rounds": 25,
        "depth": 6,
        "border_count": 127,
        "score_function": "L2",
        "l2_leaf_reg": 2,
        "leaf_estimation_iterations": 2 if isinstance(lesson.task, Binary) else 1,
        "rsm": 0.5 if width > 8 else 1,
        # CatBoost cannot subsample a handful of rows.
        **({"subsample": 0.5} if len(lesson.train) >= 100 else {"bootstrap_type": "No"}),
    }


def fit(lesson: Lesson) -> Path:
    booster = fit_booster(lesson)
    trees = as_arrays(booster)

    def first(step: int) -> SymmetricTrees:
        asked, questions = np.unique(trees.questions[: step + 1], return_inverse=True)
        return SymmetricTrees(
            trees.split_features[asked],
            trees.split_borders[asked],
            questions.astype(np.int32),
            trees.leaves[: step + 1],
            trees.intercept,
        )

    if lesson.held_out is None:
        return Path(np.zeros(1), first)
    (mean_losses,) = map(np.array, booster.get_evals_result()["validation"].values())
    losses = mean_losses if isinstance(lesson.task, Binary) else mean_losses**2 / 2
    return Path(losses * lesson.held_out.weights.sum(), first)


def fit_booster(lesson: Lesson) -> Any:
    import catboost

    def pool(examples: Examples) -> Any:
        weights = examples.weights if np.ptp(examples.weights) else None
        return catboost.Pool(examples.features, examples.truth, weight=weights, thread_count=lesson.threads)

    chosen = settings(lesson)
    if lesson.last_step is not None:
        chosen["iterations"] = lesson.last_step + 1
        del chosen["early_stopping_rounds"]
    loss = "Logloss" if isinstance(lesson.task, Binary) else "RMSE"
    booster = catboost.CatBoost(
        {
            **chosen,
            "loss_function": f"{loss}:hints=skip_train~true",
            "boost_from_average": True,
            "use_best_model": False,
            "random_seed": lesson.seed,
            "thread_count": lesson.threads,
            "allow_writing_files": False,
            "logging_level": "Silent",
        }
    )
    return booster.fit(pool(lesson.train), eval_set=lesson.held_out and pool(lesson.held_out))


class _Split(msgspec.Struct):
    float_feature_index: int
    border: float


class _Tree(msgspec.Struct):
    leaf_values: list[float]
    splits: list[_Split] | None = None


class _Export(msgspec.Struct):
    oblivious_trees: list[_Tree]
    scale_and_bias: tuple[float, list[float]]


def as_arrays(booster: Any) -> SymmetricTrees:
    with tempfile.TemporaryDirectory() as folder:
        path = FilePath(folder) / "trees.json"
        booster.save_model(str(path), format="json")
        export = msgspec.json.decode(path.read_bytes(), type=_Export)
    trees = export.oblivious_trees
    depth = max(1, *(len(tree.splits or ()) for tree in trees))
    numbers = {(0, 0.0): 0}
    questions, leaves = np.zeros((len(trees), depth), np.int32), np.zeros((len(trees), 2**depth))
    for row, tree in enumerate(trees):
        for level, split in enumerate(tree.splits or ()):
            questions[row, level] = numbers.setdefault((split.float_feature_index, split.border), len(numbers))
        # A shallower tree repeats its leaves, so the answers to its padding change nothing.
        leaves[row] = tree.leaf_values * (2**depth // len(tree.leaf_values))
    features, borders = zip(*numbers, strict=True)
    scale, (bias,) = export.scale_and_bias
    return SymmetricTrees(np.array(features, np.int32), np.array(borders, np.float32), questions, scale * leaves, bias)


LEARNER = Learner("boosted trees", fit, usual_step=60)
