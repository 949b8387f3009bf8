"""A scikit-learn estimator from Python, cloned for each fold. It lives in memory, and is never saved."""

from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.learning.learners.shared.paths import walk
from payoff.learning.learners.shared.votes import scored
from payoff.learning.lessons import Learner, Lesson, Path
from payoff.learning.tasks import Regression, Task
from payoff.models.predictors import Predictor

_DOUBT = 0.002


@dataclass(frozen=True)
class _Fitted:
    estimator: Any
    method: str
    task: Task

    def predict(self, features: Floats) -> Floats:
        if not len(features):
            return np.zeros((0, *self.task.shape))
        answer = np.asarray(getattr(self.estimator, self.method)(features), float)
        if self.task.shape:
            return answer if answer.ndim > 1 else np.eye(self.task.shape[0])[answer.astype(int)]
        return answer[:, -1] if answer.ndim > 1 else answer


def learner_of(estimator: Any, task: Task) -> Learner:
    from sklearn.base import BaseEstimator, is_classifier, is_regressor

    name = type(estimator).__name__
    if not isinstance(estimator, BaseEstimator):
        raise InputError(f'model= takes a name, such as "forest", or a scikit-learn estimator object, not a {name}.')
    kind, is_right = ("regressor", is_regressor) if isinstance(task, Regression) else ("classifier", is_classifier)
    if not is_right(estimator):
        raise InputError(f"{name} is not a {kind}, which this target needs. Pass one, or check target=.")
    return Learner(name, partial(_fit, estimator))


def _fit(template: Any, lesson: Lesson) -> Path:
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    estimator, train, is_number = clone(template), lesson.train, isinstance(lesson.task, Regression)
    unseeded = [key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None]
    estimator.set_params(**dict.fromkeys(unseeded, lesson.seed))
    truth = train.truth if is_number else train.truth.astype(int)
    # The nearly weightless row that stands in for an absent class is no reason to refuse.
    real = np.bincount(truth)[truth] > 1 if lesson.task.shape else slice(None)
    if np.ptp(train.weights) and has_fit_parameter(estimator, "sample_weight"):
        estimator.fit(train.features, truth, sample_weight=train.weights)
    elif len(np.unique(train.weights[real])) <= 1:
        estimator.fit(train.features, truth)
    else:
        raise InputError(f"{type(estimator).__name__} takes no row weights. Drop weight=, or pass another estimator.")
    methods = ("predict",) if is_number else ("predict_proba", "decision_function", "predict")
    method = next(name for name in methods if hasattr(estimator, name))
    fitted = cast(Predictor, _Fitted(estimator, method, lesson.task))
    return walk(lesson, (1,), [fitted if method == "decision_function" else scored(fitted, lesson, _DOUBT)])
