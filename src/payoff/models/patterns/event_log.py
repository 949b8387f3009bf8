"""Reading users, items, times and ratings from a table, alike for learning and for scoring."""

from dataclasses import dataclass

import msgspec
import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.findings import Finding
from payoff.tables.column import Column, Field
from payoff.tables.labels import read_labels
from payoff.tables.moments import read_moments
from payoff.tables.table import Table


class LogColumns(msgspec.Struct, frozen=True):
    user: Column
    item: Column
    rating: Column | None = None
    time: Column | None = None


@dataclass(frozen=True)
class Log:
    """The usable rows."""

    user: Field
    item: Field
    time: Floats
    rating: Floats | None
    findings: list[Finding]


def read_log(table: Table, columns: LogColumns) -> Log:
    needed = [read_labels(table, columns.user), read_labels(table, columns.item)]
    needed += [table.typed_as(columns.rating)] if columns.rating else []
    usable = table.sound_rows() & ~np.any([field.blanks() for field in needed], axis=0)
    rows, findings = np.flatnonzero(usable), []
    if len(left := np.flatnonzero(~usable)):
        names = tuple(field.name for field in needed)
        message = (
            f"Left out {words.count(len(left), 'row')} with no usable {words.listed(names, joiner='or')}: "
            f"{table.locate(left)}."
        )
        findings.append(Finding("rows-left-out", message, names))
    time = np.zeros(len(rows))
    if columns.time:
        moments = read_moments(table, columns.time, columns.item.name)
        time, findings = moments.values[rows], [*findings, *moments.findings]
    if columns.time and (undated := int(np.isnan(time).sum())):
        message = f"{words.count(undated, 'event')} with no {columns.time.name} counted as the oldest."
        findings.append(Finding("undated-events", message, (columns.time.name,)))
    user, item, *rating = (field.take(rows) for field in needed) if len(left) else needed
    return Log(user, item, np.nan_to_num(time, nan=-np.inf), rating[0].numbers() if rating else None, findings)
