"""A linear support vector machine, by the squared hinge loss. Many classes are each set against the rest."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats
from payoff.learning.learners.shared.paths import walk
from payoff.learning.learners.shared.penalised import LIMIT, penalised_models
from payoff.learning.learners.shared.scales import standardise
from payoff.learning.lessons import Learner, Lesson, Path
from payoff.learning.tasks import Multinomial, Regression, Task

_PENALTIES = (30_000, 10_000, 3000, 1000, 300, 100, 30, 10, 3, 1, 0.1)
# With the margin here in place of at 1, a score is close to log odds.
MARGIN = 2.5
# A number's errors are free up to this many of its standard deviations.
TUBE = 0.1


@dataclass(frozen=True)
class Hinge:
    task: Task

    @property
    def shape(self) -> tuple[int, ...]:
        return self.task.shape

    def losses(self, truth: Floats, raw: Floats) -> Floats:
        return (self._excess(truth, raw) ** 2).reshape(len(raw), -1).sum(axis=1)

    def slope_and_curvature(self, truth: Floats, raw: Floats) -> tuple[Floats, Floats]:
        excess = self._excess(truth, raw)
        return 2 * excess, 2.0 * (excess != 0)

    def _excess(self, truth: Floats, raw: Floats) -> Floats:
        """How far each score is above the nearest one that would cost nothing."""
        if isinstance(self.task, Regression):
            return raw - raw.clip(truth - TUBE, truth + TUBE)
        sides = 2 * (self.task.indicators(truth) if isinstance(self.task, Multinomial) else truth) - 1
        return sides * np.minimum(sides * raw - MARGIN, 0)


def fit(lesson: Lesson) -> Path:
    return walk(lesson, _PENALTIES, penalised_models(standardise(lesson, LIMIT), Hinge(lesson.task), _PENALTIES))


LEARNER = Learner("svm", fit, usual_step=7, knob="penalty")
