"""Forward selection: add, one at a time, the column that explains most of what is still unexplained."""

from collections.abc import Sequence

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.learning.level_rates import learn_rates
from payoff.learning.race import Course
from payoff.learning.tasks import Multinomial

MOST_COLUMNS = 32
_MOST_CELLS = 4_000_000
_STEPS = (0.2, 0.4, 0.6, 0.8)


def forward_order(course: Course, sources: Sequence[str], rows: Ints) -> list[str]:
    """`sources` names the column behind each feature.

    The judge is least squares on a line and a few steps for each feature, as a learner would take minutes over
    every column at every turn. The learner itself then decides how many of them to keep.
    """
    rows = rows[:: len(rows) * len(sources) // _MOST_CELLS + 1]
    train = course.examples.take(rows)
    if course.coded:
        units = rows if course.groups is None else course.groups[rows]
        learn_rates(train, course.task, course.coded, units, course.seed)
    root = np.sqrt(train.weights)[:, None]

    def centred(values: Floats) -> Floats:
        return root * (values - np.average(values, axis=0, weights=train.weights))

    terms: dict[str, list[Floats]] = {}
    for source, values in zip(sources, train.features.T, strict=True):
        edges = np.unique(np.quantile(values, _STEPS)) if len(np.unique(values)) > 2 else ()
        terms.setdefault(source, []).extend(
            [values / (np.abs(values).max() or 1.0), *(values > edge for edge in edges)]
        )
    waiting = {source: _basis(centred(np.column_stack(own).astype(float))) for source, own in terms.items()}
    left = centred(
        course.task.indicators(train.truth) if isinstance(course.task, Multinomial) else train.truth[:, None]
    )

    order: list[str] = []
    while waiting and len(order) < MOST_COLUMNS:
        # Each term explains about this much by chance, which would favour columns with many levels.
        luck = (left**2).sum() / len(left)
        gains = {}
        for source, own in waiting.items():
            whitened = _whitener(own)
            gains[source] = ((whitened.T @ (own.T @ left)) ** 2).sum() - luck * whitened.shape[1]
        order.append(max(gains, key=gains.__getitem__))
        added = _basis(waiting.pop(order[-1]))
        for values in (left, *waiting.values()):
            values -= added @ (added.T @ values)
    return order


def _whitener(terms: Floats) -> Floats:
    sizes, directions = np.linalg.eigh(terms.T @ terms)
    return directions[:, sizes > 1e-8] / np.sqrt(sizes[sizes > 1e-8])


def _basis(terms: Floats) -> Floats:
    return terms @ _whitener(terms)
