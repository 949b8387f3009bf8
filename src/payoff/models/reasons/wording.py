"""The few largest contributions to each row's score, as columns in the user's own terms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.models.model import Model
from payoff.models.outcomes import Outcome, Quantity
from payoff.models.reasons.contributions import Explainer
from payoff.models.text.telling import telling_words
from payoff.tables.column import Column
from payoff.tables.table import Table

_LONGEST_VALUE = 60
# Less than this is rounding error, and no reason.
NEGLIGIBLE = 1e-12


def reasons_wanted(options: Mapping[str, Any]) -> int:
    given = options.get("reasons", 0)
    if not str(given).isdecimal():
        raise InputError(f"--reasons is how many to give for each row, a whole number such as 3, not {given}.")
    return int(given)


def reason_columns(
    model: Model, table: Table, most: int, shown: Floats | None = None, explainer: Explainer | None = None
) -> pl.DataFrame:
    """starting_point, then reason_N and contribution_N, then remainder. The numbers add up to the score.

    A backtest passes the held-out scores that it lists as `shown`. The remainder then takes their difference from
    the saved model's, and a row with no score has no reasons.
    """
    explainer = explainer or Explainer(model)
    most, batches = min(most, len(explainer.names)), []
    for batch in explainer.in_batches(model.encoder.encode(table)):
        picks = _largest(batch.shares, most)
        sizes = np.take_along_axis(batch.shares, picks, axis=0)
        sizes[np.abs(sizes) < NEGLIGIBLE] = 0
        batches.append((batch.start, picks, sizes, batch.shares.sum(axis=0) - sizes.sum(axis=0)))
    start, picks, sizes, remainder = map(np.hstack, zip(*batches, strict=True))
    columns = {"starting_point": pl.Series(start)}
    for rank, (picked, size) in enumerate(zip(picks, sizes, strict=True), 1):
        said = (
            facts(model, table, picked, np.arange(len(table)), size) + " (" + written_moves(model.outcome, size) + ")"
        )
        columns[f"reason_{rank}"] = said.scatter(np.flatnonzero(size == 0), None)
        columns[f"contribution_{rank}"] = pl.Series(size)
    if shown is None:
        return pl.DataFrame({**columns, "remainder": remainder})
    columns["remainder"] = pl.Series(shown - start - sizes.sum(axis=0))
    return pl.DataFrame({name: cells.scatter(np.flatnonzero(np.isnan(shown)), None) for name, cells in columns.items()})


def _largest(shares: Floats, most: int) -> Ints:
    left, picks = np.abs(shares.T, order="C"), np.empty((most, shares.shape[1]), np.intp)
    for pick in picks:
        pick[:] = left.argmax(axis=1)
        left[np.arange(len(left)), pick] = -1
    return picks


def facts(model: Model, table: Table, columns: Ints, rows: Ints, sizes: Floats) -> pl.Series:
    """As in "Contract is Month-to-month", for each pair of a column's number and a row, as it was typed.

    `sizes` are their contributions, by which the words of a free text are chosen.
    """
    cells, parts, places = table.cells, [pl.Series("cell", [], pl.String)], [np.empty(0, np.intp)]
    for number in np.flatnonzero(np.bincount(columns)):
        column, own = model.encoder.columns[number], np.flatnonzero(columns == number)
        name = table.resolve(column.name)
        places.append(own)
        if column.kind == "text":
            parts.append((f"{name} " + _wording(model, column, table.take(rows[own]), sizes[own])).alias("cell"))
            continue
        values = cells.get_column(name).alias("cell").gather(rows[own])
        values = values.round_sig_figs(10) if values.dtype.is_float() else values
        text = values.cast(pl.String).str.strip_chars().str.head(_LONGEST_VALUE)
        text = text.str.strip_suffix(".0") if values.dtype.is_float() else text
        blank = np.flatnonzero(table.typed_as(column).blanks()[rows[own]])
        parts.append((f"{name} is " + text.scatter(blank, "blank")).alias("cell"))
    back = np.empty(len(rows), np.intp)
    back[np.concatenate(places)] = np.arange(len(rows))
    return pl.concat(parts).gather(back)


def _wording(model: Model, column: Column, table: Table, sizes: Floats) -> pl.Series:
    """The words that push each row's score the way that its text did. With many classes, it is the likeliest's."""
    block = next(block for block in model.encoder.texts if block.column == column.name)
    field, scores = table.typed_as(column), np.zeros(len(table), np.intp)
    if len(block.intercept) > 1:
        scores = model.predict(model.encoder.encode(table)).argmax(axis=1)
    said = telling_words(block, field.values, scores, np.sign(sizes))
    return pl.Series(said, dtype=pl.String).scatter(np.flatnonzero(field.blanks()), "is blank")


def written_moves(outcome: Outcome, sizes: Floats) -> pl.Series:
    """As in "+12 points" of probability, or "-1250" of a number."""
    is_number = isinstance(outcome, Quantity)
    amounts = pl.Series(np.abs(sizes) * (1 if is_number else 100)).round_sig_figs(3 if is_number else 2)
    signs = pl.Series(["-", "+"]).gather((sizes >= 0).astype(np.intp))
    text = signs + amounts.cast(pl.String).str.strip_suffix(".0")
    return text if is_number else text + " points"
