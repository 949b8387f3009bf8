"""A support vector machine with a Gaussian kernel, spanned by a sample of landmark rows (Nyström's method)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from payoff.learning.learners.shared.paths import walk
from payoff.learning.learners.shared.penalised import solutions
from payoff.learning.learners.shared.scales import RowLimit, standardise
from payoff.learning.learners.svm import Hinge
from payoff.learning.lessons import Learner, Lesson, Path
from payoff.models.linear import linear
from payoff.models.stored_rows import Kernel, distances_to

LIMIT = RowLimit(20_000)
_LANDMARKS = 500
_PENALTIES = (100, 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01)


def fit(lesson: Lesson) -> Path:
    return walk(lesson, _PENALTIES, machines(lesson, _PENALTIES), patience=2)


def machines(lesson: Lesson, penalties: Sequence[float], tolerance: float = 1e-5) -> Iterator[Kernel]:
    standard = standardise(lesson, LIMIT, for_distances=True)
    points, landmarks = standard.examples.features, standard.examples.at_most(_LANDMARKS, lesson.seed).features
    gamma = 1 / (lesson.settings.get("reach", 2) * float(points.var(axis=0).sum()) or 1)
    measure = distances_to(landmarks)
    sizes, axes = np.linalg.eigh(np.exp(-gamma * measure(landmarks)))
    kept = sizes > 1e-10 * sizes[-1]
    basis = axes[:, kept] / np.sqrt(sizes[kept])
    mapped = np.exp(-gamma * measure(points)) @ basis
    centres = mapped.mean(axis=0)
    train = replace(standard.examples, features=mapped - centres)
    for weights, intercept in solutions(train, Hinge(lesson.task), penalties, tolerance=tolerance):
        summed = standard.to_target(linear(basis @ weights, intercept - centres @ weights))
        yield Kernel(standard.scaling, landmarks.astype(np.float32), gamma, summed.weights, summed.intercept)


LEARNER = Learner("kernel-svm", fit, usual_step=4, knob="penalty", grid={"reach": (0.5, 2, 8)})
