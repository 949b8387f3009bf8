"""A page's <table> elements as tables: spans spread out, and header rows joined."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import polars as pl
from selectolax.lexbor import LexborNode

from payoff.findings import Finding
from payoff.tables import layout
from payoff.tables.grid import Grid, Heading, table_below, without_empty_rows
from payoff.tables.limits import check_shape
from payoff.tables.pages.document import Document, text_of
from payoff.tables.table import Table, unique_names

_CELLS = ("td", "th")
_MOST_COLSPAN = 1000


@dataclass(frozen=True)
class PageTable:
    title: str
    # Empty names, where the table has no header.
    headers: list[str]
    rows: list[list[str]]
    # For each row, the last heading above it that ran across the table.
    sections: list[str]
    has_footer: bool

    def is_like(self, other: "PageTable") -> bool:
        return sorted(self.headers) == sorted(other.headers)

    def read(self) -> Table:
        """Without totals and repeated headers, as for any file."""
        places = list(map(str, range(len(self.headers))))
        cells = pl.DataFrame(dict(zip(places, zip(*self.rows, strict=True), strict=True)))
        cells = cells.select(pl.all().str.replace_all(r"\s+", " ").str.strip_chars().replace("", None))
        grid = without_empty_rows(Grid(cells, np.arange(cells.height) + 1, np.zeros(cells.height, bool)))
        sections = pl.Series(self.sections).gather(grid.lines - 1)
        # A gap in the numbers would be taken for the start of another table.
        grid = replace(grid, lines=np.arange(len(grid.lines)) + 1)
        notes = [Finding("skipped-lines", "Skipped the table's footer.", routine=True)] * self.has_footer
        table = table_below("the table", Heading(self.headers, 0, {}, tuple(notes)), grid)
        if any(self.sections) and table.lines is not None:
            name = unique_names([*table.names, "section"])[-1]
            stored = table.stored.with_columns(sections.gather(table.lines - 1).replace("", None).alias(name))
            table = replace(table, stored=stored, headers=(*table.headers, name))
        return table


def page_table(document: Document, table: LexborNode, only: Collection[int], header: bool | None) -> PageTable | None:
    """None for a table with no rows. `only` may hold the `mem_id` of each row to keep."""
    has_spans = table.css_first("[colspan], [rowspan]") is not None
    lines: list[tuple[LexborNode, list[str]]] = []
    above, has_footer = 0, False
    parts = [part for part in table.iter() if part.tag in ("thead", "tbody", "tfoot")]
    for part in sorted(parts, key=lambda part: (part.tag != "thead", part.tag == "tfoot")):
        if part.tag == "tfoot" and len(lines) > above:
            has_footer = bool(text_of(part))
            continue
        rows = [row for row in part.iter() if row.tag == "tr"]
        texts = _spread(document, rows) if has_spans else [_plain(document, row) for row in rows]
        lines += [(row, cells) for row, cells in zip(rows, texts, strict=True) if any(map(str.strip, cells))]
        above = len(lines) if part.tag == "thead" and len(parts) > 1 else above
    width = max((len(cells) for _, cells in lines), default=0)
    check_shape("the table", len(lines), width)
    document.spend(len(lines) * width)
    for _, cells in lines:
        cells += [""] * (width - len(cells))

    def runs_across(row: LexborNode, cells: list[str]) -> bool:
        is_one_text = has_spans and width > 1 and cells[0] == cells[-1]
        return is_one_text and [_span(cell, "colspan") > 1 for cell in _cells(row)] == [True]

    top = [line for line in lines[: above + layout.ROWS_TO_JUDGE_BY] if not runs_across(*line)]
    heads = [] if header is False else _header_rows(top, {row.mem_id for row, _ in lines[:above]}, header)
    headers = [_joined([cells[place] for _, cells in heads]) for place in range(width)]
    start = next((place + 1 for place, line in enumerate(lines) if heads and line is heads[-1]), 0)
    body, sections, section = [], [], ""
    for row, cells in lines[start:]:
        if runs_across(row, cells):
            section = " ".join(cells[0].split())
        elif not only or row.mem_id in only:
            body.append(cells)
            sections.append(section)
    return PageTable(_title(table), headers, body, sections, has_footer) if body else None


def _header_rows(
    top: list[tuple[LexborNode, list[str]]], in_thead: set[int], header: bool | None
) -> list[tuple[LexborNode, list[str]]]:
    if marked := [line for line in top if line[0].mem_id in in_thead]:
        return marked
    named = (all(cell.tag == "th" or not text_of(cell) for cell in _cells(row)) for row, _ in top)
    count = next((place for place, is_named in enumerate(named) if not is_named), 1)
    # A row of one name and blanks is data, unless a span above ties it to the header.
    if count > 1 and top[0][0].css_first("[colspan], [rowspan]") is None:
        count = next((place for place in range(1, count) if top[place][0].css_first("td")), count)
    if count or not top:
        return top[:count]
    first, *below = ([" ".join(cell.split()) for cell in cells] for _, cells in top)
    names_its_rows = [cell.tag for cell in _cells(top[0][0])] == ["th", "td"]
    return top[:1] if header or (below and not names_its_rows and layout.is_header(first, below)) else []


def _joined(names: list[str]) -> str:
    return " ".join(" ".join(name for name, _ in groupby(names)).split())


def _cells(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in _CELLS]


def _plain(document: Document, row: LexborNode) -> list[str]:
    texts = [cell.text() or _pictured(cell) for cell in row.iter() if cell.tag in _CELLS]
    document.spend(sum(map(len, texts)))
    return texts


def _pictured(cell: LexborNode) -> str:
    """A tick or a flag says what it means in its alt text."""
    image = cell.css_first("img[alt]")
    return (image and image.attributes["alt"]) or ""


def _spread(document: Document, rows: list[LexborNode]) -> list[list[str]]:
    """A cell's text stands in every place that it covers. No span reaches beyond its group of rows."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for line, row in enumerate(rows):
        place = 0
        for cell in _cells(row):
            while place in grid[line]:
                place += 1
            text, across = cell.text() or _pictured(cell), min(_span(cell, "colspan") or 1, _MOST_COLSPAN)
            covered = grid[line : line + (_span(cell, "rowspan") or len(rows))]
            document.spend((len(text) + 8) * across * len(covered) + place * (len(covered) - 1))
            for cells in covered:
                cells.update(dict.fromkeys(range(place, place + across), text))
            place += across
    return [[cells.get(place, "") for place in range(max(cells, default=-1) + 1)] for cells in grid]


def _span(cell: LexborNode, attribute: str) -> int:
    given = cell.attributes.get(attribute)
    digits = given and re.match(r"\s*\+?([0-9]{1,9})", given)
    return int(digits[1]) if digits else 1


def _title(table: LexborNode) -> str:
    """Its caption, or the heading just before it."""
    if caption := next((part for part in table.iter() if part.tag == "caption"), None):
        return text_of(caption)
    node = table.prev or (table.parent and table.parent.prev)
    while node and node.tag != "table":
        if heading := node.is_element_node and node.css_first("h1, h2, h3, h4, h5, h6, table"):
            return "" if heading.tag == "table" else text_of(heading)
        node = node.prev
    return ""
