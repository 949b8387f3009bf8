"""A random forest. With the setting `extreme`, extremely randomised trees: every row, and thresholds by chance."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from payoff.learning.learners.shared.growing import as_trees
from payoff.learning.learners.shared.paths import path_of, wanted
from payoff.learning.learners.shared.scales import RowLimit, sample
from payoff.learning.learners.shared.votes import loss_of_votes, scored
from payoff.learning.lessons import Learner, Lesson, Path
from payoff.learning.tasks import Regression
from payoff.models.branching import Trees
from payoff.models.predictors import LogOdds, Predictor

LIMIT = RowLimit(50_000)
_SMALLEST_SPLITS = (320, 160, 80, 40, 20, 10, 5, 2)
# Rows times classes for each row of the smallest leaf, which bounds the model's size.
_CELLS_PER_LEAF_ROW = 20_000
_DOUBT = 0.02
_LOT = 4


def fit(lesson: Lesson) -> Path:
    """The trees are grown once. A simpler forest is the same one, stopped at nodes with too few rows."""
    grown, sizes = fit_forest(lesson), wanted(lesson, lesson.settings.get("splits", _SMALLEST_SPLITS))
    whole = as_trees(grown.estimators_, lesson.task)
    rows = np.concatenate([tree.tree_.n_node_samples for tree in grown.estimators_])
    losses = [] if lesson.held_out is None else _losses(whole, rows, sizes, lesson)
    form = scored(whole, lesson, _DOUBT)

    def pruned(step: int) -> Predictor:
        # Naming the lesson here would keep every fold's copy of the features in memory.
        trees = whole.pruned(rows >= sizes[step])
        return LogOdds(trees, form.floors) if isinstance(form, LogOdds) else trees

    return path_of(losses, pruned, sizes)


def fit_forest(lesson: Lesson) -> Any:
    from sklearn import ensemble

    limit = lesson.settings.get("limit", LIMIT)
    train, is_number = sample(lesson, limit), isinstance(lesson.task, Regression)
    kind = "ExtraTrees" if lesson.settings.get("extreme") else "RandomForest"
    cells = min(lesson.size, limit.rows) * int(np.prod(lesson.task.shape))
    forest = getattr(ensemble, kind + ("Regressor" if is_number else "Classifier"))(
        warm_start=True,
        max_features=lesson.settings.get("features", 0.5 if is_number else "sqrt"),
        min_samples_leaf=max(cells // _CELLS_PER_LEAF_ROW, 1),
        random_state=lesson.seed,
        n_jobs=lesson.threads,
    )
    trees, weights = lesson.settings.get("trees", 100), train.weights if np.ptp(train.weights) else None
    # In lots where there is a clock to watch. The trees are the same either way.
    lot = _LOT if math.isfinite(lesson.deadline) else trees
    for grown in range(0, trees, lot):
        forest.set_params(n_estimators=min(grown + lot, trees)).fit(train.features, train.truth, weights)
        if lesson.is_out_of_time:
            break
    return forest


def _losses(whole: Trees, rows: np.ndarray, sizes: Sequence[int], lesson: Lesson) -> list[float]:
    assert lesson.held_out is not None
    splits = np.flatnonzero(~whole.leaves())
    parents = np.arange(len(rows))
    parents[whole.children[splits]] = splits[:, None]
    features, predictor, losses = lesson.held_out.features, scored(whole, lesson, _DOUBT), []
    reached = np.hstack([whole.reached(features[start : start + 1024]) for start in range(0, len(features), 1024)])
    for size in sizes:
        # Each node's highest ancestor that may not split, found by doubling the steps up.
        ends = np.where(rows[parents] < size, parents, np.arange(len(rows)))
        while not np.array_equal(higher := ends[ends], ends):
            ends = higher
        losses.append(loss_of_votes(predictor, whole.mean_at(ends[reached]), lesson))
    return losses


LEARNER = Learner(
    "forest",
    fit,
    usual_step=5,
    knob="fewest rows to split",
    grid={"features": ("sqrt", 0.5), "extreme": (False, True)},
)
