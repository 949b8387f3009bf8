"""Columns worked out from others (--derive), and rows kept by a condition (--where)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.amounts import amount_values, checked_amount, columns_of, condition_holds
from payoff.tables.column import Derivation
from payoff.tables.expressions import columns_in, parse
from payoff.tables.table import Table


def derive(table: Table, settings: Sequence[str]) -> Table:
    for setting in settings:
        name, _, amount = (part.strip() for part in setting.partition("="))
        if not name or not amount:
            raise InputError(f'--derive takes NAME=AMOUNT, such as "per_month=total / months", not "{setting}".')
        if table.find(name):
            raise InputError(f"--derive would overwrite {table.find(name)}. Give the new column another name.")
        amount = checked_amount(amount, table, "--derive")
        columns = tuple(table.typed(column).column for column in columns_of(amount, table))
        table = _with_column(table, Derivation(name, amount, columns))
    return table


def derive_again(table: Table, derivations: Sequence[Derivation]) -> Table:
    """Add the derived columns that this table lacks, and has the makings of."""
    for derivation in derivations:
        if not table.find(derivation.name) and all(table.find(column.name) for column in derivation.columns):
            table = _with_column(table, derivation)
    return table


def made_from(table: Table, names: Sequence[str]) -> tuple[Derivation, ...]:
    """The derivations that these columns need, in the order that they were made."""
    needed, chain = set(names), []
    for derivation in reversed(table.derivations):
        if derivation.name in needed:
            needed |= {column.name for column in derivation.columns}
            chain.append(derivation)
    return tuple(reversed(chain))


def _with_column(table: Table, derivation: Derivation) -> Table:
    if table.origin:
        whole = _with_column(table.origin[0], derivation)
        return replace(whole.take(table.origin[1]), findings=table.findings)
    values = amount_values(derivation.amount, table, "--derive", derivation.columns)
    return replace(
        table,
        stored=table.stored.hstack([pl.Series(derivation.name, np.array(values), nan_to_null=True)]),
        headers=(*table.headers, derivation.name),
        overrules=replace(table.overrules, kinds={**table.overrules.kinds, derivation.name: "number"}),
        derivations=(*table.derivations, derivation),
    )


def keep_where(table: Table, condition: str) -> Table:
    rows = np.flatnonzero(condition_holds(condition, table, "--where"))
    if not len(rows):
        raise InputError(f'no row of {table.name} meets --where "{condition}". Check its values and spelling.')
    message = f"Kept the {words.count(len(rows), 'row')} of {len(table):,} in {table.name} where {condition}."
    return replace(table.take(rows), findings=(*table.findings, Finding("where", message, routine=True)))


def keep_where_again(table: Table, condition: str) -> Table:
    """For the table to decide on, which the condition may not be about: it may name the outcome, or a past period."""
    can_be_asked = all(map(table.find, columns_in(parse(condition, "--where"))))
    if can_be_asked and condition_holds(condition, table, "--where").any():
        return keep_where(table, condition)
    message = f"--where fits no row of {table.name}, so it was applied to the history alone."
    return replace(table, findings=(*table.findings, Finding("where", message)))
