"""Find the table in a grid of text: its header, its rows, and what surrounds them."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.categories import BLANK_IN_NUMBERS
from payoff.tables.numbers import spell_numbers
from payoff.tables.table import Table, unique_names

MOST_LINES_AROUND = 30
_ROWS_TO_JUDGE_BY = 200
_FIGURE = re.compile(r"[-+(\u2212$€£¥'\s]*[.,]?\d[\d.,:/%)$€£'\sTZ+-]*([eE][-+]?\d+)?|\d{1,2}[- ]\w{3}[- ]\d+")
_TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|summe|gesamt|totaal|totale)\b.{0,12}", re.IGNORECASE)
_UNIT = re.compile(r"[-%$€£¥]|[(\[].*[)\]]|\D{1,12}")

Row = list[str]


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

    def rows(self, start: int, stop: int) -> list[Row]:
        return [[(cell or "").strip() for cell in row] for row in self.cells[start:stop].rows()]


def table_from_grid(name: str, grid: Grid) -> Table:
    grid = grid.keep(~_empty_rows(grid.cells))
    if grid.cells.is_empty():
        raise InputError(f"{name} is empty. Give a file with a header and at least one row.")
    top = grid.rows(0, _ROWS_TO_JUDGE_BY)
    start = _title_rows(top)
    notes = []
    skipped = {"above the table": [*grid.skipped, *grid.lines[:start].tolist()]}

    headers = [""] * grid.cells.width
    if _is_header(top[start], top[start + 1 :]):
        headers = [cell or "" for cell in grid.cells.row(start)]
        start += 1
        if len(top) > start + 1 and _is_units_row(top[start], top[start + 1 :]):
            skipped["of units"] = [int(grid.lines[start])]
            start += 1
    else:
        message = f"{name} has no header, so its columns are numbered from 1."
        notes.append(Finding("no-header", message, routine=True))

    grid = grid.slice(start, len(grid.lines))
    end = _end_of_rows(grid)
    skipped["of totals or notes below the table"] = grid.lines[end:].tolist()
    grid = grid.slice(0, end)
    repeats = _repeated_headers(grid.cells, headers)
    skipped["where the header is repeated"] = grid.lines[repeats].tolist()
    grid = grid.keep(~repeats)
    for what, lines in skipped.items():
        if lines:
            message = f"Skipped {words.count(len(lines), 'line')} {what} in {name}: line {words.listed(lines)}."
            notes.append(Finding("skipped-lines", message, routine=True))

    kept = [
        (header, cells)
        for header, cells in zip(headers, grid.cells, strict=True)
        if header.strip() or cells.str.strip_chars().str.len_bytes().sum()
    ]
    headers = [header for header, _ in kept]
    frame = pl.DataFrame([cells.alias(unique) for unique, (_, cells) in zip(unique_names(headers), kept, strict=True)])
    return Table(name, frame, tuple(headers), grid.lines, grid.ragged, tuple(notes))


def _empty_rows(cells: pl.DataFrame) -> Mask:
    empty = np.ones(cells.height, bool)
    for column in cells:
        rows = np.flatnonzero(empty)
        if not len(rows):
            break
        undecided = column if len(rows) == len(column) else column.gather(rows)
        empty[rows] = (undecided.str.strip_chars().str.len_bytes() == 0).fill_null(True).to_numpy()
    return empty


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_figure(cell: str) -> bool:
    return len(cell) < 60 and bool(_FIGURE.fullmatch(cell))


def _is_word(cell: str) -> bool:
    return cell.lower() not in BLANK_IN_NUMBERS and any(map(str.isalpha, cell[:60])) and not _is_figure(cell)


def _figure_columns(rows: list[Row]) -> list[int]:
    return [
        place
        for place, cells in enumerate(zip(*rows[:40], strict=True))
        if sum(map(_is_figure, cells)) > 4 * sum(map(_is_word, cells))
    ]


def _title_rows(top: list[Row]) -> int:
    """How many sparse rows (titles, export details, group names) stand above a fuller header."""
    widest = max(map(_filled, top))
    for place, row in enumerate(top[: min(MOST_LINES_AROUND, len(top) - 1)]):
        if _filled(row) > widest / 2 and not _is_group_names(row, top[place + 1], top[place + 2 :]):
            return place if place and _is_header(row, top[place + 1 :]) else 0
    return 0


def _is_group_names(row: Row, below: Row, rest: list[Row]) -> bool:
    figures = _figure_columns(rest)
    return _filled(row) < _filled(below) and bool(figures) and all(_is_word(below[at]) for at in figures)


def _is_header(row: Row, below: list[Row]) -> bool:
    figures = [place for place in _figure_columns(below) if row[place]]
    if any(_is_word(row[place]) for place in figures) or _counts_upward([row[place] for place in figures]):
        return True
    if not below:
        return not any(map(_is_figure, row))
    recurring = [any(other[place] == cell for other in below) for place, cell in enumerate(row) if _is_word(cell)]
    if figures:
        # Names such as 2019 or 2024-01 may stand over numbers, but then the other names are not values.
        repeating = [
            place
            for place, cell in enumerate(row)
            if _is_word(cell) and len({other[place] for other in below}) <= len(below) / 10
        ]
        return len(repeating) > 1 and not any(recurring)
    return sum(recurring) <= len(recurring) / 2


def _counts_upward(cells: Row) -> bool:
    """Years as column names, or the 0, 1, 2 that pandas gives."""
    if len(cells) < 2 or not all(cell.isascii() and cell.isdigit() for cell in cells):
        return False
    first = int(cells[0])
    consecutive = [int(cell) for cell in cells] == list(range(first, first + len(cells)))
    return consecutive and (1900 <= first <= 2100 or (first <= 1 and len(cells) > 3))


def _is_units_row(row: Row, below: list[Row]) -> bool:
    figures = _figure_columns(below)
    units = [place for place, cell in enumerate(row) if cell]
    return all(place in figures and _UNIT.fullmatch(row[place]) for place in units)


def _end_of_rows(grid: Grid) -> int:
    """Where the totals and footnotes begin."""
    end = len(grid.lines)
    for row in reversed(grid.rows(max(end - MOST_LINES_AROUND, 1), end)):
        lone = next((cell for cell in row if cell), "")
        is_note = _filled(row) == 1 and not _is_figure(lone) and (grid.ragged[end - 1] or " " in lone)
        if not ((is_note and len(row) > 2) or _is_totals(row, grid.cells[: end - 1])):
            break
        end -= 1
    return end


def _is_totals(row: Row, above: pl.DataFrame) -> bool:
    labels = [cell for cell in row if _is_word(cell)]
    figures = [place for place, cell in enumerate(row) if _is_figure(cell)]
    if len(labels) > 1 or not figures or (labels and not _TOTAL.fullmatch(labels[0])):
        return False
    if labels and _filled(row) < len(row):
        return True
    if not labels and (row[0] or above.height < 5):
        return False
    # A customer may be called Total, and a row may lack its name: then the sums must bear it out.
    for place in figures[:5]:
        spelt = spell_numbers(above.to_series(place).extend_constant(row[place], 1))
        values = spelt.by_mark[spelt.evident_mark() or "."]
        if values[-1] and (values != 0).sum() > 2 and np.isclose(float(values[:-1].sum()), values[-1], rtol=1e-4):
            return True
    return False


def _repeated_headers(cells: pl.DataFrame, headers: list[str]) -> Mask:
    repeats = np.full(cells.height, sum(map(bool, headers)) > 1)
    for column, header in zip(cells, headers, strict=True):
        if header and repeats.any():
            repeats &= column.eq_missing(header).to_numpy()
    return repeats
