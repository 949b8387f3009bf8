"""Find the columns and blanks that go with nothing else. They would blur each real group, or cut it into copies."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.learning.roles import Role
from payoff.learning.unlabelled import Unlabelled

_FALSE_ALARMS, _ROWS_PER_COLUMN = 0.01, 15
_FEWEST_COMPLETE = 100
UNRELATED = Role("ignored", "it goes with no other column")
BLURRING = Role("ignored", "it goes with no other column, and blurs the groups")


class Relations:
    """Correlations among some rows in the scaled space, whose features come from the columns in `sources`."""

    def __init__(self, rows: Floats, sources: list[str]) -> None:
        # Squares show a level that goes with the middle of a number's range.
        features = np.hstack([rows, (rows - rows.mean(axis=0)) ** 2])
        varies = features.std(axis=0) > 1e-6
        self._features, self._columns = _standard(features[:, varies]), np.array(sources * 2)[varies]

    def __len__(self) -> int:
        return len(self._features)

    def stands_alone(self, column: str, features: Floats | None = None) -> bool:
        """Whether the column, or these features of it, go with no other column more than by chance."""
        own = self._columns == column
        features = self._features[:, own] if features is None else _standard(features)
        sureness = np.abs(features.T @ self._features[:, ~own]) / np.sqrt(len(self))
        return bool(sureness.size and sureness.max() < -NormalDist().inv_cdf(_FALSE_ALARMS / sureness.size))


def _standard(features: Floats) -> Floats:
    return (features - features.mean(axis=0)) / np.maximum(features.std(axis=0), 1e-12)


def without_unrelated(described: Unlabelled, relations: Relations, spared: set[str], role: Role) -> Unlabelled:
    """A column that is `spared` or that the user kept stays, and so do all if none would be left."""
    unrelated = [
        field.name
        for field in described.fields
        if not (described.roles[field.name].is_vouched_for or field.name in spared)
        and relations.stands_alone(field.name)
    ]
    # With few rows for so many columns, finding no relation shows little.
    if len(unrelated) in (0, len(described.fields)) or len(relations) < _ROWS_PER_COLUMN * len(unrelated):
        return described
    return replace(described, roles=described.roles | dict.fromkeys(unrelated, role))


def without_stray_blanks(described: Unlabelled, relations: Relations, order: Ints) -> Ints:
    """The rows with no number that is blank by chance, if that leaves enough. `relations` are of the first rows."""
    is_stray = np.zeros(len(described.table), bool)
    for field in described.fields:
        if field.is_numeric and field.values.has_nulls():
            blanks = field.blanks()
            is_stray |= blanks & relations.stands_alone(field.name, 1.0 * blanks[order[: len(relations)], None])
    complete = order[~is_stray[order]]
    return complete if len(complete) >= max(_FEWEST_COMPLETE, len(relations) / 4) else order
