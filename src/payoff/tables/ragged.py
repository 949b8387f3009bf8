"""Rows with more or fewer fields than their table: which are in doubt, and what the user is told."""

from dataclasses import replace

import numpy as np
import polars as pl

from payoff.arrays import Ints, Mask
from payoff.errors import InputError
from payoff.tables.categories import is_blank_mark
from payoff.tables.kinds import glance
from payoff.tables.summing import Has, Phrase, counted, worded
from payoff.tables.table import Table

_MOST_RAGGED = 0.1
_FEWEST_TRIMMED = 3
_STARTS_AS_FIGURE = r"^[^\p{L}\d]{0,4}\d"


def with_ragged_rows_named(table: Table, short_lines: Ints, width: int) -> Table:
    if table.damaged is None or table.lines is None or not table.damaged.any():
        return table
    trimmed = _trimmed(table, np.isin(table.lines, short_lines))
    if trimmed.any():
        said = f" fewer than its {width} fields. The last were read as blank."
        note = counted("short-rows", [*_described(table, trimmed), said])
        table = replace(table, damaged=table.damaged & ~trimmed, findings=(*table.findings, note))
    ragged = ~table.sound_rows()
    if not ragged.any():
        return table
    problem = [*_described(table, ragged), f" more or fewer than its {width} fields"]
    if ragged.sum() > max(_MOST_RAGGED * len(table), 3):
        raise InputError(
            f"{worded(problem)}. Quote the cells that hold the separator, or name another with --separator."
        )
    outcome = ", so values may be in the wrong columns. Such rows are kept, but not learned from or acted on."
    return replace(table, findings=(*table.findings, counted("ragged-rows", [*problem, outcome])))


def _described(table: Table, chosen: Mask) -> list[Phrase]:
    rows = np.flatnonzero(chosen)
    return [*table.described(rows), " ", Has(len(rows))]


def _trimmed(table: Table, short: Mask) -> Mask:
    """The short rows of an exporter that leaves off trailing blanks.

    It does so often, it never ends a row with a blank, and what it leaves suits the columns.
    """
    whole = table.cells.filter(table.sound_rows())
    is_habit = short.sum() >= max(_FEWEST_TRIMMED, len(table) / 100)
    has_long_rows = (~table.sound_rows() & ~short).sum() > short.sum() / 10
    if not is_habit or has_long_rows or whole.is_empty() or whole.to_series(-1).has_nulls():
        return np.zeros(len(table), bool)
    suits = np.ones(short.sum(), bool)
    for usual, cells in zip(whole, table.cells.filter(short), strict=True):
        sample, cells = glance(usual.alias("cell")), cells.alias("cell")
        figures = _is_figure(sample.filter(~is_blank_mark(sample)))
        if figures.n_unique() == 1:
            suits &= ((_is_figure(cells) == figures[0]) | is_blank_mark(cells)).fill_null(True).to_numpy()
    trimmed = short.copy()
    # Where many do not suit, fields were lost from the middle, and the rest may be shifted too.
    trimmed[short] = suits & (suits.mean() >= 0.9)
    return trimmed


def _is_figure(cells: pl.Series) -> pl.Series:
    return cells.str.contains(_STARTS_AS_FIGURE)
