"""The user's tables as histories and a catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.recommending.catalogue import Catalogue, read_catalogue
from payoff.models.patterns.event_log import LogColumns, read_log
from payoff.models.patterns.histories import Histories, gather
from payoff.tables.column import Column
from payoff.tables.identifiers import is_named_as_code
from payoff.tables.labels import numbered, read_labels
from payoff.tables.moments import holds_times, read_moments
from payoff.tables.roles import find_columns
from payoff.tables.table import Table


@dataclass(frozen=True)
class Shop:
    columns: LogColumns
    users: pl.Series
    catalogue: Catalogue
    histories: Histories
    findings: list[Finding]


def read_shop(table: Table, items: Table | None, options: Mapping[str, Any], seed: int) -> Shop:
    columns, findings = _columns(table, options)
    log = read_log(table, columns)
    if not len(log.time):
        raise InputError(f"no row of {table.name} is a whole event. Check --user, --item and --rating.")
    catalogue = read_catalogue(log.item, items)
    users, places = numbered(log.user.levels)
    shape, ties = (len(log.user.levels), len(catalogue.items)), random_stream(seed, "ties").random(len(log.time))
    histories = gather(shape, places[log.user.codes], log.item.codes, log.time, log.rating, ties)
    if repeats := len(log.time) - len(histories.user):
        message = f"{words.count(repeats, 'row')} repeated a user's item. Each item counts once for a user."
        findings.append(Finding("repeats", message, (columns.item.name,), routine=True))
    if histories.rating is not None and columns.rating:
        histories = msgspec.structs.replace(histories, liked_from=_liked_from(histories.rating))
        if dislikes := int((~histories.liked()).sum()):
            message = (
                f"In {columns.rating.name}, a value below {words.number(histories.liked_from)} was read as a dislike "
                f"({dislikes:,} of them): it leads to no recommendation, and is never a hit."
            )
            findings.append(Finding("dislikes", message, (columns.rating.name,), routine=True))
    return Shop(columns, users, catalogue, histories, [*findings, *log.findings, *catalogue.findings])


def _liked_from(ratings: Floats) -> float:
    """The middle of the scale. Counts of plays have a long tail and no dislikes, so it is never above the median."""
    middle = float(ratings.min() + ratings.max()) / 2
    return middle if len(np.unique(ratings)) == 2 and ratings.min() <= 0 else min(middle, float(np.median(ratings)))


def _columns(table: Table, options: Mapping[str, Any]) -> tuple[LogColumns, list[Finding]]:
    given = {role: options[role] for role in ("user", "item", "rating", "time") if role in options}
    named, guessed = find_columns(table, {"user": None, "item": None} | given)
    if "user" not in named or "item" not in named:
        raise InputError(
            "recommend needs --user, who bought or rated, and --item, what. "
            f"The columns are {words.listed(table.names, 25)}."
        )
    rating = _rating(table, named["rating"]) if "rating" in named else None
    time, findings = (_time(table, named["time"], named), []) if "time" in named else _find_time(table, named)
    return LogColumns(_labels(table, named["user"]), _labels(table, named["item"]), rating, time), guessed + findings


def _labels(table: Table, name: str) -> Column:
    """Names match whatever their case, and identifiers only as typed."""
    is_code = is_named_as_code(name) or table.typed(name).kind == "id" or _zeros_matter(read_labels(table, name).levels)
    kind = table.overrules.kinds.get(name, "id" if is_code else "category")
    return Column(name, "id" if kind == "id" else "category", missing=table.overrules.missing)


def _zeros_matter(labels: pl.Series) -> bool:
    """Whether both 007 and 7 are there, which a category would merge."""
    return bool(labels.filter(labels.str.contains("^[0-9]+$")).str.strip_chars_start("0").is_duplicated().any())


def _rating(table: Table, name: str) -> Column:
    field = table.typed(name)
    field = field if field.is_numeric else table.typed_as(Column(name, "number"))
    if not field.values.count():
        ordering = words.flag("order", f"{name}=bad,fair,good")
        raise InputError(f"--rating {name} holds no number. Rank any words, as in {ordering}, or drop --rating.")
    return field.column


def _time(table: Table, name: str, named: Mapping[str, str]) -> Column:
    """Only the order of times matters, so any number will do for one."""
    column = field.column if (field := table.typed(name)).is_numeric else Column(name, "date")
    if np.isnan(read_moments(table, column, named["item"]).values).mean() >= 0.5:
        raise InputError(
            f"--time {name} is not a time in most rows. Name a column of dates or numbers, or drop --time."
        )
    return column


def _find_time(table: Table, named: Mapping[str, str]) -> tuple[Column | None, list[Finding]]:
    found = [name for name in table.names if name not in named.values() and holds_times(table, name)]
    # A date of birth or of release belongs to the user or the item, and tells nothing of when an event happened.
    found = [name for name in found if all(_varies_within(table, name, named[role]) for role in ("user", "item"))]
    if len(found) > 1:
        raise InputError(f"{words.listed(found, joiner='or')} could be when each event happened. Name one with --time.")
    if not found:
        return None, []
    message = f"Took {found[0]} as when each event happened; --time names another column."
    return _time(table, found[0], named), [Finding("time-column", message, (found[0],), routine=True)]


def _varies_within(table: Table, name: str, owner: str) -> bool:
    pairs = pl.DataFrame({"owner": table.cells.get_column(owner), "value": table.cells.get_column(name)}).drop_nulls()
    return any(part.n_unique() > part["owner"].n_unique() for part in (pairs.head(1_000), pairs))
