"""Find the row that the user asks about."""

from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.column import Column
from payoff.tables.table import Table


@dataclass(frozen=True)
class Picked:
    row: Table
    # As in "row 12 (C-0012)".
    name: str
    findings: tuple[Finding, ...] = ()


def pick_row(table: Table, wanted: str, identifier: str | None, *, by_identifier: bool) -> Picked:
    """A whole number counts rows from 1, unless `by_identifier` or the table has no such row."""
    names = table.typed_as(Column(identifier, "id")).values if identifier and table.find(identifier) else None
    matches: Ints = np.empty(0, int)
    if names is not None:
        keys = names.str.strip_chars().fill_null("")
        exact = keys == wanted
        matches = np.flatnonzero((exact if exact.any() else keys.str.to_lowercase() == wanted.lower()).to_numpy())
    findings = []
    if not by_identifier and wanted.isdecimal() and len(wanted) < 12 and 1 <= int(wanted) <= len(table):
        place = int(wanted) - 1
        if len(matches) and place not in matches:
            message = (
                f"This is row number {wanted}. For the row whose {identifier} is {wanted}, "
                f"add {words.flag('id', identifier)}."
            )
            findings.append(Finding("ambiguous-row", message, (str(identifier),)))
    elif len(matches) == 1:
        place = int(matches[0])
    elif len(matches):
        numbers = words.listed((matches + 1).tolist())
        raise InputError(f'{identifier} is "{wanted}" in rows {numbers}. Give --row one of those numbers, and no --id.')
    else:
        other = "a value of the column that --id names" if names is None else f"a value of {identifier}"
        choices = other if by_identifier else f"a number from 1 to {len(table):,}, or {other}"
        raise InputError(f'{table.name} has no row "{wanted}". Give --row {choices}.')
    called = "" if names is None or names[place] is None else f" ({words.shortened(names[place])})"
    return Picked(table.take(np.array([place])), f"row {place + 1}{called}", tuple(findings))
