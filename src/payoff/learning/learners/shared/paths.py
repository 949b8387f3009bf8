"""Walk a learner's knob from simple to complex."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from payoff.learning.lessons import Lesson, Path
from payoff.models.predictors import Predictor


def walk(lesson: Lesson, knobs: Sequence[float], models: Iterable[Predictor], patience: int = 3) -> Path:
    """Take one model for each knob from a lazy `models`, up to `last_step` or until they have long been worse."""
    fitted, losses = [], []
    for model in islice(models, None if lesson.last_step is None else lesson.last_step + 1):
        fitted.append(model)
        if lesson.held_out is not None:
            losses.append(lesson.loss(model.predict(lesson.held_out.features)))
            if len(losses) > patience and (np.diff(losses[-patience - 1 :]) > 0).all():
                break
        if lesson.is_out_of_time:
            break
    return path_of(losses, fitted.__getitem__, knobs[: len(fitted)])


def path_of(losses: Sequence[float], at: Callable[[int], Predictor], knobs: Sequence[float]) -> Path:
    """A step past the end, which another fold may have chosen, gives the last model."""
    return Path(np.array(losses or [0.0]), lambda step: at(min(step, len(knobs) - 1)), knobs)


def wanted(lesson: Lesson, knobs: Sequence[int]) -> Sequence[int]:
    return knobs if lesson.last_step is None else knobs[: lesson.last_step + 1]
