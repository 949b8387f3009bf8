"""What a learner is given, and what it gives back."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.learning.tasks import Task
from payoff.models.encoder import take_rows
from payoff.models.predictors import Predictor


@dataclass(frozen=True)
class Examples:
    features: Floats
    truth: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Ints) -> "Examples":
        return Examples(take_rows(self.features, rows), self.truth[rows], self.weights[rows])

    def with_every_class(self, classes: int) -> "Examples":
        """A class too rare to be here gets one nearly weightless row, so that no learner needs to mind."""
        absent = np.setdiff1d(np.arange(classes), self.truth)
        if not len(absent):
            return self
        features = take_rows(self.features, np.append(np.arange(len(self)), np.zeros(len(absent), int)))
        return Examples(features, np.append(self.truth, absent), np.append(self.weights, np.full(len(absent), 1e-3)))

    def at_most(self, most: int, seed: int) -> "Examples":
        if len(self) <= most:
            return self
        return self.take(np.sort(random_stream(seed, "sample").permutation(len(self))[:most]))


@dataclass(frozen=True)
class Lesson:
    task: Task
    train: Examples
    # Rows on which to report each step's loss. Where there are none, go as far as `last_step`.
    held_out: Examples | None
    last_step: int | None
    # The rows in the largest lesson of this race, by which all its folds choose like settings.
    size: int
    seed: int
    threads: int = 1
    settings: Mapping[str, Any] = field(default_factory=dict)
    # By time.monotonic: a learner that goes step by step takes no step after this.
    deadline: float = math.inf

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() > self.deadline

    def loss(self, raw: Floats) -> float:
        assert self.held_out is not None
        return float(self.held_out.weights @ self.task.losses(self.held_out.truth, raw))


@dataclass(frozen=True)
class Path:
    """Models from simple to complex, such as boosting's rounds, with each one's total held-out loss."""

    losses: Floats
    at: Callable[[int], Predictor]
    # The value of the learner's knob at each step.
    knobs: Sequence[float] = ()


@dataclass(frozen=True, eq=False)
class Learner:
    name: str
    fit: Callable[[Lesson], Path]
    # The step to take where no other rows can choose one.
    usual_step: int = 0
    # Whether the saved model is the average of the folds' models, in place of one fitted on every row.
    averages_folds: bool = False
    # Whether it is also given the rates of pairs of columns.
    takes_pairs: bool = False
    # Its time beside that of the others in a race, by which a time limit is shared out.
    cost: float = 1
    # Its weight in a blend, beside those of the others, until the rows say otherwise.
    prior: float = 1
    # What its path varies, such as "rounds".
    knob: str = ""
    # Other settings worth a search, each with the values to try, and those that are fixed for this run.
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Contestant:
    """What --model names: one learner, calibrated, or several, blended."""

    name: str
    learners: tuple[Learner, ...]
    # Races as well where the first learner keeps gaining, and leaves the second behind.
    reserve: Learner | None = None
