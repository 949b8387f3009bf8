"""A column from Python values of any types, as a workbook, JSON or a database gives them."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from types import NoneType
from typing import Any

import polars as pl

from payoff.tables.numbers import THOUSANDS_LIKE, spell_numbers

_EXACT_IN_A_FLOAT = 2**53


def column_of(values: Sequence[Any], decimal: str | None = None) -> pl.Series:
    """Typed where the values agree. Otherwise text, spelt so that typing gives each number back exactly."""
    types = set(map(type, values)) - {NoneType}
    if types <= {str}:
        return pl.Series(values, dtype=pl.String).replace("", None)
    if types in ({bool}, {date}):
        return pl.Series(values)
    if types <= {date, datetime}:
        return pl.Series([value and _moment(value) for value in values], dtype=pl.Datetime("us"))
    if types <= {int, float, Decimal, timedelta} and (numbers := _numbers(values, types)) is not None:
        return numbers
    texts = pl.Series([value for value in values if isinstance(value, str)], dtype=pl.String)
    mark = decimal or (spell_numbers(texts.unique()).evident_mark() if len(texts) else None)
    return pl.Series([_among_text(value, mark or ".") for value in values], dtype=pl.String)


def as_text(value: Any) -> str | None:
    if isinstance(value, str) or value is None:
        return value or None
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, timedelta):
        return as_text(value / timedelta(days=1))
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.hex() if isinstance(value, bytes) else str(value)


def _numbers(values: Sequence[Any], types: set[type]) -> pl.Series | None:
    """None where a whole number is too long to keep its digits."""
    if types & {int, Decimal}:
        wholes = (
            int(value) for value in values if type(value) is int or (type(value) is Decimal and value.is_finite())
        )
        if any(abs(value) > _EXACT_IN_A_FLOAT for value in wholes):
            return None
    if not types <= {int, float}:
        values = [value / timedelta(days=1) if isinstance(value, timedelta) else value for value in values]
        values = [None if value is None else float(value) for value in values]
    numbers = pl.Series(values, dtype=pl.Float64, strict=False).fill_nan(None)
    is_whole = ((numbers == numbers.floor()) & (numbers.abs() < 2**63)).all()
    return numbers.cast(pl.Int64) if is_whole else numbers


def _moment(value: date) -> datetime:
    if not isinstance(value, datetime):
        return datetime.combine(value, time())
    return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value


def _among_text(value: Any, mark: str) -> str | None:
    text = as_text(value)
    if text is None or not isinstance(value, float | Decimal):
        return text
    # A fourth decimal place shows that 1.234 is not a thousand.
    return (text + "0" if re.match(THOUSANDS_LIKE, text) else text).replace(".", mark)
