"""The quick way to read a few dates that are spelt as a program would."""

import re
from datetime import date

import polars as pl

from payoff.tables.column import FEW_CELLS

_PLAIN = re.compile(r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}")


def plain_day(cell: str) -> float | None:
    """Days since 1970, for a real date spelt as 2024-12-31."""
    try:
        return float((date.fromisoformat(cell) - date(1970, 1, 1)).days) if _PLAIN.fullmatch(cell) else None
    except ValueError:
        return None


def few_plain_days(cells: pl.Series) -> pl.Series | None:
    if len(cells) > FEW_CELLS:
        return None
    days = pl.Series([plain_day(cell or "") for cell in cells.to_list()], dtype=pl.Float64)
    return days if days.null_count() == cells.null_count() else None
