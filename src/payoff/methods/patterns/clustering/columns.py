"""Find the categories that go with nothing else. Their levels would cut every real group into copies."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from payoff.arrays import Floats
from payoff.learning.roles import Role
from payoff.learning.unlabelled import Unlabelled

_FALSE_ALARMS, _ROWS_PER_COLUMN = 0.01, 15
UNRELATED = Role("ignored", "it goes with no other column")


def without_unrelated(described: Unlabelled, rows: Floats, sources: list[str], weighed: set[str]) -> Unlabelled:
    """A column that the user kept or weighed stays, and so do all if none would be left."""
    # Squares show a level that goes with the middle of a number's range.
    features, columns = np.hstack([rows, (rows - rows.mean(axis=0)) ** 2]), np.array(sources * 2)
    varies = features.std(axis=0) > 1e-6
    features, columns = features[:, varies], columns[varies]
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    unrelated = []
    for field in described.fields:
        own = columns == field.name
        is_named = described.roles[field.name].is_vouched_for or field.name in weighed
        if (field.is_numeric and field.distinct > 2) or is_named or own.all() or not own.any():
            continue
        sureness = np.abs(features[:, own].T @ features[:, ~own]) / np.sqrt(len(rows))
        if sureness.max() < -NormalDist().inv_cdf(_FALSE_ALARMS / sureness.size):
            unrelated.append(field.name)
    # With few rows for so many columns, finding no relation shows little.
    if len(unrelated) in (0, len(described.fields)) or len(rows) < _ROWS_PER_COLUMN * len(unrelated):
        return described
    return replace(described, roles=described.roles | dict.fromkeys(unrelated, UNRELATED))
