"""Categories with many levels become the outcome's rate at each level, learned from training rows alone."""

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.learning.lessons import Examples
from payoff.learning.tasks import Multinomial, Task
from payoff.models.encoder import Encoder, Lookup
from payoff.models.predictors import Blend, LevelRates

_INNER_FOLDS = 5


def coded_features(encoder: Encoder) -> dict[int, int]:
    """The features that hold level numbers, and how many levels each has."""
    return {
        span.start: len(block.values) for block, span in encoder.spans() if isinstance(block, Lookup) and block.coded
    }


def learn_rates(train: Examples, task: Task, coded: dict[int, int], groups: Ints, seed: int) -> LevelRates:
    """Swap the codes in `train`, in place, for rates from other rows. Returns the swap for new rows."""
    inner = random_stream(seed, "rates").integers(_INNER_FOLDS, size=groups.max() + 1)[groups]
    tables = []
    for feature, levels in coded.items():
        codes = train.features[:, feature].astype(np.intp)
        truth = _most_telling_class(codes, train, task, levels) if isinstance(task, Multinomial) else train.truth
        tables.append(_shrunk_rates(codes, truth, train.weights, levels))
        for part in range(_INNER_FOLDS):
            own = inner == part
            rates = _shrunk_rates(codes[~own], truth[~own], train.weights[~own], levels)
            train.features[own, feature] = rates[codes[own]]
    return LevelRates(tuple(coded), tuple(tables), Blend())


def _most_telling_class(codes: Ints, train: Examples, task: Multinomial, levels: int) -> Floats:
    """A number for each class, such that the levels differ most in their mean of it: their first principal axis."""
    indicators = task.indicators(train.truth)
    rates = np.column_stack([_shrunk_rates(codes, column, train.weights, levels) for column in indicators.T])
    return indicators @ np.linalg.eigh(rates.T @ rates)[1][:, -1]


def _shrunk_rates(codes: Ints, truth: Floats, weights: Floats, levels: int) -> Floats:
    """Each level's departure from the mean, shrunk by how much levels seem truly to differ."""
    if len(truth) < 2:
        return np.zeros(levels, np.float32)
    centred = truth - np.average(truth, weights=weights)
    sizes, totals = np.bincount(codes, weights, levels), np.bincount(codes, weights * centred, levels)
    noise = np.average(centred**2, weights=weights) + 1e-12
    seen = sizes > 0
    between = (np.sum(totals[seen] ** 2 / sizes[seen]) - noise * (seen.sum() - 1)) / sizes.sum()
    prior_rows = np.clip(noise / max(between, 1e-3 * noise), 2, 200)
    return (totals / (sizes + prior_rows)).astype(np.float32)
