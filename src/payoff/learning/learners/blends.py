"""Who races when no --model is named. In each blend the slowest comes first."""

from dataclasses import replace
from typing import Any

from payoff.learning.efforts import Level
from payoff.learning.learners import boosting, forest, neural, piecewise
from payoff.learning.learners.shared.scales import RowLimit
from payoff.learning.lessons import Contestant, Learner
from payoff.learning.tasks import Task

BLEND = Contestant("blend", (boosting.LEARNER, piecewise.LEARNER))
# Predicts the size of a numeric model's errors.
ERROR_SCALE = Contestant("error scale", (piecewise.LEARNER,))


def _boosting(name: str, **settings: Any) -> Learner:
    return replace(boosting.LEARNER, name=name, takes_pairs=True, settings=settings)


_BY_EFFORT: dict[Level, tuple[Learner, ...]] = {
    "quick": (_boosting("boosting", pace=2.5, leaf_estimation_iterations=1), piecewise.LEARNER),
    "normal": (_boosting("boosting"), piecewise.LEARNER),
    "thorough": (
        _boosting("boosting", pace=0.6, border_count=254),
        _boosting("boosted piecewise", head_start=0.7, pace=0.8, depth=5, border_count=254),
        replace(neural.LEARNER, cost=4),
        piecewise.LEARNER,
    ),
}
# Many classes are seldom additive. Fully grown trees, which the blend tames, find the small neighbourhoods.
_GROWN_TREES = replace(
    forest.LEARNER, name="extra-trees", cost=8, settings={"extreme": True, "splits": (2,), "limit": RowLimit(15_000)}
)


def default_blend(task: Task, level: Level) -> Contestant:
    grown = (_GROWN_TREES,) if task.shape and level != "quick" else ()
    return Contestant("blend", (*grown, *_BY_EFFORT[level]))
