"""What one changed value would turn the decision on a row."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Floats, Mask
from payoff.methods.explaining.probing import Verdicts, seen_values, summaries, verdicts
from payoff.models.encoder import read_columns
from payoff.models.model import Model
from payoff.models.profile import Quantiles, Summary
from payoff.models.reasons.stand_ins import as_table
from payoff.tables.column import Column
from payoff.tables.table import Table

_MOST_TRIED = 60
_MOST_CELLS = 2_000_000


@dataclass(frozen=True)
class Turn:
    column: Column
    # The row's value, then the one that turns it.
    values: pl.Series
    decision: str
    # As in the row's own score: with many classes, the probability of the class that it had.
    score: float
    # The share of training rows between the two values or, for a category, that lack the new one.
    stretch: float


def find_turns(model: Model, row: Table, now: Verdicts) -> list[Turn]:
    """For each column, the nearest value seen in training that turns the decision. The smallest changes come first."""
    known, columns = summaries(model), _inputs(model, row)
    own = {name: field.values for name, field in read_columns(row, columns).items()}
    varied = [column for column in columns if column.name in known] if now.labels else []
    turns, step = [], max(_MOST_CELLS // (_MOST_TRIED * max(len(columns), 1)), 1)
    for first in range(0, len(varied), step):
        tried = {column: seen_values(known[column.name], _MOST_TRIED) for column in varied[first : first + step]}
        owner = np.repeat([column.name for column in tried], [len(values) for values in tried.values()])
        if not len(owner):
            continue
        changed = {name: value.new_from_index(0, len(owner)) for name, value in own.items()}
        for column, values in tried.items():
            changed[column.name] = changed[column.name].scatter(np.flatnonzero(owner == column.name), values)
        then = verdicts(model, model.prepared(as_table(columns, changed, len(owner))))
        turned = (then.choices != now.choices[0]) & _moved(now, then)
        scores = then.predicted if then.predicted.ndim == 1 else then.predicted[:, now.choices[0]]
        for column, values in tried.items():
            places = np.flatnonzero(owner == column.name)
            if turned[places].any():
                stretches = _stretches(known[column.name], own[column.name][0], values)
                best = int(np.where(turned[places], stretches, np.inf).argmin())
                pair = pl.Series([own[column.name][0], values[best]], dtype=values.dtype)
                decision = then.labels[then.choices[places[best]]]
                turns.append(Turn(column, pair, decision, float(scores[places[best]]), float(stretches[best])))
    return sorted(turns, key=lambda turn: turn.stretch)


def _inputs(model: Model, row: Table) -> tuple[Column, ...]:
    """The columns that the decision reads. Derived ones are left to follow from those that they are made of."""
    stakes = model.policy.stakes.columns if model.policy else ()
    makings = [column for derivation in model.derivations for column in derivation.columns]
    derived = {made.name for made in model.derivations if all(row.find(column.name) for column in made.columns)}
    by_name = {column.name: column for column in (*makings, *stakes, *model.encoder.columns)}
    return tuple(column for name, column in by_name.items() if name not in derived and row.find(name))


def _moved(now: Verdicts, then: Verdicts) -> Mask:
    """A row tied at the cut-off may change sides by the draw alone, which is no effect of the value."""
    moved = np.abs(then.predicted - now.predicted).reshape(len(then.choices), -1).max(axis=1) > 0
    return moved if now.expected_value is None else moved | (then.expected_value != now.expected_value[0])


def _stretches(summary: Summary, own: float | str | None, tried: pl.Series) -> Floats:
    if not isinstance(summary, Quantiles):
        return 1 - np.array(summary.shares[: len(tried)])
    reached = np.cumsum(summary.shares)[: len(summary.edges)]
    start = 0.5 if own is None else np.interp(float(own), summary.edges, reached)
    return np.abs(np.interp(tried.to_numpy(), summary.edges, reached) - start)
