"""How alike the treated and the untreated are, column by column, and which terms to make them alike in."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
import polars as pl

from payoff.arrays import Floats
from payoff.measures.reweighting import standardised_gap
from payoff.methods.causal.effects.controls import filled
from payoff.methods.causal.effects.study import Study
from payoff.tables.column import Field

_MOST_LEVELS = 30
# Each term that is matched costs some precision.
_MOST_TERMS, _ROWS_FOR_A_TERM = 30, 7
_MOST_PAIRED = 5


@dataclass(frozen=True)
class Gap:
    column: str
    label: str
    before: float
    after: float


def gaps(study: Study, weights: Floats) -> list[Gap]:
    """Widest first."""
    treated, equal = study.treated, np.ones(len(weights))
    found = [
        Gap(field.name, label, standardised_gap(values, treated, equal), standardised_gap(values, treated, weights))
        for field in study.control_fields()
        for label, values in aspects(field)
    ]
    return sorted(found, key=lambda gap: -abs(gap.before))


def main_terms(study: Study, predicted: Floats, effective_rows: float) -> list[Floats]:
    """Of the columns, and their powers and products, those that go most with the treatment and the predicted outcome.

    The models are flat beyond the rows that taught them, and one side often reaches further out than the other.
    Squares and cubes match those tails. They are of normal scores, or a skewed column's few largest would settle them.
    """
    sides, outcome = _standardised(1.0 * study.treated), _standardised(predicted)

    def strongest(count: int, terms: Iterable[Floats]) -> list[Floats]:
        return heapq.nlargest(count, map(_standardised, terms), key=lambda term: abs((term @ sides) * (term @ outcome)))

    columns = strongest(_MOST_TERMS, (values for field in study.control_fields() for _, values in aspects(field)))
    scores = [_normal_scores(values) for values in columns]
    varied = (score for score, values in zip(scores, columns, strict=True) if score is not values)
    # Hermite's cube, which does not repeat the straight line.
    powers = (power for score in varied for power in (score * score, score * (score * score - 3)))
    products = (one * other for one, other in combinations(scores[:_MOST_PAIRED], 2))
    return strongest(min(int(effective_rows / _ROWS_FOR_A_TERM), _MOST_TERMS), chain(columns, powers, products))


def aspects(field: Field) -> Iterator[tuple[str, Floats]]:
    if field.values.has_nulls():
        yield f"{field.name} is blank", 1.0 * field.blanks()
    if not field.is_numeric:
        commonest = np.argsort(-np.bincount(field.codes, minlength=field.distinct)[: field.distinct], kind="stable")
        for level in commonest[: 1 if field.distinct == 2 else _MOST_LEVELS].tolist():
            yield f"{field.name} = {field.levels[level]}", 1.0 * (field.codes == level)
    elif field.distinct:
        yield field.name, filled(field)


def _normal_scores(values: Floats) -> Floats:
    """The values in the same order but bell-shaped, by Tukey's approximation. Two values are left as they are."""
    if not ((values > values.min()) & (values < values.max())).any():
        return values
    shares = (pl.Series(values).rank().to_numpy() - 0.5) / len(values)
    return _standardised(shares**0.14 - (1 - shares) ** 0.14)


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))
