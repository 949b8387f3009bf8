"""An AMOUNT in SQL. A blank, or a division by zero, gives NULL."""

from collections.abc import Sequence

import polars as pl

from payoff.deploy.sql.cells import Cells, keys_of
from payoff.deploy.sql.steps import case, number
from payoff.errors import InputError
from payoff.tables.column import Column
from payoff.tables.dates import spell_dates
from payoff.tables.expressions import COMPARISONS, Name, Node, Number, Operation, Text, parse
from payoff.tables.frames import table_from_columns

_LOGIC = ("and", "or", "not")


class Amounts:
    def __init__(self, cells: Cells, columns: Sequence[Column]) -> None:
        self.cells, self.steps = cells, cells.steps
        self.columns = {column.name: column for column in columns}
        # An amount may spell a name loosely, and a table knows how to match it.
        names = list(self.columns) or ["row"]
        self.names = table_from_columns("the model", names, [pl.Series([""])] * len(names))

    def value(self, amount: str) -> str:
        return self._number(parse(amount, "the amount"))

    def _column(self, node: Node) -> Column | None:
        return self.columns[self.names.resolve(node.column)] if isinstance(node, Name) else None

    def _number(self, node: Node) -> str:
        if isinstance(node, Number):
            return self.steps.real(number(node.value))
        if column := self._column(node):
            return self.cells.value(column if _is_numeric(column) else Column(column.name, "number"))
        if not isinstance(node, Operation):
            raise InputError("an amount in this model uses text as a number. Learn the model again.")
        if node.operator in (*COMPARISONS, *_LOGIC):
            truth = self._truth(node)
            return self.steps.real(case([(truth, 1), (f"NOT {truth}", 0)]))
        left, right = map(self._number, node.operands)
        return self.steps.real(f"{left} {node.operator} {f'NULLIF({right}, 0)' if node.operator == '/' else right}")

    def _truth(self, node: Node) -> str:
        if not isinstance(node, Operation) or node.operator not in (*COMPARISONS, *_LOGIC):
            raise InputError("an amount in this model lacks a comparison. Learn the model again.")
        if node.operator == "not":
            return self.steps.let(f"NOT {self._truth(node.operands[0])}")
        if node.operator in _LOGIC:
            return self.steps.let(f" {node.operator.upper()} ".join(map(self._truth, node.operands)))
        left, right = node.operands
        if self._is_text(left) and self._is_text(right) and node.operator not in ("=", "!="):
            raise InputError(
                f"an amount in this model compares text with {node.operator}, and each database orders text its own "
                "way. Learn again with = in its place, or rank the column with --order."
            )
        return self.steps.let(f"{self._comparable(left, right)} {node.operator} {self._comparable(right, left)}")

    def _comparable(self, node: Node, other: Node) -> str:
        column, against = self._column(node), self._column(other)
        if not isinstance(node, Text):
            if column and self._is_text(node) and self._is_text(other):
                return self.cells.key(column, keys_of([other.value]) if isinstance(other, Text) else ["0", " "])
            return self._number(node)
        (key,) = keys_of([node.value])
        if against and against.kind == "date":
            spelt = spell_dates(pl.Series([node.value]))
            return number(spelt.by_order[bool(spelt.evident_order())][0])
        if against and against.order:
            return number(keys_of(against.order).index(key) + 1)
        return self.value(node.value) if against and _is_numeric(against) else self.steps.dialect.literal(key)

    def _is_text(self, node: Node) -> bool:
        column = self._column(node)
        return isinstance(node, Text) or (column is not None and not _is_numeric(column))


def _is_numeric(column: Column) -> bool:
    return column.kind in ("number", "date")
