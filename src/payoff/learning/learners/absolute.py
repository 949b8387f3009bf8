"""Linear regression by absolute error: it follows the median, so a few wild outcomes do not move it."""

from dataclasses import dataclass, replace

import numpy as np

from payoff.arrays import Floats
from payoff.learning.learners.shared.paths import walk
from payoff.learning.learners.shared.penalised import LIMIT, penalised_models
from payoff.learning.learners.shared.scales import standardise
from payoff.learning.lessons import Learner, Lesson, Path

_PENALTIES = (100, 30, 10, 3, 1, 0.1)
# The loss's corner is rounded over this share of a typical deviation, so that it has a slope everywhere.
_ROUNDING = 0.01


@dataclass(frozen=True)
class _AbsoluteError:
    shape: tuple[int, ...] = ()

    def losses(self, truth: Floats, raw: Floats) -> Floats:
        return np.sqrt((raw - truth) ** 2 + _ROUNDING**2)

    def slope_and_curvature(self, truth: Floats, raw: Floats) -> tuple[Floats, Floats]:
        size = self.losses(truth, raw)
        return (raw - truth) / size, _ROUNDING**2 / size**3


def fit(lesson: Lesson) -> Path:
    standard = standardise(lesson, LIMIT)
    # The mean and the standard deviation would let the outliers back in.
    middle = float(np.median(standard.examples.truth))
    deviations = standard.examples.truth - middle
    unit = float(np.median(np.abs(deviations[deviations != 0]))) if deviations.any() else 1
    standard = replace(
        standard,
        examples=replace(standard.examples, truth=deviations / unit),
        centre=standard.centre + middle * standard.unit,
        unit=standard.unit * unit,
    )
    return walk(lesson, _PENALTIES, penalised_models(standard, _AbsoluteError(), _PENALTIES, tolerance=1e-10))


LEARNER = Learner("absolute", fit, usual_step=4, knob="penalty")
