"""Identifiers as they survive a trip through a spreadsheet."""

import polars as pl

from payoff.errors import InputError
from payoff.tables.column import Column
from payoff.tables.table import Table


def read_identifiers(table: Table, name: str, option: str = "--id") -> pl.Series:
    """As typed, but trimmed; null where blank or damaged."""
    field = table.typed_as(Column(table.resolve(name, option), "id"))
    rounded = field.values.str.contains(r"^\d[.,]\d+[eE]\+\d+$").fill_null(False)
    if rounded.any():
        raise InputError(
            f"{field.name} in {table.name} has identifiers that were rounded, such as "
            f"{field.values.filter(rounded)[0]}. Export the column again as text."
        )
    return field.values if table.damaged is None else field.values.set(pl.Series(table.damaged), None)


def identifier_keys(identifiers: pl.Series) -> pl.Series:
    """One key for `ab7` and `AB7`, and for `007`, `7` and `7.0`. Any change here would move people between arms."""
    return identifiers.str.to_lowercase().str.replace(r"^0*([0-9]+?)(?:\.0+)?$", "${1}")
