"""The labels of customers, items and nodes: how they are read, numbered and matched between tables."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np
import polars as pl

from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.tables.categories import category_keys, is_blank_mark
from payoff.tables.column import Column, Field, looked_up
from payoff.tables.table import Table


def read_labels(table: Table, column: Column | str) -> Field:
    """A bare name is read as identifiers, which keep their zeros and their letter case."""
    field = _tidied(table.typed_as(Column(column, "id") if isinstance(column, str) else column))
    _refuse_rounded(field.levels, field.name, table)
    return field


def read_identifiers(table: Table, name: str, option: str = "--id") -> pl.Series:
    """Just as typed, but trimmed; null where blank or damaged."""
    field = table.typed_as(Column(table.resolve(name, option), "id"))
    _refuse_rounded(field.values, field.name, table)
    return field.values if table.damaged is None else field.values.set(pl.Series(table.damaged), None)


def identifier_keys(identifiers: pl.Series) -> pl.Series:
    """One key for `ab7` and `AB7`, and for `007`, `7` and `7.0`. Any change here would move people between arms."""
    return identifiers.str.to_lowercase().str.replace(r"^0*([0-9]+?)(?:\.0+)?$", "${1}")


def numbered(labels: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct labels, with 9 before 10, and each one's place among them: -1 for a blank."""
    names = labels.drop_nulls().unique().sort()
    if names.str.contains("[0-9]").all():
        names = names.gather(np.argsort(names.str.len_bytes().to_numpy(), kind="stable"))
    return names, labels.cast(pl.Enum(names)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()


def places_among(labels: pl.Series, known: pl.Series, column: Column | None = None) -> Ints:
    """Each label's first place in `known`, or -1. Identifiers match as typed, and a category whatever its case."""
    if column and column.kind == "category":
        labels, known = category_keys(labels), category_keys(known)
    places = (known.is_first_distinct() & known.is_not_null()).arg_true().cast(pl.Int64)
    return looked_up(labels, known.gather(places), places).fill_null(-1).to_numpy()


def naming_most(table: Table, names: Sequence[str], known: pl.Series, like: Column) -> tuple[list[str], int]:
    """Of these columns, those that hold the most of the known labels, and how many that is."""
    fields = (_tidied(table.typed_as(msgspec.structs.replace(like, name=name))) for name in names)
    counts = [int((places_among(known, field.levels, like) >= 0).sum()) for field in fields]
    return [name for name, count in zip(names, counts, strict=True) if count == max(counts)], max(counts)


def _tidied(field: Field) -> Field:
    """Among whole numbers, NA or #REF! is a blank and not one busy customer, and the 12.0 that pandas writes is 12."""
    others = field.levels.filter(~field.levels.str.contains(r"^-?[0-9]+(\.0)?$"))
    if len(others) == len(field.levels) or (len(others) and not is_blank_mark(others).all()):
        return field
    if others.is_empty() and not field.levels.str.ends_with(".0").any():
        return field
    values = field.values.set(field.values.is_in(others.implode()).fill_null(False), None)
    return replace(field, values=values.str.strip_suffix(".0"))


def _refuse_rounded(labels: pl.Series, name: str, table: Table) -> None:
    for label in labels.filter(labels.str.contains(r"^\d[.,]\d+[eE]\+\d+$")).head(1):
        raise InputError(
            f"{name} in {table.name} has identifiers that were rounded, such as {label}. "
            "Export the column again as text."
        )
