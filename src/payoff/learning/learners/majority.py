"""No model: the classes' shares, or the mean."""

from payoff.learning.learners.shared.paths import walk
from payoff.learning.lessons import Learner, Lesson, Path
from payoff.models.predictors import blended


def fit(lesson: Lesson) -> Path:
    return walk(lesson, (1,), [blended((), (), lesson.task.best_constant(lesson.train.truth, lesson.train.weights))])


LEARNER = Learner("majority", fit, knob="leaves")
