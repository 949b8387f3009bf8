"""Put periods such as Q42010, "week 3" or "before" in the order that they happened."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from payoff import words
from payoff.errors import InputError
from payoff.tables.categories import category_key
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

MOST_PERIODS = 2000
_YEAR, _PART = r"(?:fy)?(?P<year>\d{4}|\d\d)", r"(?P<unit>q|h|w|m|p|wk|week|quarter)[\W_]*(?P<part>\d\d?)"
_SPELLINGS = (
    rf"(?P<unit>q|h)(?P<part>[1-4])[\W_]*{_YEAR}",
    rf"(?P<part>[1-4])(?P<unit>q|h)[\W_]*{_YEAR}",
    rf"{_YEAR}[\W_]*{_PART}",
    rf"{_PART}[\W_]+{_YEAR}",
    r"(?P<unit>[^\W\d]+)[\W_]*?(?P<part>\d+)(?P<year>)",
)
_SEQUENCES = (
    ("before", "during", "after"),
    ("pre", "post"),
    tuple(name.lower() for name in calendar.month_abbr[1:]),
    tuple(name.lower() for name in calendar.month_name[1:]),
)


def in_order(labels: Sequence[str]) -> tuple[str, ...] | None:
    """None where the labels do not show their order."""
    keys = {label: category_key(label) for label in labels}
    for sequence in _SEQUENCES:
        if set(keys.values()) <= set(sequence):
            return tuple(sorted(labels, key=lambda label: sequence.index(keys[label])))
    for spelling in _SPELLINGS:
        found = {label: match for label, key in keys.items() if (match := re.fullmatch(spelling, key))}
        if len(found) == len(keys) and len({match["unit"] for match in found.values()}) == 1:
            places = {label: (_year(match["year"]), int(match["part"])) for label, match in found.items()}
            return tuple(sorted(labels, key=places.__getitem__))
    return None


def _year(typed: str) -> int:
    return datetime.strptime(typed, "%y").year if len(typed) == 2 else int(typed or 0)


def with_ordered_periods(table: Table, time: str) -> Table:
    """The table with this column read as ranks if it is text, so that `Quarter >= 'Q32011'` means what it says."""
    if table.typed(time).is_numeric:
        return table
    labels = table.typed_as(Column(time, "category")).levels.to_list()
    order = in_order(labels) if len(labels) <= MOST_PERIODS else None
    if order is None:
        raise InputError(
            f"cannot tell in what order the values of {time} came ({words.listed(labels, 4)}). "
            f"List them, earliest first, as in {words.flag('order', time + '=A,B,C')}."
        )
    return replace(table, overrules=replace(table.overrules, orders={**table.overrules.orders, time: order}))


def period_name(time: Field, value: float) -> str:
    if time.column.order:
        return time.column.order[int(value) - 1]
    if time.kind == "date":
        return str(datetime(1970, 1, 1) + timedelta(value)).removesuffix(" 00:00:00")
    return f"{value:.12g}"
