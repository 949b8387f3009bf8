"""A neural network with one hidden layer, trained by Adam and stopped early.

scikit-learn's takes the same steps, but on small batches it spends most of its time between them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.learning.learners.shared.paths import walk
from payoff.learning.learners.shared.scales import RowLimit, Standardised, standardise
from payoff.learning.lessons import Learner, Lesson, Path
from payoff.learning.tasks import Binary, Multinomial
from payoff.measures.probabilities import sigmoid, softmax
from payoff.models.linear import Network, linear

LIMIT = RowLimit(100_000)
_EPOCHS = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200)
_MOST_ROWS_SEEN = 2_000_000
_RATE, _MOMENTUM, _MEMORY = 0.003, 0.9, 0.999


def fit(lesson: Lesson) -> Path:
    standard, stream = standardise(lesson, LIMIT), random_stream(lesson.seed, "network")
    epochs = [count for count in _EPOCHS if count * min(lesson.size, LIMIT.rows) <= _MOST_ROWS_SEEN]
    return walk(lesson, epochs, trained(lesson, standard, epochs, stream))


def trained(
    lesson: Lesson, standard: Standardised, epochs: Sequence[int], stream: np.random.Generator
) -> Iterator[Network]:
    """The same network after each number of epochs."""
    train, task, units = standard.examples, lesson.task, lesson.settings.get("units", 64)
    width, outputs = train.features.shape[1], max(task.shape, default=1)
    # Every weight is in one array, so that a step is a few calls. A layer's last row holds its intercepts.
    shapes = (width + 1, units), (units + 1, outputs)
    start = [stream.uniform(-1, 1, shape).ravel() * np.sqrt(6 / (sum(shape) - 1)) for shape in shapes]
    weights = np.concatenate(start).astype(np.float32)
    slopes, penalties, mean, square, settled = np.zeros((5, len(weights)), np.float32)

    def layers(flat: Floats) -> list[Floats]:
        return [part.reshape(shape) for part, shape in zip(np.split(flat, [len(start[0])]), shapes, strict=True)]

    (inward, outward), (inward_slopes, outward_slopes) = layers(weights), layers(slopes)
    for layer in layers(penalties):
        layer[:-1] = lesson.settings.get("penalty", 0.01)
    features = np.ascontiguousarray(np.column_stack([train.features, np.ones(len(train))]), np.float32)
    truth = task.indicators(train.truth) if isinstance(task, Multinomial) else train.truth[:, None]
    truth, sizes = truth.astype(np.float32), train.weights.astype(np.float32)[:, None]
    link = softmax if task.shape else sigmoid if isinstance(task, Binary) else np.asarray
    batch, steps = int(np.clip(lesson.size // 16, 32, 256)), 0
    for more in np.diff([0, *epochs]):
        order = np.concatenate([stream.permutation(len(train)) for _ in range(more)])
        for first in range(0, len(order), batch):
            rows, steps = order[first : first + batch], steps + 1
            given, size = features.take(rows, 0), sizes.take(rows, 0)
            hidden = np.maximum(given @ inward, 0)
            misses = (link(hidden @ outward[:-1] + outward[-1]) - truth.take(rows, 0)) * size
            outward_slopes[:-1], outward_slopes[-1] = hidden.T @ misses, misses.sum(axis=0)
            np.dot(given.T, np.dot(misses, outward[:-1].T) * (hidden > 0), out=inward_slopes)
            # Plus a trace, or an idle unit's weights would shrink to subnormal numbers, which are very slow.
            slope = (slopes + penalties * weights) / size.sum() + 1e-15
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _MEMORY) * (slope * slope - square)
            weights -= _RATE * (1 - _MEMORY**steps) ** 0.5 / (1 - _MOMENTUM**steps) * mean / (np.sqrt(square) + 1e-8)
            # The weights jitter from batch to batch, so what is kept is their mean over about the last epoch.
            settled += (weights - settled) / min(steps, max(len(train) / batch, 1))
        first_layer, last = layers(settled.astype(float))
        last = last.reshape(-1, *task.shape)
        yield Network(
            (standard.from_features(first_layer[:-1], first_layer[-1]), standard.to_target(linear(last[:-1], last[-1])))
        )


LEARNER = Learner(
    "neural", fit, usual_step=6, averages_folds=True, knob="epochs", grid={"units": (16, 64), "penalty": (0.01, 1)}
)
