"""A rule as SQL over the cells as they were typed, whether a database holds them as text or as numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from payoff.methods.segmenting.conditions import Condition, iso_day
from payoff.methods.segmenting.scales import Scale
from payoff.tables.table import Table

# Where the year, the month and the day start in a date of fixed width.
_DATE_LAYOUTS = ((6, 3, 0), (6, 0, 3), (0, 5, 8), (0, 4, 6))
_MOST_SYMBOLS = 8


def rule_sql(conditions: Sequence[Condition], columns: "dict[Scale, SqlColumn]") -> str:
    return " AND ".join(columns[condition.scale].test(condition) for condition in conditions) or "1 = 1"


@dataclass(frozen=True)
class SqlColumn:
    table: Table
    scale: Scale

    @cached_property
    def name(self) -> str:
        name = self.scale.field.name
        header = dict(zip(self.table.names, self.table.headers, strict=False)).get(name, name)
        return '"' + (header if header.strip() == name else name).replace('"', '""') + '"'

    @property
    def lists_values(self) -> bool:
        """Whether a number or date is spelt so that SQL cannot compare it."""
        return self.scale.field.is_numeric and self._value is None

    def test(self, condition: Condition) -> str:
        if self.scale.field.is_numeric and self._value is not None:
            return self._in_range(condition, self._value)
        return self._in_set(condition)

    @cached_property
    def _spellings(self) -> pl.DataFrame:
        """Each distinct cell, with what it was read as."""
        cells = self.table.cells.get_column(self.scale.field.name)
        if cells.dtype in (pl.String, pl.Categorical, pl.Enum):
            # A database may hold an empty cell as '' or as NULL.
            cells = cells.cast(pl.String).fill_null("")
        frame = pl.DataFrame({"cell": cells, "value": self.scale.field.values, "bin": self.scale.bins})
        return frame.drop_nulls("cell").unique("cell").sort("cell")

    @cached_property
    def _value(self) -> str | None:
        """An expression that gives the value of every cell, and NULL for a blank."""
        filled = self._spellings.drop_nulls("value")
        blanks = self._spellings.filter(pl.col("value").is_null())["cell"]
        if filled["cell"].dtype != pl.String and not self.scale.field.column.order:
            value: str | None = self.name
        else:
            readings = self._date_readings if self.scale.field.kind == "date" else self._number_readings
            value = next(
                (
                    sql
                    for sql, read in readings(filled["cell"].cast(pl.String))
                    if not read.has_nulls()
                    and (np.searchsorted(self.scale.cuts, read.to_numpy(), "right") == filled["bin"].to_numpy()).all()
                ),
                None,
            )
        blanks = blanks.drop_nans() if blanks.dtype.is_float() else blanks
        if value is None or blanks.is_empty():
            return value
        cell = f"CAST({self.name} AS TEXT)" if blanks.dtype == pl.String else self.name
        return f"CASE WHEN {cell} NOT IN ({_literals(blanks)}) THEN {value} END"

    def _number_readings(self, cells: pl.Series) -> Iterator[tuple[str, pl.Series]]:
        yield f"CAST({self.name} AS DOUBLE PRECISION)", cells.str.strip_chars(" ").cast(pl.Float64, strict=False)
        mark, sql = self.scale.field.column.decimal or ".", self.name
        symbols = sorted(set(cells.str.replace_all("[0-9-]", "").unique().str.join().item()) - {mark})
        if len(symbols) > _MOST_SYMBOLS:
            return
        for old, new in [*((symbol, {"(": "-"}.get(symbol, "")) for symbol in symbols), (mark, ".")]:
            if old != new:
                sql = f"REPLACE({sql}, {_literal(old)}, {_literal(new)})"
                cells = cells.str.replace_all(old, new, literal=True)
        read = cells.cast(pl.Float64, strict=False)
        yield f"CAST({sql} AS DOUBLE PRECISION)", read
        yield f"CAST({sql} AS DOUBLE PRECISION) / 100", pl.Series(read.to_numpy() / 100, nan_to_null=True)

    def _date_readings(self, cells: pl.Series) -> Iterator[tuple[str, pl.Series]]:
        def days(text: pl.Series) -> pl.Series:
            is_iso = text.str.contains(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$")
            return text.set(~is_iso, None).str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64)

        yield self.name, days(cells.str.slice(0, 10))
        for starts in _DATE_LAYOUTS:
            parts = list(zip(starts, (4, 2, 2), strict=True))
            year, month, day = (cells.str.slice(*part) for part in parts)
            sql = " || '-' || ".join(f"SUBSTR({self.name}, {start + 1}, {width})" for start, width in parts)
            yield f"({sql})", days(year + "-" + month + "-" + day)

    def _in_range(self, condition: Condition, value: str) -> str:
        blank = f"{value if value.startswith('CASE') else self.name} IS NULL"
        if not condition.allowed[:-1].any():
            return blank
        tests = [
            f"{value} {sign} {_literal(iso_day(bound) if self.scale.field.kind == 'date' else bound)}"
            for sign, bound in zip((">=", "<"), condition.bounds, strict=True)
            if bound is not None
        ]
        filled = " AND ".join(tests) or f"{value} IS NOT NULL"
        return f"({filled} OR {blank})" if condition.takes_blanks else filled

    def _in_set(self, condition: Condition) -> str:
        """One side of each split is a NOT IN, so that a value never seen still meets exactly one rule."""
        takes_others = bool(condition.allowed[-2])
        listed = self._spellings["cell"].filter(condition.allowed[self._spellings["bin"].to_numpy()] != takes_others)
        if listed.is_empty():
            filled = f"{self.name} IS NOT NULL" if takes_others else "1 = 0"
        else:
            filled = f"{self.name} {'NOT IN' if takes_others else 'IN'} ({_literals(listed)})"
        return f"({filled} OR {self.name} IS NULL)" if condition.takes_blanks else filled


def _literals(cells: pl.Series) -> str:
    return ", ".join(map(_literal, cells))


def _literal(value: object) -> str:
    if isinstance(value, int | float):
        return repr(value).removesuffix(".0").upper().replace("INF", "9e999")
    return "'" + str(value).replace("'", "''") + "'"
