"""Weka's ARFF: declared attributes, then dense or sparse rows."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from payoff.errors import InputError
from payoff.tables.frames import table_from_columns
from payoff.tables.limits import check_shape
from payoff.tables.table import Overrules, Table

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|[,\t]) *((?:\d+ +)?(?:{_QUOTED})|[^,\t]*) *")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    is_nominal: bool
    # What a sparse row means by leaving it out.
    default: str | None


def read_arff(name: str, data: bytes) -> Table:
    numbered = enumerate(map(str.strip, re.split(r"\r\n?|\n", data.decode())), 1)
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    attributes = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith("@relation"):
            attributes.append(_attribute(name, number, line))
    body = list(lines)
    check_shape(name, len(body), len(attributes))
    rows = [_row(name, number, line, attributes) for number, line in body]
    columns = [pl.Series([row[place] for row in rows], dtype=pl.String) for place in range(len(attributes))]
    table = table_from_columns(name, [attribute.name for attribute in attributes], columns)
    nominal = frozenset(column for column, each in zip(table.names, attributes, strict=True) if each.is_nominal)
    return replace(
        table,
        lines=np.array([number for number, _ in body]),
        source={"separator": ","},
        overrules=Overrules(decimal=".", categories=nominal),
    )


def _attribute(name: str, number: int, line: str) -> _Attribute:
    found = _ATTRIBUTE.fullmatch(line)
    if not found or found[2].lower().startswith("relational"):
        raise InputError(f"line {number} of {name} is not a plain @attribute. Mend it, or save the table as CSV.")
    is_nominal = found[2].startswith("{")
    first_level = _CELL.findall(found[2].strip("{} \t"))[0]
    return _Attribute(_value(found[1]) or "", is_nominal, _value(first_level) if is_nominal else "0")


def _row(name: str, number: int, line: str, attributes: list[_Attribute]) -> list[str | None]:
    if line.startswith("{") and line.endswith("}"):
        row = [attribute.default for attribute in attributes]
        for cell in filter(None, _CELL.findall(line[1:-1].strip())):
            place, _, value = cell.partition(" ")
            if not place.isdecimal() or int(place) >= len(row):
                raise InputError(f'line {number} of {name} has "{cell}", which names no attribute. Mend that line.')
            row[int(place)] = _value(value)
        return row
    row = list(map(_value, _CELL.findall(re.sub(r"\s*\t\s*,|,\s*\t\s*", ",", line) if "\t" in line else line)))
    if len(row) != len(attributes):
        raise InputError(
            f"line {number} of {name} has {len(row)} values for {len(attributes)} attributes. Mend that line."
        )
    return row


def _value(cell: str) -> str | None:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1]) or None
    return None if cell in ("?", "") else cell
