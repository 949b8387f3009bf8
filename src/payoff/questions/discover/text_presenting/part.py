"""What one of the things asked about a text adds to the result."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.topics.exploring import Exploration
from payoff.results.page import Block, Sheet, Tile

_QUOTED, _RUN_UP = 240, 30


@dataclass(frozen=True)
class Part:
    title: str
    sentence: str
    summary: Sequence[Sheet]
    blocks: Sequence[Block]
    tiles: Sequence[Tile]
    figures: Mapping[str, Estimate]
    tables: Mapping[str, Sequence[Mapping[str, Any]]]
    columns: Mapping[str, pl.Series] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    intro: str = ""


def quoted(found: Exploration, row: int, near: Sequence[str] = ()) -> dict[str, Any]:
    """A row's number from 1, its name, and its text from the start, or from just before the first word of `near`."""
    text, name = " ".join(found.corpus.texts[int(row)].split()), None
    first = re.search(rf"\b(?:{'|'.join(map(re.escape, near))})", text, re.IGNORECASE)
    if first and first.start() > 2 * _RUN_UP:
        text = "…" + text[first.start() - _RUN_UP :].split(" ", 1)[-1]
    if found.identifier:
        name = found.corpus.table.cells.get_column(found.identifier)[int(row)]
    return {"row": int(row) + 1, "id": None if name is None else str(name), "text": words.shortened(text, _QUOTED)}


def name_of(quote: Mapping[str, Any]) -> str:
    return words.shortened(quote["id"] or f"row {quote['row']}")
