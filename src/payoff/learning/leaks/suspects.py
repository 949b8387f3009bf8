"""A column that carries most of the skill. It may be a leak or the best predictor: only the user can say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.findings import Finding
from payoff.learning.encoding import fit_encoder
from payoff.learning.leaks.single import levels_of, share_explained
from payoff.learning.learners import piecewise
from payoff.learning.lessons import Examples, Lesson
from payoff.learning.target import Target
from payoff.learning.tasks import Binary, Regression, Task
from payoff.models.encoder import Lookup
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

# What no other column could replace: this share of the model's skill, and this share of all there is to explain.
_SHARE_OF_SKILL, _SHARE_OF_LOSS = 0.33, 0.12
_MOST_ROWS, _FEWEST_ROWS = 8000, 100


@dataclass(frozen=True)
class Suspect:
    # The column, then any near copies of it, which would hide its worth.
    columns: tuple[str, ...]
    share_of_skill: float

    def finding(self, share: float | None = None, of: str = "the model's skill") -> Finding:
        amount = f"About {words.percent(self.share_of_skill)}" if share is None else words.percent(share)
        flags = " ".join(words.flag("after", column) for column in self.columns)
        message = (
            f"{amount} of {of} rests on {words.listed(self.columns)}. "
            f"If you don't know {'it' if len(self.columns) == 1 else 'them'} when you decide, pass {flags}."
        )
        return Finding("suspected-leak", message, self.columns)


def suspects(
    table: Table, names: Sequence[str], target: Target, texts: Mapping[str, Floats] | None = None
) -> list[Suspect]:
    """Judged by a quick linear model with and without the strongest of these columns, on rows held out.

    A column in `texts` is judged by the held-out scores that are given there.
    """
    if len(names) < 2 or len(table) < _FEWEST_ROWS:
        return []
    rows = random_stream(0, "suspects").permutation(len(table))[:_MOST_ROWS]
    table, target = table.take(rows), target.take(rows)
    scores = {name: each[rows] for name, each in (texts or {}).items()}
    fields = [_as_one_number(name, scores[name]) if name in scores else table.typed(name) for name in names]
    alone = {field.name: _strength(field, target) for field in fields}
    strongest = max(fields, key=lambda field: alone[field.name])
    if alone[strongest.name] < 0.7 * _SHARE_OF_LOSS:
        return []

    columns = (strongest.name, *(field.name for field in fields if _is_near_copy(field, strongest)))
    encoder = fit_encoder(table, [field for field in fields if field.name not in scores])
    features = encoder.encode(table)
    for block, span in encoder.spans():
        if isinstance(block, Lookup) and block.coded:
            features[:, span.start] = 0
    features = np.hstack([features, *scores.values()]) if scores else features
    others = ~np.isin([*encoder.sources(), *(name for name, each in scores.items() for _ in each.T)], columns)
    constant, whole, without = (
        _held_out_loss(features.T[kept].T, target) for kept in (np.zeros_like(others), np.ones_like(others), others)
    )
    lost = min(without, constant) - whole
    carries_skill = lost >= _SHARE_OF_LOSS * constant and lost >= _SHARE_OF_SKILL * (constant - whole)
    # Beside other strong columns, a near copy of the target shows by removing most of the error that they leave.
    removes_the_rest = lost >= 2 * whole and lost >= _SHARE_OF_LOSS / 3 * constant
    if not (carries_skill or removes_the_rest):
        return []
    return [Suspect(columns, float(lost / (constant - whole)))]


def _as_one_number(name: str, scores: Floats) -> Field:
    """Of many classes, the likeliest."""
    values = scores[:, 0] if scores.shape[1] == 1 else scores.argmax(axis=1)
    return Field(Column(name, "number"), pl.Series(values.astype(float)))


def _strength(field: Field, target: Target) -> float:
    """The share of the entropy, or of a number's variance, that the column explains alone."""
    if target.kind != "number":
        return share_explained(field, target)
    levels, centred = levels_of(field), target.truth - target.truth.mean()
    others = (np.bincount(levels, centred)[levels] - centred) / np.bincount(levels)[levels]
    return 1 - float(np.sum((centred - others) ** 2) / max(np.sum(centred**2), 1e-300))


def _is_near_copy(field: Field, other: Field) -> bool:
    if field is other or not (field.is_numeric and other.is_numeric) or not np.ptp(field.codes):
        return False
    return bool(abs(np.corrcoef(field.codes, other.codes)[0, 1]) > 0.98)


def _held_out_loss(features: np.ndarray, target: Target) -> float:
    task: Task = Regression() if target.kind == "number" else Binary()
    truths = [target.truth]
    if target.kind == "many classes":
        truths = [1.0 * (target.classes == label) for label in np.argsort(-np.bincount(target.classes))[:3]]
    cut, total = 2 * len(features) // 3, 0.0
    for truth in truths:
        examples = Examples(features, truth, np.ones(len(truth)))
        train, held_out = examples.take(np.arange(cut)), examples.take(np.arange(cut, len(truth)))
        lesson = Lesson(task, train, held_out, None, len(truth), seed=0)
        if features.size and np.ptp(train.truth):
            total += piecewise.fit(lesson).losses.min()
        else:
            total += lesson.loss(np.full(len(held_out), task.best_constant(train.truth, train.weights)))
    return total
