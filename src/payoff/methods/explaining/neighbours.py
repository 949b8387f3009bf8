"""The stored rows that vote on a row's score, turned back into the user's own values."""

from typing import Any

import numpy as np
import polars as pl

from payoff.arrays import Floats
from payoff.methods.explaining.probing import innermost, summaries, written
from payoff.models.encoder import Lookup, Numeric
from payoff.models.model import Model
from payoff.models.outcomes import ManyClasses, Outcome, Quantity
from payoff.models.profile import Levels
from payoff.models.stored_rows import Neighbours
from payoff.tables.categories import category_keys
from payoff.tables.table import Table


def nearest_rows(model: Model, row: Table) -> list[dict[str, Any]]:
    """Nearest first. There are none unless the model is a neighbour model."""
    for form, features in innermost(model.predictor, model.encoder.encode(row)):
        if isinstance(form, Neighbours):
            (places,), (squared,) = form.nearest(features)
            votes = form.weights[places] / (1 if form.equal_votes else 1 + squared)
            values = _decoded(model, form.rows[places] * form.scaling.scales + form.scaling.centres, form)
            return [
                {
                    "distance": float(np.sqrt(max(squared[rank], 0))),
                    "vote": float(votes[rank] / votes.sum()),
                    "outcome": _outcome_of(model.outcome, form.values[place]),
                    "values": {name: cells[rank] for name, cells in values.items()},
                }
                for rank, place in enumerate(places)
            ]
    return []


def _outcome_of(outcome: Outcome, value: Floats) -> str | float:
    if isinstance(outcome, Quantity):
        return float(value)
    if isinstance(outcome, ManyClasses):
        return outcome.labels[int(value.argmax())]
    return outcome.positive if value else outcome.negative or f"not {outcome.positive}"


def _decoded(model: Model, features: Floats, form: Neighbours) -> dict[str, list[str]]:
    """A category with very many levels is stored as a rate, and cannot be told again."""
    columns, known, values = {column.name: column for column in model.encoder.columns}, summaries(model), {}
    for block, span in model.encoder.spans():
        own = features[:, span]
        if isinstance(block, Numeric) and block.part == "value" and block.since is None:
            # Rows are stored to four digits of the feature's scale, and the rest is noise.
            digits = 3 - int(np.ceil(np.log10(form.scaling.scales[span.start])))
            numbers = own[:, 0].round(digits)
            if block.log_unit is not None:
                numbers = pl.Series(np.sinh(numbers) * block.log_unit).round_sig_figs(3).to_numpy()
            numbers = np.where(block.marks_blanks & (own[:, -1] > 0.5), np.nan, numbers)
            values[block.column] = written(columns[block.column], pl.Series(numbers, nan_to_null=True))
        elif isinstance(block, Lookup) and not block.coded and isinstance(summary := known.get(block.column), Levels):
            spelt = dict(zip(category_keys(pl.Series(summary.levels, dtype=pl.String)), summary.levels, strict=True))
            labels = [*(spelt.get(key, "(other)") for key in block.levels), "blank", "(other)"]
            values[block.column] = [labels[at] for at in np.abs(own[:, None] - block.values).sum(axis=2).argmin(axis=1)]
    return values
