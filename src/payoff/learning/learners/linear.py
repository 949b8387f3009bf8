"""Linear or logistic regression with an L2 penalty."""

from payoff.learning.learners.shared.paths import walk
from payoff.learning.learners.shared.penalised import LIMIT, penalised_models
from payoff.learning.learners.shared.scales import standardise
from payoff.learning.lessons import Learner, Lesson, Path

_PENALTIES = (3000, 1000, 300, 100, 30, 10, 3, 1, 0.3, 0.1, 0.01)


def fit(lesson: Lesson) -> Path:
    return walk(lesson, _PENALTIES, penalised_models(standardise(lesson, LIMIT), lesson.task, _PENALTIES))


LEARNER = Learner("linear", fit, usual_step=7, knob="penalty")
