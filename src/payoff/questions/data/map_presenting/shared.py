"""What a map of regions and a map of points both say."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.methods.mapping.projection import Flat
from payoff.methods.mapping.values import WAYS, Shown
from payoff.results.page import Bar, Bars, Sheet
from payoff.tables.formats.shapes import Shapes
from payoff.tables.table import Table

_RANKED = 6


def written(value: float | str | None) -> str:
    return "no value" if value is None else value if isinstance(value, str) else words.number(value, 4)


def provenance(table: Table, shapes: Shapes | None) -> dict[str, Any]:
    drawn = [{"name": shapes.name, "rows": shapes.fields.height, "sha256": shapes.sha256}] if shapes else []
    return {"inputs": [table.source, *drawn]}


def rankings(places: pl.DataFrame, noun: str) -> list[Bars]:
    """The ends of a number, or the count of each category. `places` has a name and a value."""
    known = places.drop_nulls("value")
    if not known["value"].dtype.is_numeric():
        counts = known["value"].value_counts().sort("count", "value", descending=[True, False]).head(2 * _RANKED)
        bars = [Bar(value, count, f"{count:,}") for value, count in counts.rows()]
        return [Bars(f"{noun.capitalize()}s with each value", "", bars, wide=True)]
    ranked = known.sort("value", descending=True, maintain_order=True).select("name", "value")
    ends = ranked if ranked.height <= 2 * _RANKED else pl.concat([ranked.head(_RANKED), ranked.tail(_RANKED)])
    title = "From highest to lowest" if ends.height == ranked.height else f"The {_RANKED} highest and {_RANKED} lowest"
    bars = [
        Bar(name, value, written(value), highlight=place < _RANKED) for place, (name, value) in enumerate(ends.rows())
    ]
    return [Bars(title, "", bars, wide=True)]


def as_sheet(bars: Bars, header: list[str]) -> Sheet:
    return Sheet("", "", header, [[words.shortened(bar.label), bar.text] for bar in bars.bars])


def combining(shown: Shown, where: str) -> Iterator[Finding]:
    if shown.column is not None:
        other = "mean" if shown.way == "sum" else "sum"
        way = WAYS.get(shown.way, "most common value")
        choice = f"For the {WAYS[other]}, pass --combine {other}." if shown.is_number else "A tie goes to the first."
        message = f"Where several rows share {where}, it shows their {way} of {shown.column}. {choice}"
        yield Finding("combined", message, (shown.column,), routine=True)


def framing(flat: Flat) -> str:
    return " Only the part of the shapes around the data is drawn." if flat.is_close_up else ""
