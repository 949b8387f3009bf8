"""Find pairs of columns that say more together than apart, from training rows alone.

Trees are slow to learn a rare or scattered combination, such as one day of one month. Its rate is given them instead.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.learning.lessons import Examples
from payoff.learning.tasks import Binary, Task
from payoff.models.encoder import Encoder, Lookup
from payoff.models.pairs import Pair, appended
from payoff.models.predictors import Blend, PairRates

_FEWEST_ROWS, _MOST_ROWS_SCREENED = 1500, 12_000
_MOST_COLUMNS, _MOST_PAIRS = 24, 6
_MOST_VALUES, _BINS = 32, 8
_INNER_FOLDS = 4
# In units of curvature: a cell's rate is halved at about 50 rows.
_PRIOR = 8.0
# The best of some hundred pairs reaches about 3 by chance.
_LEAST_Z = 4.5


@dataclass(frozen=True)
class Span:
    """The features of one column: a category's 0/1 columns, or one number."""

    features: range
    is_category: bool


def column_spans(encoder: Encoder) -> tuple[Span, ...]:
    return tuple(
        Span(range(span.start, span.stop), True)
        if isinstance(block, Lookup) and not block.coded
        else Span(range(span.start, span.start + 1), False)
        for block, span in encoder.spans()
        if block.width
    )


def learn_pairs(
    train: Examples, task: Task, spans: Sequence[Span], groups: Ints, seed: int
) -> tuple[Examples, PairRates | None]:
    """`train` with each pair's rate among other rows as a new feature, and the same step for new rows."""
    if not isinstance(task, Binary) or len(train) < _FEWEST_ROWS or not any(span.is_category for span in spans):
        return train, None
    screened = train.at_most(_MOST_ROWS_SCREENED, seed)
    sides = _strongest([(_side(screened.features, span), span.is_category) for span in spans], screened)
    cells = [side.cells(train.features) for side, _ in sides]
    slope, curvature = _unexplained(train, cells)

    some = slice(None, None, len(train) // _MOST_ROWS_SCREENED + 1)
    sampled, weights = [each[some].copy() for each in cells], (slope[some].copy(), curvature[some].copy())
    sizes = [len(side.rates) for side, _ in sides]
    candidates = [pair for pair in combinations(range(len(sides)), 2) if sides[pair[0]][1] or sides[pair[1]][1]]
    candidates.sort(key=lambda pair: -_gain(sampled[pair[0]] * sizes[pair[1]] + sampled[pair[1]], *weights))

    inner = random_stream(seed, "pairs").integers(_INNER_FOLDS, size=groups.max() + 1)[groups]
    pairs, columns = [], []
    for one, other in candidates[:_MOST_PAIRS]:
        size, joint = sizes[one] * sizes[other], cells[one] * sizes[other] + cells[other]
        pull, mass = (
            np.bincount(inner * size + joint, each, _INNER_FOLDS * size).reshape(-1, size)
            for each in (-slope, curvature)
        )
        from_others = ((pull.sum(axis=0) - pull) / (mass.sum(axis=0) - mass + _PRIOR))[inner, joint]
        agreement = -from_others * slope
        if agreement.sum() > _LEAST_Z * np.sqrt(agreement @ agreement):
            rates = pull.sum(axis=0) / (mass.sum(axis=0) + _PRIOR)
            pairs.append(_joined(sides[one][0], sides[other][0], rates))
            columns.append(from_others)
    if not pairs:
        return train, None
    return replace(train, features=appended(train.features, columns)), PairRates(tuple(pairs), Blend())


def _side(features: Floats, span: Span) -> Pair:
    """One column's cells, with no rates yet."""
    if span.is_category:
        asked, strides = np.array(span.features), np.arange(1, len(span.features) + 1)
        borders = np.full(len(asked), 0.5)
    else:
        ordered = np.sort(features[:, span.features.start])
        distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        few = len(distinct) <= _MOST_VALUES
        borders = distinct[:-1] if few else np.unique(ordered[np.arange(1, _BINS) * len(ordered) // _BINS])
        asked, strides = np.full(len(borders), span.features.start), np.ones(len(borders), int)
    return Pair(
        asked.astype(np.int32), borders.astype(np.float32), strides.astype(np.int32), np.zeros(len(borders) + 1)
    )


def _joined(one: Pair, other: Pair, rates: Floats) -> Pair:
    return Pair(
        np.append(one.features, other.features),
        np.append(one.borders, other.borders),
        np.append(one.strides * len(other.rates), other.strides),
        rates.astype(np.float32),
    )


def _strongest(sides: list[tuple[Pair, bool]], rows: Examples) -> list[tuple[Pair, bool]]:
    sides = [side for side in sides if len(side[0].features)]
    if len(sides) > _MOST_COLUMNS:
        slope, curvature = _unexplained(rows, [])
        sides.sort(key=lambda side: -_gain(side[0].cells(rows.features), slope, curvature))
    return sides[:_MOST_COLUMNS]


def _unexplained(rows: Examples, cells: list[Ints]) -> tuple[Floats, Floats]:
    """The loss's slope and curvature at each row, once each column alone has had its say."""
    task = Binary()
    raw = np.full(len(rows), task.best_constant(rows.truth, rows.weights))

    def derivatives() -> tuple[Floats, Floats]:
        slope, curvature = task.slope_and_curvature(rows.truth, raw)
        return slope * rows.weights, curvature * rows.weights

    for own in 2 * cells:
        slope, curvature = derivatives()
        raw -= (np.bincount(own, slope) / (np.bincount(own, curvature) + _PRIOR)).clip(-1.5, 1.5)[own]
    return derivatives()


def _gain(cells: Ints, slope: Floats, curvature: Floats) -> float:
    """The fall in loss from giving each cell its own rate, less what chance would give."""
    pull, mass = np.bincount(cells, slope), np.bincount(cells, curvature)
    return float(np.sum((pull**2 - mass) / (mass + _PRIOR)))
