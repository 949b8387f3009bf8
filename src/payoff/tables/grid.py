"""Find the table in a grid of text: its header, its rows, and what surrounds them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables import layout
from payoff.tables.summing import SHOWN_PLACES, Count, Phrase, Places, counted
from payoff.tables.table import Table, unique_names

# Gives a column's cells on these lines as their source typed them.
Retype = Callable[[int, Ints], pl.Series]


@dataclass(frozen=True)
class Grid:
    """Every row of a file or sheet as text, header included. An empty cell is null."""

    cells: pl.DataFrame
    lines: Ints
    # Rows that had more or fewer fields than the grid has columns.
    ragged: Mask
    # Lines above the grid that were not laid out in its columns.
    skipped: tuple[int, ...] = ()

    def keep(self, rows: Mask) -> "Grid":
        if rows.all():
            return self
        return replace(self, cells=self.cells.filter(rows), lines=self.lines[rows], ragged=self.ragged[rows])

    def slice(self, start: int, stop: int) -> "Grid":
        part = slice(start, stop)
        return replace(self, cells=self.cells[part], lines=self.lines[part], ragged=self.ragged[part])


@dataclass(frozen=True)
class Heading:
    """What the top of a grid says of all the rows below it."""

    headers: list[str]
    # The last line that is not one of the rows.
    last_line: int
    skipped: dict[str, list[int]]
    notes: tuple[Finding, ...]
    # For a file read in pieces, which columns the table has. Otherwise, those with a name or a value.
    kept: tuple[int, ...] | None = None


def table_from_grid(name: str, grid: Grid, has_header: bool | None = None, retype: Retype | None = None) -> Table:
    grid = without_empty_rows(grid)
    return table_below(name, find_heading(name, grid, has_header), grid, retype)


def without_empty_rows(grid: Grid) -> Grid:
    return grid.keep(~_empty_rows(grid.cells))


def find_heading(name: str, grid: Grid, has_header: bool | None) -> Heading:
    if grid.cells.is_empty():
        raise InputError(f"{name} is empty. Give a file with a header and at least one row.")
    top = layout.text_rows(grid.cells[: layout.ROWS_TO_JUDGE_BY])
    start = 0 if has_header is False else layout.title_rows(top, grid.lines)
    notes = []
    skipped = {"above the table": [*grid.skipped, *grid.lines[:start].tolist()]}

    headers = [""] * grid.cells.width
    if layout.is_header(top[start], top[start + 1 :]) if has_header is None else has_header:
        headers = [cell or "" for cell in grid.cells.row(start)]
        start += 1
        if len(top) > start + 1 and layout.is_units_row(top[start], top[start + 1 :]):
            skipped["of units or dashes"] = [int(grid.lines[start])]
            start += 1
    elif has_header is None:
        message = f"{name} has no header, so its columns are numbered from 1. If it has one, pass --header."
        notes.append(Finding("no-header", message, routine=True))
    return Heading(headers, int(grid.lines[start - 1]) if start else 0, skipped, tuple(notes))


def rows_below(heading: Heading, grid: Grid) -> Grid:
    return grid.slice(int(np.searchsorted(grid.lines, heading.last_line, side="right")), len(grid.lines))


def table_below(
    name: str, heading: Heading, grid: Grid, retype: Retype | None = None, end_line: float | None = None
) -> Table:
    """A piece of a file cannot tell where totals and notes begin, so it is given their `end_line`."""
    headers, skipped, notes = heading.headers, dict(heading.skipped), list(heading.notes)
    grid = rows_below(heading, grid)
    if (end := layout.second_table(grid.cells, grid.lines, headers)) < len(grid.lines):
        if end_line is not None:
            raise InputError(f"another table starts on line {grid.lines[end]} of {name}. Give each its own file.")
        message = (
            f"Another table starts on line {grid.lines[end]} of {name}, so the last "
            f"{words.count(len(grid.lines) - end, 'line')} went unread. If they belong here, remove their header."
        )
        notes.append(Finding("second-table", message))
        grid = grid.slice(0, end)
    end = layout.end_of_rows(grid.cells, grid.ragged) if end_line is None else int((grid.lines < end_line).sum())
    skipped["of totals or notes below the table"] = grid.lines[end:].tolist()
    grid = grid.slice(0, end)
    repeats, subtotals = layout.repeated_headers(grid.cells, headers), layout.subtotals(grid.cells)
    skipped["of subtotals"] = grid.lines[subtotals].tolist()
    skipped["where the header is repeated"] = grid.lines[repeats].tolist()
    grid = grid.keep(~repeats & ~subtotals)
    for what, lines in skipped.items():
        if lines:
            where = Places(len(lines), "line", tuple(lines[:SHOWN_PLACES]))
            said: list[Phrase] = ["Skipped ", Count(len(lines), "line"), f" {what} in {name}: ", where, "."]
            notes.append(counted("skipped-lines", said, routine=True))

    places = filled_columns(headers, grid.cells)
    if heading.kept is not None:
        for place in set(places) - set(heading.kept):
            line = grid.lines[grid.cells.to_series(place).is_not_null().to_numpy()][0]
            raise InputError(f"line {line} of {name} has a value in column {place + 1}, which has no name. Name it.")
        places = heading.kept
    kept = [(headers[place], retype(place, grid.lines) if retype else grid.cells.to_series(place)) for place in places]
    headers = [header for header, _ in kept]
    frame = pl.DataFrame([cells.alias(unique) for unique, (_, cells) in zip(unique_names(headers), kept, strict=True)])
    return Table(name, frame, tuple(headers), grid.lines, grid.ragged, tuple(notes))


def filled_columns(headers: list[str], cells: pl.DataFrame) -> tuple[int, ...]:
    return tuple(
        place
        for place, (header, column) in enumerate(zip(headers, cells, strict=True))
        if header.strip() or column.str.strip_chars().str.len_bytes().sum()
    )


def _empty_rows(cells: pl.DataFrame) -> Mask:
    empty = np.ones(cells.height, bool)
    if cells.width:
        # Comparing is far quicker than trimming, and a first cell that starts with a visible letter settles its row.
        empty = ~cells.to_series(0).is_between(pl.lit("!"), pl.lit("~")).fill_null(False).to_numpy()
    for column in cells:
        rows = np.flatnonzero(empty)
        if not len(rows):
            break
        undecided = column if len(rows) == len(column) else column.gather(rows)
        empty[rows] = (undecided.str.strip_chars().str.len_bytes() == 0).fill_null(True).to_numpy()
    return empty
