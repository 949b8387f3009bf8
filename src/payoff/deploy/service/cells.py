"""A JSON value as a cell that reads the same whatever other rows came with it.

A file's spelling is settled by its whole column. Here each value is settled alone, as in a file of one row.
"""

import math
import re
import sys
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

import polars as pl

from payoff.tables import dates
from payoff.tables.categories import category_keys, is_blank_mark
from payoff.tables.column import Column
from payoff.tables.few_dates import plain_day
from payoff.tables.formats.values import as_text
from payoff.tables.numbers import spell_numbers

LONGEST_TEXT = 10_000
_MOST_SPELLINGS = 20
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]+)?")


class BadCell(Exception):
    def __init__(self, value: Any, needed: str) -> None:
        self.value, self.needed = value, needed


def cells_of(column: Column, values: list[Any]) -> pl.Series:
    for value in values:
        if isinstance(value, dict | list) or (isinstance(value, str) and len(value) > LONGEST_TEXT):
            raise BadCell(value, f"one value, of at most {LONGEST_TEXT:,} characters")
    if column.kind == "number" and not column.order:
        return pl.Series(column.name, _numbers(column, values), pl.Float64)
    texts = [as_text(value) for value in values]
    if column.kind == "date":
        spelt = _dates(column, {text: value for text, value in zip(texts, values, strict=True) if text})
        texts = [spelt.get(text or "", text) for text in texts]
    return pl.Series(column.name, texts, pl.String)


def _numbers(column: Column, values: list[Any]) -> list[float | None]:
    read: dict[Any, float | None] = {None: None}
    by_spelling = defaultdict(list)
    for value in values:
        if isinstance(value, bool) or (isinstance(value, int) and abs(value) > sys.float_info.max):
            raise BadCell(value, "a number or null")
        if not isinstance(value, str):
            read[value] = value and float(value)
        elif column.decimal != "," and not column.missing and _PLAIN_NUMBER.fullmatch(value):
            read[value] = float(value)
        else:
            # Among mixed units only the commonest would be read, so each is read apart.
            by_spelling[re.sub(r"[0-9.,' ]", "", value)].append(value)
    for count, texts in enumerate(by_spelling.values()):
        if count == _MOST_SPELLINGS:
            raise BadCell(texts[0], f"numbers in at most {_MOST_SPELLINGS} spellings")
        cells = pl.Series(texts)
        by_mark, usual = spell_numbers(cells).by_mark, column.decimal or "."
        numbers = by_mark[usual].fill_null(by_mark["," if usual == "." else "."])
        for text, number, is_blank in zip(texts, numbers, _blank(column, cells), strict=True):
            if not is_blank and (number is None or not math.isfinite(number)):
                raise BadCell(text, "a number or null")
            read[text] = None if is_blank else number
    return [read[value] for value in values]


def _dates(column: Column, given: dict[str, Any]) -> dict[str, str | None]:
    """Those that are not yet spelt as 2024-12-31, respelt so."""
    texts = [text for text in given if plain_day(text) is None]
    if not texts:
        return {}
    cells, respelt = pl.Series(texts), dict[str, str | None].fromkeys(texts)
    spelt, serials = dates.spell_dates(cells), dates.serial_days(cells.cast(pl.Float64, strict=False))
    readings = zip(texts, _blank(column, cells), spelt.by_order[True], spelt.by_order[False], serials, strict=True)
    for text, is_blank, by_day, by_month, serial in readings:
        if is_blank:
            continue
        day_first = True if column.day_first is None and "." in text[:3] else column.day_first
        in_order = (by_day, by_month, serial) if day_first else (by_month, by_day, serial)
        found = [days for days in in_order if days is not None]
        if not found or (day_first is None and len(set(found)) > 1):
            raise BadCell(given[text], "a date such as 2024-12-31, or null")
        moment = datetime(1970, 1, 1) + timedelta(days=found[0])
        respelt[text] = moment.isoformat(" ").removesuffix(" 00:00:00")
    return respelt


def _blank(column: Column, cells: pl.Series) -> pl.Series:
    named = category_keys(pl.Series(column.missing, dtype=pl.String))
    return is_blank_mark(cells) | category_keys(cells).is_in(named.implode())
