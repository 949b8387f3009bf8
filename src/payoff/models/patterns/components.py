"""Components: a few weighted sums that stand for many columns."""

from collections import Counter
from typing import ClassVar, Literal

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats
from payoff.models.form_checks import require
from payoff.models.patterns.pattern import Applied, PatternModel
from payoff.models.patterns.space import Space
from payoff.tables.table import Table
from payoff.tables.write import Rows

Method = Literal["pca", "svd", "nmf"]
_ROWS_AT_ONCE, _MOST_SWEEPS, _SETTLED = 8192, 500, 1e-9


class ComponentModel(PatternModel, frozen=True, kw_only=True):
    command: ClassVar[str] = "reduce"
    noun: ClassVar[str] = "first component"

    space: Space
    method: Method
    # A row of length 1 for each component.
    axes: np.ndarray
    blank_is_zero: bool = False

    def applied(self, table: Table) -> Applied:
        scores = component_scores(self.space.points(table), self.axes, self.method)
        findings = [
            each for each in self.space.surprises(table) if not (self.blank_is_zero and each.code == "unseen-blank")
        ]
        return Applied(score_rows(scores, table), findings, values=scores[:, 0])

    def in_words(self, rows: int, labels: Counter[str]) -> str:
        return f"Placed {words.count(rows, 'row')} on {words.count(len(self.axes), 'component')}."

    def check(self) -> None:
        self.space.check()
        fits = self.axes.ndim == 2 and len(self.axes) and self.axes.shape[1] == len(self.space.scale)
        require(fits and len(self.axes) <= self.axes.shape[1], "its components do not fit its columns")
        require(np.allclose(np.linalg.norm(self.axes, axis=1), 1), "a component is not of length 1")


def score_rows(scores: Floats, table: Table) -> Rows:
    return Rows(pl.DataFrame({f"component_{place}": each for place, each in enumerate(scores.T, 1)}), table)


def component_scores(points: Floats, axes: Floats, method: Method) -> Floats:
    """The amounts of each component that best rebuild each point. For non-negative factors, none is below 0."""
    scores, gram = np.empty((len(axes), points.shape[0])), axes @ axes.T
    for start in range(0, points.shape[0], _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        products = axes @ points[part].astype(float).T
        scores[:, part] = _non_negative(products, gram) if method == "nmf" else products
    return scores.T


def _non_negative(products: Floats, gram: Floats) -> Floats:
    amounts = np.maximum(np.linalg.pinv(gram) @ products, 0)
    moving = np.arange(products.shape[1])
    # Each row stops by itself, so that its scores do not depend on its batch.
    for _ in range(_MOST_SWEEPS // 10):
        before, wanted = amounts.take(moving, axis=1), products.take(moving, axis=1)
        after = before.copy()
        for _ in range(10):
            sweep(after, wanted, gram)
        amounts[:, moving] = after
        if not len(moving := moving[np.abs(after - before).max(axis=0) > _SETTLED * after.max(axis=0)]):
            break
    return amounts


def sweep(amounts: Floats, products: Floats, gram: Floats) -> None:
    """One pass of coordinate descent on non-negative least squares, in place, with a row for each component."""
    for place in np.flatnonzero(gram.diagonal()):
        step = (products[place] - gram[place] @ amounts) / gram[place, place]
        np.maximum(amounts[place] + step, 0, out=amounts[place])
