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
from payoff.tables.dates import LIKELY_SERIALS
from payoff.tables.identifiers import is_named_as_code, name_words
from payoff.tables.table import Table

_TIME_WORDS = {"time", "timestamp", "date", "datetime", "ts", "epoch", "at", "when"}
# Counted from 1970 in seconds or anything finer, every moment since 1980 is above this, and no duration is.
_EARLIEST_UNIX_TIME = 3.15e8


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
    # Users that are numbered come in their numbers' order.
    order = (
        log.user.levels.cast(pl.Int64, strict=False)
        .to_frame("number")
        .select(pl.arg_sort_by("number", maintain_order=True))
        .to_series()
        .to_numpy()
    )
    shape, ties = (len(log.user.levels), len(catalogue.items)), random_stream(seed, "ties").random(len(log.time))
    histories = gather(shape, np.argsort(order)[log.user.codes], log.item.codes, log.time, log.rating, ties)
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
    return Shop(
        columns, log.user.levels.gather(order), catalogue, histories, [*findings, *log.findings, *catalogue.findings]
    )


def _liked_from(ratings: Floats) -> float:
    """The middle of the scale. Counts of plays have a long tail and no dislikes, so it is never above the median."""
    middle = float(ratings.min() + ratings.max()) / 2
    return middle if len(np.unique(ratings)) == 2 and ratings.min() <= 0 else min(middle, float(np.median(ratings)))


def _columns(table: Table, options: Mapping[str, Any]) -> tuple[LogColumns, list[Finding]]:
    if "user" not in options or "item" not in options:
        raise InputError(
            "recommend needs --user, who bought or rated, and --item, what. "
            f"The columns are {words.listed(table.names, 25)}."
        )
    roles = [role for role in ("user", "item", "rating", "time") if role in options]
    named = {role: table.resolve(options[role], f"--{role}") for role in roles}
    if len(set(named.values())) < len(named):
        raise InputError(f"{words.listed([f'--{role}' for role in roles])} name one column twice. Give each its own.")
    rating = _measured(table, named["rating"], "rating") if "rating" in named else None
    time, findings = (_measured(table, named["time"], "time"), []) if "time" in named else _find_time(table, named)
    return LogColumns(_labels(table, named["user"]), _labels(table, named["item"]), rating, time), findings


def _labels(table: Table, name: str) -> Column:
    """Names match whatever their case, and identifiers only as typed."""
    is_code = is_named_as_code(name) or table.typed(name).kind == "id"
    kind = table.overrules.kinds.get(name, "id" if is_code else "category")
    return Column(name, "id" if kind == "id" else "category", missing=table.overrules.missing)


def _measured(table: Table, name: str, role: str) -> Column:
    """Only the order of times matters, so any number will do for one."""
    field = table.typed(name)
    field = field if field.is_numeric else table.typed_as(Column(name, "number"))
    if field.values.count() <= (len(table) / 2 if role == "time" else 0):
        ordering = words.flag("order", f"{name}=bad,fair,good")
        remedy = "Name a column of dates or numbers" if role == "time" else f"Rank any words, as in {ordering}"
        raise InputError(f"--{role} {name} is not a {role} in most rows. {remedy}, or drop --{role}.")
    return field.column


def _find_time(table: Table, named: Mapping[str, str]) -> tuple[Column | None, list[Finding]]:
    def is_time(name: str) -> bool:
        if table.typed(name).kind == "date":
            return True
        numbers = table.cells.get_column(name).cast(pl.Float64, strict=False)
        is_named = not _TIME_WORDS.isdisjoint(name_words(name))
        is_moment = (numbers > _EARLIEST_UNIX_TIME) | numbers.is_between(*LIKELY_SERIALS)
        return is_named and is_moment.sum() > len(table) / 2

    found = [name for name in table.names if name not in named.values() and is_time(name)]
    # A date of birth or of release belongs to the user or the item, and tells nothing of when an event happened.
    found = [name for name in found if all(_varies_within(table, name, named[role]) for role in ("user", "item"))]
    if len(found) > 1:
        raise InputError(f"{words.listed(found, joiner='or')} could be when each event happened. Name one with --time.")
    if not found:
        return None, []
    message = f"Took {found[0]} as when each event happened; --time names another column."
    return _measured(table, found[0], "time"), [Finding("time-column", message, (found[0],), routine=True)]


def _varies_within(table: Table, name: str, owner: str) -> bool:
    pairs = pl.DataFrame({"owner": table.cells.get_column(owner), "value": table.cells.get_column(name)}).drop_nulls()
    return any(part.n_unique() > part["owner"].n_unique() for part in (pairs.head(1_000), pairs))
