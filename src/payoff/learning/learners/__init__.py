"""The learners. Each is one module with a `LEARNER`, whose `fit` turns a Lesson into a Path."""

from collections.abc import Sequence

from payoff.errors import InputError, suggest
from payoff.learning.learners import boosting, forest, linear, piecewise, tree
from payoff.learning.lessons import Contestant
from payoff.learning.tasks import Task

# Slowest first.
BLEND = Contestant("blend", (boosting.LEARNER, piecewise.LEARNER))
# Predicts the size of a numeric model's errors.
ERROR_SCALE = Contestant("error scale", (piecewise.LEARNER,))


def contestants(models: Sequence[object], task: Task) -> tuple[Contestant, ...]:
    """What --model asks for: by default, the blend."""
    learners = (*BLEND.learners, tree.LEARNER, forest.LEARNER, linear.LEARNER)
    known = {"blend": BLEND, **{learner.name: Contestant(learner.name, (learner,)) for learner in learners}}
    for name in map(str, models):
        if name not in known:
            raise InputError(f'there is no --model "{name}". {suggest(name, known, "models")}')
    return tuple(known[str(name)] for name in dict.fromkeys(models)) or (BLEND,)
