"""From a vote's shares to a raw score."""

import numpy as np

from payoff.arrays import Floats
from payoff.learning.lessons import Lesson
from payoff.learning.tasks import Regression
from payoff.models.predictors import LogOdds, Predictor


def scored(voters: Predictor, lesson: Lesson, doubt: float) -> Predictor:
    """For classes, `doubt` of a vote is added, shared as the classes are."""
    if isinstance(lesson.task, Regression):
        return voters
    counts = np.bincount(lesson.train.truth.astype(int), lesson.train.weights) + 0.5
    return LogOdds(voters, tuple((doubt * counts / counts.sum()).tolist()))


def loss_of_votes(predictor: Predictor, votes: Floats, lesson: Lesson) -> float:
    return lesson.loss(predictor.of(votes) if isinstance(predictor, LogOdds) else votes)
