"""A time-stamped log, in order of who and when."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.baskets import code_items
from payoff.tables.column import Column
from payoff.tables.dates import SECONDS_A_DAY
from payoff.tables.labels import numbered, read_labels
from payoff.tables.moments import read_moments
from payoff.tables.roles import find_columns
from payoff.tables.table import Table

# Times are whole milliseconds, so that a gap of exactly the window is within it.
DAY = 1000 * SECONDS_A_DAY
UNITS = {"second": 1000, "minute": 60_000, "hour": 3_600_000, "day": DAY, "week": 7 * DAY}


@dataclass(frozen=True)
class Log:
    """Each array has one entry an event. `who` and `item` count from 0."""

    who: Ints
    when: Floats
    item: Ints
    items: list[str]
    id_name: str
    # Otherwise the times are plain numbers, such as steps.
    is_dated: bool
    findings: tuple[Finding, ...]

    @property
    def size(self) -> int:
        return int(self.who[-1]) + 1

    def window(self, typed: str | float | None) -> float:
        """--within, in the log's own unit."""
        if typed is None:
            return np.inf
        if parts := re.fullmatch(r"\s*(\d*\.?\d+)\s*([a-z]*?)(?:(?<=[a-z])s)?\s*", str(typed).lower()):
            units = [size for name, size in UNITS.items() if name.startswith(parts[2] or "day")]
            if float(parts[1]) and (units if self.is_dated else not parts[2]):
                return round(float(parts[1]) * units[0]) if self.is_dated else float(parts[1])
        wanted = "a number of days, or a span such as 30min, 12h or 2w" if self.is_dated else "a number, as --time is"
        raise InputError(f'--within takes {wanted}; not "{typed}".')


def read_log(table: Table, named: dict[str, str | None], missing: Sequence[str], ignored: Sequence[str]) -> Log:
    """`named` gives the columns for id, time and item, where the user did."""
    columns, notes = find_columns(table, named)
    if len(columns) < 3:
        raise InputError(
            "sequences needs three columns: --id, whose event it is, --time, when, and --item, what happened. "
            f"The columns are {words.listed(table.names, 25)}."
        )
    items, item = code_items(table.cells.get_column(columns["item"]), missing, ignored)
    _, who = numbered(read_labels(table, columns["id"]).values)
    moments = read_moments(table, Column(columns["time"], "date"), columns["item"])
    if np.isnan(moments.values).mean() >= 0.5:
        raise InputError(
            f"--time {columns['time']} has no time in most rows. Name a column of dates, times or step numbers."
        )
    when = np.round(moments.values * DAY) if moments.is_dated else moments.values
    placed = (who >= 0) & ~np.isnan(when) & table.sound_rows()
    if not placed.all():
        rows = np.flatnonzero(~placed)
        message = f"Skipped {words.count(len(rows), 'row')} with no id, no time or stray fields: {table.locate(rows)}."
        notes.append(Finding("skipped-events", message, (columns["id"], columns["time"])))
    events = pl.DataFrame({"who": who, "when": when, "item": item}).filter(placed & (item >= 0))
    events = events.unique().sort("who", "when", "item").with_columns(pl.col("who").rle_id().cast(pl.Int64))
    who, when, item = (column.to_numpy() for column in events)
    if not ((np.diff(who) == 0) & (np.diff(when) > 0)).any():
        raise InputError(
            f"no {columns['id']} has events at two different times, so nothing follows anything. "
            "Name a wider --id, such as the customer or the day, or use `payoff baskets`."
        )
    return Log(who, when, item, items, columns["id"], moments.is_dated, (*notes, *moments.findings))
