"""Work out an AMOUNT or a CONDITION for every row of a table."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
import polars as pl

from payoff.arrays import Floats, Mask
from payoff.errors import InputError, suggest
from payoff.tables.categories import category_key, category_keys
from payoff.tables.column import Column, Field
from payoff.tables.dates import spell_dates
from payoff.tables.expressions import COMPARISONS, Name, Node, Number, Operation, Text, bracketed, columns_in, parse
from payoff.tables.table import Table

_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
}
_LOGIC = ("and", "or", "not")


def checked_amount(amount: str | float, table: Table, option: str) -> str:
    """The amount as text that a model can store, once it is known to work on this table."""
    source = str(amount).strip()
    if source in table.names and not source.replace(".", "").isdigit():
        source = bracketed(source)
    node = parse(source, option)
    for name in columns_in(node):
        table.resolve(name, option)
    values = _Evaluator(table, option, ()).numbers(node)
    if not values.is_finite().any():
        raise InputError(f'{option} "{source}" gives no number for any row. Name a column of numbers.')
    return source


def amount_values(source: str, table: Table, option: str, columns: Sequence[Column] = ()) -> Floats:
    """NaN where a row has no finite amount. `columns` fixes how the named columns are read."""
    node = parse(source, option)
    values = node.value if isinstance(node, Number) else _Evaluator(table, option, columns).numbers(node).to_numpy()
    return np.broadcast_to(np.where(np.isfinite(values), values, np.nan), len(table))


def condition_holds(source: str, table: Table, option: str, columns: Sequence[Column] = ()) -> Mask:
    """A comparison with a blank does not hold, as in SQL."""
    holds = _Evaluator(table, option, columns).truths(parse(source, option))
    return np.broadcast_to(holds.fill_null(False).to_numpy(), len(table))


def columns_of(source: str, table: Table) -> list[str]:
    return list(dict.fromkeys(table.resolve(name) for name in columns_in(parse(source, "the amount"))))


class _Evaluator:
    def __init__(self, table: Table, option: str, columns: Sequence[Column]) -> None:
        self.table, self.option = table, option
        self.known = {table.find(column.name): column for column in columns}

    def field(self, node: Name) -> Field:
        name = self.table.resolve(node.column, self.option)
        return self.table.typed_as(self.known[name]) if name in self.known else self.table.typed(name)

    def numbers(self, node: Node) -> pl.Series:
        if isinstance(node, Number):
            return pl.Series([node.value], dtype=pl.Float64)
        if isinstance(node, Name):
            field = self.field(node)
            return (field if field.is_numeric else self.table.typed_as(Column(field.name, "number"))).values
        if isinstance(node, Text):
            raise InputError(f"{self.option} uses '{node.value}' as a number. Put a column's name in [brackets].")
        if node.operator in (*COMPARISONS, *_LOGIC):
            return self.truths(node).cast(pl.Float64)
        values = _OPERATORS[node.operator](*map(self.numbers, node.operands))
        return values.fill_nan(None) if np.isnan(values.sum()) else values

    def truths(self, node: Node) -> pl.Series:
        if isinstance(node, Operation) and node.operator in _LOGIC:
            return _OPERATORS[node.operator](*map(self.truths, node.operands))
        if not isinstance(node, Operation) or node.operator not in COMPARISONS:
            raise InputError(f"{self.option} needs a comparison, such as \"tenure < 6 and plan = 'basic'\".")
        left, right = node.operands
        return _OPERATORS[node.operator](self._comparable(left, right), self._comparable(right, left))

    def _comparable(self, node: Node, other: Node) -> pl.Series:
        """One side of a comparison, in the terms that the other side calls for."""
        if isinstance(node, Text):
            against = self.field(other) if isinstance(other, Name) else None
            if against and against.kind == "date":
                return self._date(node.value)
            if against and against.column.order:
                return self._rank(node.value, against)
            if against and against.is_numeric:
                # Only a number may be quoted: a column named inside text would be read without being recorded.
                quoted = parse(node.value, self.option)
                return self.numbers(node if columns_in(quoted) or {*node.value} & {*"'\""} else quoted)
            if not isinstance(other, Name | Text):
                return self.numbers(node)
            return pl.Series([category_key(node.value)])
        elif self._is_text(node) and self._is_text(other):
            field = self.field(cast(Name, node))
            return category_keys(field.levels).extend_constant(None, 1).gather(field.codes)
        return self.numbers(node)

    def _is_text(self, node: Node) -> bool:
        return isinstance(node, Text) or (isinstance(node, Name) and not self.field(node).is_numeric)

    def _rank(self, typed: str, field: Field) -> pl.Series:
        levels = [category_key(level) for level in field.column.order]
        if category_key(typed) not in levels:
            hint = suggest(typed, field.column.order, "values")
            raise InputError(f"{self.option} compares {field.name} with '{typed}', which is not in its --order. {hint}")
        return pl.Series([levels.index(category_key(typed)) + 1.0])

    def _date(self, typed: str) -> pl.Series:
        spelt = spell_dates(pl.Series([typed]))
        days = spelt.by_order[bool(spelt.evident_order())]
        if days.has_nulls() or spelt.depends_on_order().any():
            raise InputError(f"{self.option} compares a date with '{typed}'. Write it as '2024-12-31'.")
        return days
