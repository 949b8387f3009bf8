"""A neural network with one hidden layer, trained by scikit-learn and stopped early."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from payoff.chance import random_stream
from payoff.learning.learners.shared.paths import walk
from payoff.learning.learners.shared.scales import RowLimit, Standardised, standardise
from payoff.learning.lessons import Learner, Lesson, Path
from payoff.learning.tasks import Regression
from payoff.models.linear import Network, linear

LIMIT = RowLimit(100_000)
_EPOCHS = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200)
_MOST_ROWS_SEEN, _ROWS_A_CALL = 2_000_000, 10_000


def fit(lesson: Lesson) -> Path:
    standard = standardise(lesson, LIMIT)
    epochs = [count for count in _EPOCHS if count * min(lesson.size, LIMIT.rows) <= _MOST_ROWS_SEEN]
    return walk(lesson, epochs, (as_network(each, standard) for each in trained(lesson, standard, epochs)))


def trained(lesson: Lesson, standard: Standardised, epochs: Sequence[int]) -> Iterator[Any]:
    """The same network after each number of epochs."""
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    train, is_number = standard.examples, isinstance(lesson.task, Regression)
    network = (MLPRegressor if is_number else MLPClassifier)(
        hidden_layer_sizes=(lesson.settings.get("units", 64),),
        alpha=lesson.settings.get("penalty", 0.01),
        batch_size=min(len(train), int(np.clip(lesson.size // 16, 32, 256))),
        learning_rate_init=0.003,
        random_state=np.random.RandomState(random_stream(lesson.seed, "network").bit_generator),
    )
    classes = {} if is_number else {"classes": np.unique(train.truth)}
    for more in np.diff([0, *epochs]):
        # On a small table, a call costs more than an epoch. So one call takes the rows several times over.
        for epochs_at_once in np.array_split(np.arange(more), -(-more // max(_ROWS_A_CALL // len(train), 1))):
            rows = (
                train if len(epochs_at_once) == 1 else train.take(np.tile(np.arange(len(train)), len(epochs_at_once)))
            )
            network.partial_fit(rows.features, rows.truth, sample_weight=rows.weights, **classes)
        yield network


def as_network(network: Any, standard: Standardised) -> Network:
    (inward, outward), (hidden, final) = network.coefs_, network.intercepts_
    last = linear(outward[:, 0] if outward.shape[1] == 1 else outward, final)
    return Network((standard.from_features(inward, hidden), standard.to_target(last)))


LEARNER = Learner(
    "neural", fit, usual_step=6, averages_folds=True, knob="epochs", grid={"units": (16, 64), "penalty": (0.01, 1)}
)
