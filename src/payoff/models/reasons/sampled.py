"""Shares for any predictor: walk from a usual row to this one, a column at a time, and credit each step."""

import numpy as np

from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.models.predictors import Predictor
from payoff.models.reasons.shares import Setting, Sharing

_ORIGINS, _CANDIDATES = 4, 100


def central_rows(usual: Floats, count: int) -> Floats:
    """A few of the usual rows, picked one by one so that their mean stays near the mean of all."""
    scaled = ((usual - usual.mean(axis=0)) / (usual.std(axis=0, dtype=float) + 1e-12))[:_CANDIDATES]
    picked: list[int] = []
    for _ in range(count):
        picked.append(int(((scaled + scaled[picked].sum(axis=0)) ** 2).sum(axis=1).argmin()))
    return usual[picked]


def share_by_walks(predictor: Predictor, setting: Setting) -> Sharing:
    """Sampled Shapley values. The steps of a walk add up exactly, and every row takes the same walks."""
    origins = central_rows(setting.usual, _ORIGINS)
    at_origins = predictor.predict(origins).reshape(_ORIGINS, -1)
    chance, asked = random_stream(0, "walks"), np.unique(setting.column_of)
    # Each order is also walked backwards, which shares an interaction of two columns evenly.
    orders = [chance.permutation(asked) for _ in origins]

    def add(features: Floats, weight: float, into: Floats) -> None:
        at_rows = predictor.predict(features).reshape(len(features), -1)
        for origin, at_origin, order in zip(origins, at_origins, orders, strict=True):
            for walk in (order, order[::-1]):
                mixed, before = np.asfortranarray(np.tile(origin, (len(features), 1))), at_origin
                for column in walk:
                    own = setting.column_of == column
                    mixed[:, own] = features[:, own]
                    after = at_rows if column == walk[-1] else predictor.predict(mixed).reshape(at_rows.shape)
                    into[:, column] += weight / (2 * _ORIGINS) * (after - before).T
                    before = after

    return Sharing(at_origins.mean(axis=0), add)
