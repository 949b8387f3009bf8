"""Who races when no --model is named. In each blend the slowest comes first."""

from dataclasses import replace
from typing import Any

from payoff.learning.efforts import Level
from payoff.learning.learners import boosting, forest, piecewise, tree
from payoff.learning.learners.shared.scales import RowLimit
from payoff.learning.lessons import Contestant, Learner
from payoff.learning.tasks import Binary, Task

BLEND = Contestant("blend", (boosting.LEARNER, piecewise.LEARNER))
# Predicts the size of a numeric model's errors.
ERROR_SCALE = Contestant("error scale", (piecewise.LEARNER,))


def _boosting(name: str = "boosting", **settings: Any) -> Learner:
    return replace(boosting.LEARNER, name=name, takes_pairs=True, settings=settings)


def _extra_trees(**settings: Any) -> Learner:
    return replace(forest.LEARNER, name="extra-trees", cost=8, settings={"extreme": True, **settings})


# Many classes are seldom additive. Fully grown trees, which the blend tames, find the small neighbourhoods.
_GROWN_TREES = _extra_trees(splits=(2,), limit=RowLimit(15_000))
_QUICK = (_boosting(pace=2.5, leaf_estimation_iterations=1), piecewise.LEARNER)
_TWO_CLASSES = (_boosting(pace=1.15, head_start=0.3), piecewise.LEARNER)
# From more rows, its SQL would be too long to export.
_RESERVE = replace(
    _extra_trees(features=0.7, trees=50, splits=(20, 10, 5, 2), limit=RowLimit(15_000)), prior=0.5, cost=4
)
_THOROUGH = (
    _boosting(pace=0.7, border_count=254),
    replace(
        _extra_trees(features=0.3, trees=60, splits=(160, 80, 40, 20, 10, 5, 2), limit=RowLimit(30_000)), prior=0.3
    ),
    _boosting("boosted piecewise", head_start=0.7, border_count=254),
    # One tree puts a sharp threshold exactly where it is.
    replace(tree.LEARNER, averages_folds=True, prior=0),
    replace(piecewise.LEARNER, prior=1.5),
)


def default_blend(task: Task, level: Level) -> Contestant:
    if level != "normal":
        return Contestant("blend", _QUICK if level == "quick" else _THOROUGH)
    if task.shape:
        return Contestant("blend", (_GROWN_TREES, *BLEND.learners))
    return Contestant("blend", _TWO_CLASSES, reserve=_RESERVE) if isinstance(task, Binary) else BLEND
