"""One sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError, suggest
from payoff.findings import Finding
from payoff.options import Reading
from payoff.tables import limits
from payoff.tables.formats.values import as_text, column_of
from payoff.tables.grid import Grid, Retype, table_from_grid
from payoff.tables.sources import UNPACKING_ERRORS
from payoff.tables.table import Table

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d+)"[^>/]*>')

FindTable = Callable[[str, Grid, bool | None, Retype], Table]


def read_workbook(
    name: str, data: bytes, options: Reading, *, sheet_may_lack: bool, find_table: FindTable = table_from_grid
) -> Table:
    try:
        has_merges = _check_size(name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        wanted = None if sheet_may_lack and len(sheets) == 1 else options.get("sheet")
        names = shown if wanted is None else [_named(name, [sheet.name for sheet in sheets], str(wanted))]
        loaded = (book.get_sheet_by_name(each, load_merged_cells=has_merges) for each in names)
        filled = [sheet for sheet in loaded if sheet.height]
    except PasswordError:
        raise InputError(f"{name} is locked with a password. Save a copy without one.") from None
    except (CalamineError, *UNPACKING_ERRORS) as error:
        raise InputError(f"{name} is not a whole workbook ({error}). Save it again, as .xlsx or CSV.") from error
    if not filled:
        raise InputError(f"{name} is empty in {words.listed(names)}. Fill a sheet, or name another with --sheet.")
    sheet = _likeliest(filled)
    table = _read_sheet(name, sheet, has_merges, options, find_table)
    message = f'Read the sheet "{sheet.name}" of {name}.'
    if others := [f'"{other.name}"' for other in filled if other is not sheet]:
        message += f" It also has {words.listed(others)}; --sheet picks one."
    note = Finding("sheet", message, routine=not others)
    return replace(table, findings=(note, *table.findings), source={"sheet": sheet.name})


def _check_size(name: str, data: bytes) -> bool:
    """Refuse before the library lays out every cell of a sheet. Returns whether merged cells can be looked up."""
    if not data.startswith(b"PK"):
        return True
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_bytes(name, sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                limits.check_sheet(name, *_span(archive.read(member)))
        return "content.xml" not in archive.namelist()


def _span(xml: bytes) -> tuple[int, int]:
    """The rows and columns up to the last filled cell. The sheet's own word on this counts formatting too."""
    rows, letters = 0, set()
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        rows = int(cell[2])
    numbers = (sum((letter - 64) * 26**place for place, letter in enumerate(each[::-1])) for each in letters)
    return rows, max(numbers, default=0)


def _named(name: str, sheets: list[str], wanted: str) -> str:
    for sheet in sheets:
        if sheet.strip().casefold() == wanted.strip().casefold():
            return sheet
    if wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    raise InputError(f'{name} has no sheet "{wanted}". {suggest(wanted, sheets, "sheets")}')


def _likeliest(sheets: list[CalamineSheet]) -> CalamineSheet:
    """The first sheet, unless it is a cover, notes or a summary beside a far larger one."""
    largest = max(sheet.height * sheet.width for sheet in sheets)
    return next(sheet for sheet in sheets if sheet.height * sheet.width > largest / 10)


def _read_sheet(name: str, sheet: CalamineSheet, has_merges: bool, options: Reading, find_table: FindTable) -> Table:
    limits.check_sheet(name, sheet.height, sheet.width)
    top, left = sheet.start or (0, 0)
    columns: list[list[Any]] = [
        [None if value == "" else value for value in column] for column in zip(*sheet.to_python(), strict=True)
    ]
    if has_merges:
        _fill_merged(columns, sheet.merged_cell_ranges or [], top, left)
    text = [pl.Series(str(place), list(map(as_text, column)), pl.String) for place, column in enumerate(columns)]

    def typed(place: int, lines: Ints) -> pl.Series:
        return column_of([columns[place][row] for row in (lines - top - 1).tolist()], options.get("decimal"))

    grid = Grid(pl.DataFrame(text), np.arange(sheet.height) + top + 1, np.zeros(sheet.height, bool))
    return find_table(name, grid, options.get("header"), typed)


def _fill_merged(columns: list[list[Any]], merged: Sequence[Any], top: int, left: int) -> None:
    """A label merged down several rows belongs to each of them."""
    for (first, place), (last, last_place) in merged:
        if place == last_place and 0 <= place - left < len(columns) and first >= top:
            column = columns[place - left]
            for row in range(first - top + 1, min(last - top + 1, len(column))):
                column[row] = column[first - top]
