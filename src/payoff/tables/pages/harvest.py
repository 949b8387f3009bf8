"""The rows of page after page, as one table."""

from dataclasses import dataclass, field

import polars as pl
from selectolax.lexbor import LexborNode

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.pages.cards import Card, cards_frame, read_card
from payoff.tables.pages.document import Document
from payoff.tables.pages.grids import PageTable, page_table
from payoff.tables.table import Table, unique_names


class NoRows(InputError):
    """The page lacks what was asked for."""


@dataclass
class Harvest:
    """The first page settles what is gathered, and later pages give their like."""

    selector: str | None = None
    number: int | None = None
    header: bool | None = None
    # The first page's tables, each with whether it was read.
    offered: list[tuple[PageTable, bool]] = field(default_factory=list)
    _parts: list[tuple[str, Table]] = field(default_factory=list)
    _cards: list[Card] = field(default_factory=list)
    _seen: set[int] = field(default_factory=set)
    _has_twins: bool = False

    def add(self, document: Document) -> int:
        """How many rows the page gave: none, if it only repeats an earlier page."""
        found = document.select(self.selector or "table")
        if not found:
            raise self._nothing(document)
        tables, only = ([], set()) if self._cards else _tables_among(found)
        if not tables and not self._parts:
            every = (read_card(document, node) for node in found)
            cards = [card for card in every if any(part.value for part in card)]
            if not cards:
                raise self._nothing(document)
            if not self._is_new(tuple(cards)):
                return 0
            self._cards += cards
            return len(cards)
        grids = [grid for table in tables if (grid := page_table(document, table, only, self.header))]
        if not grids:
            raise self._nothing(document)
        chosen = self._choose(grids)
        if not self._is_new(tuple(tuple(row) for grid in chosen for row in grid.rows)):
            return 0
        parts = [(grid.title, grid.read()) for grid in chosen]
        self._parts += parts
        self._has_twins |= len({grid.title for grid in chosen}) > 1
        return sum(len(part) for _, part in parts)

    def table(self, name: str) -> Table:
        frames = [part.stored for _, part in self._parts]
        if self._has_twins:
            column = unique_names([*{name for frame in frames for name in frame.columns}, "table"])[-1]
            frames = [
                part.stored.with_columns(pl.lit(title or None, pl.String).alias(column)) for title, part in self._parts
            ]
        frame = pl.concat(frames, how="diagonal") if frames else cards_frame(self._cards)
        notes = list(dict.fromkeys(note for _, part in self._parts for note in part.findings))
        if self.number is None and (others := sum(not is_read for _, is_read in self.offered)):
            message = f"Read the largest table, and left {words.count(others, 'other')}. --table picks one by number."
            notes.append(Finding("other-tables", message))
        return Table(name, frame, tuple(frame.columns), findings=tuple(notes))

    def _is_new(self, rows: tuple[object, ...]) -> bool:
        is_new = (mark := hash(rows)) not in self._seen
        self._seen.add(mark)
        return is_new

    def _choose(self, grids: list[PageTable]) -> list[PageTable]:
        numbered = grids[self.number - 1 : self.number] if self.number else []
        if self.offered:
            model = next(grid for grid, is_read in self.offered if is_read)
        elif self.number and not numbered:
            raise InputError(f"the page has {words.count(len(grids), 'table')} with rows. Give a lower --table.")
        else:
            model = max(numbered or grids, key=lambda grid: len(grid.rows) * len(grid.headers))
        alike = [grid for grid in grids if grid.is_like(model)]
        if not alike:
            raise NoRows("no table there has the first page's columns. Scrape that page on its own.")
        # With no header, the same width is too little to show that two tables are one.
        if self.number or not any(model.headers):
            alike = [grid for grid in numbered if grid.is_like(model)] or [max(alike, key=lambda grid: len(grid.rows))]
        self.offered = self.offered or [(grid, any(grid is other for other in alike)) for grid in grids]
        return alike

    def _nothing(self, document: Document) -> NoRows:
        scripts = " If scripts draw the rows, add --browser." * document.has_scripts
        if self.selector:
            return NoRows(f'nothing with content matches "{self.selector}". Check the selector.{scripts}')
        return NoRows(f'there is no table with rows. Name repeated elements, as in --select "div.product".{scripts}')


def _tables_among(found: list[LexborNode]) -> tuple[list[LexborNode], set[int]]:
    """The tables that a selection is, lies within or wraps, and which of their rows were picked."""
    tags = {node.tag for node in found}
    if tags == {"table"}:
        return found, set()
    if tags <= {"tr", "tbody"}:
        rows = [row for node in found for row in ([node] if node.tag == "tr" else node.iter())]
        tables = [row.parent.parent for row in rows if row.parent and row.parent.parent]
        return list({table.mem_id: table for table in tables}.values()), {row.mem_id for row in rows}
    return (found[0].css("table") if len(found) == 1 else []), set()
