"""How alike the treated and the untreated are, column by column, and which terms to make them alike in."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats
from payoff.measures.reweighting import standardised_gap
from payoff.methods.causal.effects.study import Study
from payoff.tables.column import Field

_MOST_LEVELS = 30
# Each term that is matched costs some precision.
_MOST_TERMS, _ROWS_FOR_A_TERM = 30, 10
# In standard deviations. Beyond it, a few rows would settle a square's mean.
_FURTHEST = 4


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
    """Of the columns and their squares, those that go most with both the treatment and the predicted outcome."""
    sides, outcome = _standardised(1.0 * study.treated), _standardised(predicted)
    count = min(int(effective_rows / _ROWS_FOR_A_TERM), _MOST_TERMS)
    return heapq.nlargest(count, _terms(study), key=lambda term: abs((term @ sides) * (term @ outcome)))


def aspects(field: Field) -> Iterator[tuple[str, Floats]]:
    if field.values.has_nulls():
        yield f"{field.name} is blank", 1.0 * field.blanks()
    if not field.is_numeric:
        commonest = np.argsort(-np.bincount(field.codes, minlength=field.distinct)[: field.distinct], kind="stable")
        for level in commonest[: 1 if field.distinct == 2 else _MOST_LEVELS].tolist():
            yield f"{field.name} = {field.levels[level]}", 1.0 * (field.codes == level)
    elif field.distinct:
        yield field.name, np.where(field.blanks(), np.nanmean(field.numbers()), field.numbers())


def _terms(study: Study) -> Iterator[Floats]:
    for field in study.control_fields():
        for label, values in aspects(field):
            yield (term := _standardised(values))
            if label == field.name and field.distinct > 2:
                yield _standardised(term.clip(-_FURTHEST, _FURTHEST) ** 2)


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / values.std() if np.ptp(values) else np.zeros(len(values))
