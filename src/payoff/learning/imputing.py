"""Learn how to fill blanks. No method reads the target, so one imputer serves every fold."""

from typing import Literal, get_args

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.choices import one_of
from payoff.models.imputers import Imputer, LinearImputer, NeighbourImputer
from payoff.options import Modelling

Imputation = Literal["median", "mean", "mode", "neighbours", "model"]
_MOST_ROWS, _MOST_STORED, _NEIGHBOURS = 20_000, 1000, 10


def imputation(options: Modelling) -> Imputation:
    also = dict.fromkeys(("neighbors", "knn", "nearest"), "neighbours")
    return one_of(options, "impute", get_args(Imputation), "median", also)


def typical_value(values: Floats, method: Imputation) -> float:
    if method == "mode":
        distinct, counts = np.unique(values, return_counts=True)
        return float(distinct[counts.argmax()])
    return float(values.mean() if method == "mean" else np.median(values))


def fit_imputer(features: Floats, incomplete: Ints, numeric: Ints, method: Imputation) -> Imputer | None:
    """`incomplete` are the features with blanks, each followed by its marker; `numeric` those that measure."""
    most = _MOST_STORED if method == "neighbours" else _MOST_ROWS
    rows = features[random_stream(0, "impute").permutation(len(features))[:most]].astype(np.float64)
    incomplete = incomplete[(rows[:, incomplete + 1] == 0).sum(axis=0) >= _NEIGHBOURS]
    if not len(incomplete):
        return None
    spread = rows.std(axis=0)
    scale = np.zeros(len(spread))
    scale[numeric] = np.divide(1, spread, out=scale.copy(), where=spread > 0)[numeric]
    if method == "neighbours":
        return NeighbourImputer(incomplete, scale, rows.astype(np.float32), _NEIGHBOURS)

    centre = rows.mean(axis=0)
    weights, ranges = np.zeros((len(incomplete), len(centre))), []
    for place, feature in enumerate(incomplete):
        known = rows[rows[:, feature + 1] == 0]
        own_scale = np.where(np.arange(len(scale)) == feature, 0, scale)
        design = (known - centre) * own_scale
        ridge = design.T @ design + np.eye(len(scale)) * (1 + len(scale) / 10)
        weights[place] = own_scale * np.linalg.solve(ridge, design.T @ (known[:, feature] - centre[feature]))
        ranges.append((known[:, feature].min(), known[:, feature].max()))
    low, high = np.transpose(ranges)
    return LinearImputer(incomplete, centre, weights, low, high)
