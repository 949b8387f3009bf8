"""The value that a map shows, and how the rows of one place make one value."""

import re
from dataclasses import dataclass

import polars as pl

from payoff.errors import InputError
from payoff.tables.column import Column
from payoff.tables.table import Table

WAYS = {"sum": "total", "mean": "average", "median": "median", "min": "lowest", "max": "highest"}
_NEVER_ADDED = re.compile(
    r"\b(avg|average|mean|median|per|rate|ratio|share|pct|percent\w*|price|score|unit|margin)\b|%"
)
_ADDED = re.compile(
    r"\b(total|sum|count|n|num|number|amount|sales|revenue|turnover|profit|cost|spend|unit|quantity|qty|volume|order"
    r"|customer|visit|case|death|vote|pop|population)s?\b"
)


@dataclass(frozen=True)
class Shown:
    """With no column, every row is worth 1, so that a sum counts them."""

    column: str | None
    values: pl.Series
    # One of WAYS, or "mode" for a category.
    way: str

    @property
    def is_number(self) -> bool:
        return self.way != "mode"

    def title(self, *, is_combined: bool) -> str:
        if self.column is None:
            return "Rows"
        return f"{WAYS.get(self.way, 'most common').capitalize()} {self.column}" if is_combined else self.column

    def combined(self) -> pl.Expr:
        """Of a group's `value`. A place with only blanks stays blank."""
        value = pl.col("value").drop_nulls()
        one = getattr(value, self.way)() if self.is_number else value.mode().min()
        return pl.when(value.len() > 0).then(one).alias("value")


def choose_values(table: Table, column: str | None, way: str | None) -> Shown:
    if column is None:
        if way is not None:
            raise InputError("--combine needs a number to combine. Name it with --column.")
        return Shown(None, pl.repeat(1.0, len(table), eager=True), "sum")
    name = table.resolve(column, "--column")
    field = table.typed(name)
    if field.kind == "id" and name not in table.overrules.kinds:
        # With a row a region, whole numbers are often all different.
        numbers = table.typed_as(Column(name, "number"))
        field = numbers if numbers.values.count() == field.values.count() else field
    if not field.values.count():
        raise InputError(f"{name} is blank in every row. Name another with --column.")
    if field.kind == "date":
        raise InputError(f"{name} holds dates. Name a number or a category with --column.")
    if field.column.order:
        return Shown(name, field.values.replace_strict(dict(enumerate(field.column.order, 1)), default=None), "mode")
    if field.kind != "number":
        if way is not None:
            raise InputError(f"--combine needs a number, and {name} is not one. Drop it, or name another --column.")
        return Shown(name, field.values, "mode")
    return Shown(name, field.values, way or _usual_way(name))


def _usual_way(name: str) -> str:
    """An average is never absurd, so only a name that says it is an amount gets a sum."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", name).lower()
    return "sum" if _ADDED.search(spaced) and not _NEVER_ADDED.search(spaced) else "mean"
