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
from payoff.methods.snapshots.events import read_dates
from payoff.tables.basket_lines import ITEM_WORDS
from payoff.tables.baskets import code_items, guess_column, numbered
from payoff.tables.column import Column
from payoff.tables.dates import SECONDS_A_DAY, spell_dates
from payoff.tables.identifiers import is_named_as_date
from payoff.tables.table import Table

# Times are whole milliseconds, so that a gap of exactly the window is within it.
DAY = 1000 * SECONDS_A_DAY
UNITS = {"second": 1000, "minute": 60_000, "hour": 3_600_000, "day": DAY, "week": 7 * DAY}
_HINTS = {
    "id": ("customer", "user", "client", "account", "member", "patient", "visitor", "session", "case", "id"),
    "time": ("timestamp", "datetime", "date", "time", "day"),
    "item": (*ITEM_WORDS, "activity"),
}
_CLOCK = r"^\s*\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([aApP][mM])?\s*$"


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
    columns = {role: table.resolve(name, f"--{role}") for role, name in named.items() if name is not None}
    for role in (role for role in _HINTS if role not in columns):
        if guess := guess_column(table, _HINTS[role], list(columns.values())):
            columns[role] = guess
    if len(set(columns.values())) < 3:
        raise InputError(
            "sequences needs three columns: --id, whose event it is, --time, when, and --item, what happened. "
            f"The columns are {words.listed(table.names, 25)}."
        )
    items, item = code_items(table.cells.get_column(columns["item"]), missing, ignored)
    who = numbered(table, columns["id"])
    when, is_dated, notes = _times(table, columns)
    if None in named.values():
        flags = " ".join(words.flag(role, columns[role]) for role in _HINTS)
        notes.append(Finding("columns", f"Read {table.name} with {flags}.", routine=True))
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
    return Log(who, when, item, items, columns["id"], is_dated, tuple(notes))


def _times(table: Table, columns: dict[str, str]) -> tuple[Floats, bool, list[Finding]]:
    """A date and a time of day in two columns are one moment, whichever of them is named."""
    name = columns["time"]
    others = [other for other in table.names if other not in (columns["time"], columns["item"])]
    if (clock := _clock(table, name)) is not None:
        days = [other for other in others if is_named_as_date(other) and table.typed(other).kind == "date"]
        pairs = [(other, read_dates(table, other).numbers() + clock) for other in days]
        alone = clock
    else:
        alone = read_dates(table, name).numbers()
        numbers = table.typed_as(Column(name, "number")).numbers() if np.isnan(alone).mean() > 0.1 else alone
        if np.isnan(numbers).sum() < np.isnan(alone).sum():
            return numbers, False, []
        clocks = [other for other in others if other.lower() in ("time", "hour") and not (alone % 1 > 0).any()]
        pairs = [(other, alone + clock) for other in clocks if (clock := _clock(table, other)) is not None]
    if np.isnan(alone).mean() >= 0.5:
        raise InputError(f"--time {name} has no time in most rows. Name a column of dates, times or step numbers.")
    if len(pairs) != 1:
        return np.round(alone * DAY), True, []
    other, moments = pairs[0]
    return np.round(moments * DAY), True, [Finding("time", f"Read {name} and {other} as one time.", routine=True)]


def _clock(table: Table, name: str) -> Floats | None:
    """A column of times of day, as parts of a day."""
    cells = table.cells.get_column(name).alias("cell").cast(pl.String)
    if cells.head(1000).str.contains(_CLOCK).sum() <= cells.head(1000).count() / 2:
        return None
    return spell_dates("1970-01-01 " + cells.str.strip_chars()).by_order[False].to_numpy()
