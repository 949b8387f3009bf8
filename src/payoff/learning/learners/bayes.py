"""Naive Bayes. The mixed family is Gaussian for numbers and Bernoulli for 0/1 features."""

import numpy as np
from msgspec.structs import replace

from payoff.learning.blend import fit_blend
from payoff.learning.learners.shared.paths import walk
from payoff.learning.learners.shared.scales import are_switches
from payoff.learning.lessons import Examples, Learner, Lesson, Path
from payoff.models.bayes import Family, NaiveBayes
from payoff.models.predictors import Predictor, blended

_SMOOTHINGS = (100, 10, 1, 0.1)
_ROWS_TO_TEMPER = 10_000


def fit(lesson: Lesson) -> Path:
    counted = count(lesson.train, lesson.settings.get("family", "mixed"))
    some = lesson.train.at_most(_ROWS_TO_TEMPER, lesson.seed)

    def tempered(smoothing: float) -> Predictor:
        """Columns that overlap are counted twice, which makes the plain scores far surer than log odds."""
        model = replace(counted, smoothing=smoothing)
        raw = model.predict(some.features)
        # Only wild scores need a start nearer their answer.
        shrink = 1 / max(float(raw.std(axis=0).mean()), 1)
        slope, intercept = fit_blend(shrink * raw[..., None], some.truth, some.weights, lesson.task)
        # A slope of 0 would drop the counts, which more rows may yet make useful.
        return blended([model], shrink * np.maximum(slope, 1e-6), intercept)

    return walk(lesson, _SMOOTHINGS, map(tempered, _SMOOTHINGS))


def count(train: Examples, family: Family) -> NaiveBayes:
    binary, width = are_switches(train.features), train.features.shape[1]
    switches = np.flatnonzero({"mixed": binary, "bernoulli": np.ones(width)}.get(family, []))
    if family == "bernoulli":
        # A number is on above its median, unless nothing is above that.
        middles, highest = np.median(train.features, axis=0), train.features.max(axis=0)
        origins = np.where(binary, 0.5, np.where(middles < highest, middles, train.features.mean(axis=0)))
    else:
        origins = np.full(width, 0.5) if family == "mixed" else train.features.min(axis=0).clip(max=0)
    nothing = np.zeros((int(train.truth.max()) + 1, width))
    empty = NaiveBayes(family, switches, origins.astype(float), np.zeros(len(nothing)), nothing, nothing)
    return empty.updated(train.features, train.truth, train.weights)


def _learner(name: str, family: Family) -> Learner:
    return Learner(name, fit, usual_step=2, knob="smoothing", settings={"family": family})


LEARNER = _learner("bayes", "mixed")
GAUSSIAN = _learner("gaussian-bayes", "gaussian")
BERNOULLI = _learner("bernoulli-bayes", "bernoulli")
MULTINOMIAL = _learner("multinomial-bayes", "multinomial")
COMPLEMENT = _learner("complement-bayes", "complement")
