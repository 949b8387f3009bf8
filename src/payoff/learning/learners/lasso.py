"""Linear or logistic regression with an L1 penalty, which sets weak features' weights to exactly 0."""

from payoff.learning.learners.shared.paths import walk
from payoff.learning.learners.shared.penalised import LIMIT, penalised_models
from payoff.learning.learners.shared.scales import standardise
from payoff.learning.lessons import Learner, Lesson, Path

_PENALTIES = (300, 100, 50, 20, 10, 5, 2, 1, 0.3, 0.1, 0.01)


def fit(lesson: Lesson) -> Path:
    return walk(lesson, _PENALTIES, penalised_models(standardise(lesson, LIMIT), lesson.task, _PENALTIES, l1=True))


LEARNER = Learner("lasso", fit, usual_step=6, knob="penalty")
