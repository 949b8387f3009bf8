"""Find pairs of columns that say more together than apart, from training rows alone.

Trees are slow to learn a rare or scattered combination, such as one day of one month. Its rate is given them instead.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.learning.formulas import Number, learn_formulas
from payoff.learning.lessons import Examples
from payoff.learning.residuals import PRIOR, Residuals, unexplained
from payoff.learning.tasks import Binary, Task
from payoff.models.encoder import Block, Encoder, Lookup, Numeric
from payoff.models.pairs import Pair, appended
from payoff.models.predictors import Blend, PairRates

_FEWEST_ROWS, _MOST_ROWS_SCREENED = 1500, 12_000
_MOST_COLUMNS, _MOST_PAIRS = 24, 6
_MOST_VALUES, _BINS = 32, 8
_INNER_FOLDS = 4
# The best of some hundred pairs reaches about 3 by chance.
_LEAST_Z = 4.5


@dataclass(frozen=True)
class Span:
    """The features of one column: a category's 0/1 columns, or one number."""

    features: range
    is_category: bool = False
    # Whether arithmetic on it means anything, and its unit if it is a logarithm.
    is_amount: bool = False
    log_unit: float | None = None


def column_spans(encoder: Encoder) -> tuple[Span, ...]:
    dates = {column.name for column in encoder.columns if column.kind == "date"}

    def span_of(block: Block, span: slice) -> Span:
        if isinstance(block, Lookup) and not block.coded:
            return Span(range(span.start, span.stop), is_category=True)
        first = range(span.start, span.start + 1)
        if isinstance(block, Numeric) and (block.since or block.column not in dates):
            return Span(first, is_amount=True, log_unit=block.log_unit)
        return Span(first)

    return tuple(span_of(block, span) for block, span in encoder.spans() if block.width)


def learn_pairs(
    train: Examples, task: Task, spans: Sequence[Span], groups: Ints, seed: int
) -> tuple[Examples, PairRates | None]:
    """`train` with a new feature for each pair and each formula, and the same step for new rows."""
    if not isinstance(task, Binary) or len(train) < _FEWEST_ROWS:
        return train, None
    screened = train.at_most(_MOST_ROWS_SCREENED, seed)
    sides = _strongest([(_side(screened.features, span), span) for span in spans], screened)
    cells = [side.cells(train.features) for side, _ in sides]
    left, some = unexplained(train, cells), slice(None, None, len(train) // _MOST_ROWS_SCREENED + 1)
    inner = random_stream(seed, "pairs").integers(_INNER_FOLDS, size=groups.max() + 1)[groups]
    pairs, columns = _rated(sides, cells, left, some, inner)
    numbers = [
        Number(span.features.start, span.log_unit, train.features[some, span.features.start])
        for side, span in sides
        if span.is_amount and len(side.rates) > 2
    ]
    formulas = learn_formulas(numbers, left.at(some))
    if not (pairs or formulas):
        return train, None
    columns += [formula.values(train.features) for formula in formulas]
    return replace(train, features=appended(train.features, columns)), PairRates(tuple(pairs), Blend(), formulas)


def _rated(
    sides: list[tuple[Pair, Span]], cells: list[Ints], left: Residuals, some: slice, inner: Ints
) -> tuple[list[Pair], list[Floats]]:
    """The pairs with a category whose rates hold up, and each row's rate among the other `inner` folds."""
    sampled, screen = [each[some].copy() for each in cells], left.at(some)
    sizes, slope, curvature = [len(side.rates) for side, _ in sides], left.slope, left.curvature
    candidates = [
        pair for pair in combinations(range(len(sides)), 2) if any(sides[place][1].is_category for place in pair)
    ]
    candidates.sort(key=lambda pair: -screen.gain(sampled[pair[0]] * sizes[pair[1]] + sampled[pair[1]]))

    pairs, columns = [], []
    for one, other in candidates[:_MOST_PAIRS]:
        size, joint = sizes[one] * sizes[other], cells[one] * sizes[other] + cells[other]
        pull, mass = (
            np.bincount(inner * size + joint, each, _INNER_FOLDS * size).reshape(-1, size)
            for each in (-slope, curvature)
        )
        from_others = ((pull.sum(axis=0) - pull) / (mass.sum(axis=0) - mass + PRIOR))[inner, joint]
        agreement = -from_others * slope
        if agreement.sum() > _LEAST_Z * np.sqrt(agreement @ agreement):
            rates = pull.sum(axis=0) / (mass.sum(axis=0) + PRIOR)
            pairs.append(_joined(sides[one][0], sides[other][0], rates))
            columns.append(from_others)
    return pairs, columns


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


def _strongest(sides: list[tuple[Pair, Span]], rows: Examples) -> list[tuple[Pair, Span]]:
    left = unexplained(rows, [])
    sides = [side for side in sides if len(side[0].features)]
    return sorted(sides, key=lambda side: -left.gain(side[0].cells(rows.features)))[:_MOST_COLUMNS]
