"""What the log's other columns say of each event: a number, or a category."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.methods.snapshots.events import Events
from payoff.tables.categories import category_keys
from payoff.tables.column import Field

MOST_SHARES = 12


@dataclass(frozen=True)
class Quantity:
    name: str
    values: Floats


@dataclass(frozen=True)
class Category:
    name: str
    # Each event's level, or -1 for a blank.
    codes: Ints
    # The levels that get a share, by label.
    common: dict[str, int]


Detail = Quantity | Category


def read_details(events: Events, first_date: int, ignored: Collection[str]) -> list[Detail]:
    """Kinds and levels come from events up to the first date, since a column's existence can tell the future."""
    table = events.table
    names = [name for name in table.names if name not in (*events.columns, *ignored)]
    if not names:
        return []
    early = replace(table, stored=table.cells[events.rows[events.day <= first_date]], lines=None, damaged=None)
    details: list[Detail] = []
    for seen in map(early.typed, names):
        if seen.kind == "number" and seen.distinct:
            details.append(Quantity(seen.name, table.typed_as(seen.column).numbers()[events.rows]))
        elif seen.kind == "category" and seen.distinct:
            details.append(_category(seen, table.typed_as(seen.column), events.rows))
    return details


def _category(seen: Field, whole: Field, rows: Ints) -> Category:
    counts = np.bincount(seen.codes)[: seen.distinct]
    labels = seen.levels.gather(np.argsort(-counts, kind="stable")[:MOST_SHARES])
    # Matched by key, since later events may change which spelling is the commonest.
    keys: pl.Series = category_keys(whole.levels)
    common = {label: keys.index_of(key) or 0 for label, key in zip(labels, category_keys(labels), strict=True)}
    return Category(seen.name, np.where(whole.blanks(), -1, whole.codes)[rows], common)
