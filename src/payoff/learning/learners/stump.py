"""A tree that asks one question."""

from payoff.learning.learners.shared.growing import as_trees, grow_tree, laplace_corrected
from payoff.learning.learners.shared.paths import walk
from payoff.learning.lessons import Learner, Lesson, Path


def fit(lesson: Lesson) -> Path:
    grown = grow_tree(lesson, 2, lesson.settings.get("smallest_leaf", 1))
    return walk(lesson, (2,), [laplace_corrected(as_trees([grown], lesson.task), lesson.task)])


LEARNER = Learner("stump", fit, knob="leaves", grid={"smallest_leaf": (1, 20)})
