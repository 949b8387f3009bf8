"""The one writer of per-row tables, and of any file: whole or not at all, and never over an input."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

import polars as pl

from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.table import Table

ROW_FORMATS = (".csv", ".parquet", ".xlsx")
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL = 1_048_575, 16_384, 32_767
_ROWS_AT_ONCE = 100_000
_FORMULA = r"^(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r])"
_NO_FORMULA = r"^\s*([-+]+|[-+]\p{Sc}?[0-9.,]+([ \u00a0][0-9]{3}[0-9.,]*)*([eE][-+]?[0-9]+)?\s?[%\p{Sc}]?)\s*$"

Writer = Callable[[IO[bytes]], object]


@dataclass(frozen=True)
class Rows:
    """A per-row table: an input's columns as typed, then new ones."""

    added: pl.DataFrame
    table: Table | None = None
    order: Ints | None = None

    def added_names(self) -> list[str]:
        """A new column steps aside for an input column of the same name."""
        taken = {name.casefold() for name in self.table.names} if self.table else set()
        names = []
        for name in self.added.columns:
            while name.casefold() in taken:
                name = "payoff_" + name
            names.append(name)
        return names

    def findings(self) -> list[Finding]:
        return [
            Finding("renamed-output", f"The input has its own {name}, so ours is called {new}.", (name,))
            for name, new in zip(self.added.columns, self.added_names(), strict=True)
            if name != new
        ]

    def frame(self) -> pl.DataFrame:
        """For programs: a column of plainly spelt numbers is numeric."""
        frame = self._joined([self._numeric_if_lossless(cells) for cells in self._input_columns()])
        return frame if self.order is None else frame[self.order]

    def as_typed(self) -> pl.DataFrame:
        return self._joined(self._input_columns())

    def write_header(self, file: IO[bytes]) -> None:
        given = zip(self.table.headers, self.table.names, strict=True) if self.table else ()
        typed = pl.Series([*(header or name for header, name in given), *self.added_names()])
        _as_spreadsheet_text(typed).to_frame().transpose().write_csv(file, include_header=False)

    def write_csv(self, file: IO[bytes], *, with_header: bool = True) -> None:
        if with_header:
            self.write_header(file)
        frame = pl.DataFrame([_as_spreadsheet_text(cells) for cells in self.as_typed()])
        for start in range(0, frame.height, _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            frame[part if self.order is None else self.order[part]].write_csv(file, include_header=False)

    def writer(self, suffix: str) -> Writer:
        if suffix == ".parquet":
            return lambda file: self.frame().write_parquet(file)
        return self._write_workbook if suffix == ".xlsx" else self.write_csv

    def fit_a_worksheet(self) -> bool:
        frame = self._joined(self._input_columns())
        if frame.height > _SHEET_ROWS or frame.width > _SHEET_COLUMNS:
            return False
        texts = [cells.alias("cell") for cells in frame if cells.dtype == pl.String]
        return not any((cells.str.len_chars() > _SHEET_CELL).any() for cells in texts)

    def _write_workbook(self, file: IO[bytes]) -> None:
        from xlsxwriter import Workbook

        if not self.fit_a_worksheet():
            raise InputError("these rows are more than a worksheet holds. Write them as .csv or .parquet.")
        frame = self.frame()
        settings = {
            "constant_memory": True,
            "strings_to_formulas": False,
            "strings_to_urls": False,
            "nan_inf_to_errors": True,
            "remove_timezone": True,
            "default_date_format": "yyyy-mm-dd hh:mm:ss" if pl.Datetime in frame.dtypes else "yyyy-mm-dd",
        }
        with Workbook(file, settings) as workbook:
            # A fixed date, so that the same rows give the same bytes.
            workbook.set_properties({"created": datetime(2000, 1, 1)})
            sheet = workbook.add_worksheet("rows")
            for place, cells in enumerate(frame):
                sheet.set_column(
                    place, place, min(max(len(cells.name) + 2, 19 if cells.dtype.is_temporal() else 11), 40)
                )
            # Otherwise {=...} is still written as an array formula.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, frame.columns, workbook.add_format({"bold": True}))
            for place, row in enumerate(frame.iter_rows(), 1):
                sheet.write_row(place, 0, [_as_cell(value) for value in row])

    def _input_columns(self) -> list[pl.Series]:
        return self.table.cells.get_columns() if self.table else []

    def _joined(self, columns: list[pl.Series]) -> pl.DataFrame:
        added = [cells.alias(name) for cells, name in zip(self.added, self.added_names(), strict=True)]
        return pl.DataFrame([*columns, *added])

    def _numeric_if_lossless(self, cells: pl.Series) -> pl.Series:
        if cells.dtype != pl.String or self.table is None or self.table.typed(cells.name).kind != "number":
            return cells
        return as_plain_numbers(cells, self.table.typed(cells.name).values)


def as_plain_numbers(cells: pl.Series, values: pl.Series) -> pl.Series:
    """The text as numbers, if a program would read it as these `values` and lose nothing."""
    text = cells.alias("cell").str.strip_chars().replace("", None)
    if text.str.contains("^(0[0-9]+|[0-9]{19,})$").any():
        return cells
    if not text.cast(pl.Float64, strict=False).equals(values.alias("cell")):
        return cells
    for dtype in (pl.Int64, pl.Float64):
        if (numbers := text.cast(dtype, strict=False)).null_count() == text.null_count():
            return numbers.alias(cells.name)
    return cells


def _as_cell(value: object) -> object:
    """A spreadsheet keeps 15 digits of a number."""
    return str(value) if isinstance(value, int) and abs(value) >= 10**15 else value


def _as_spreadsheet_text(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells
    text = cells.alias("cell")
    # Far quicker than the patterns, and most columns hold only words or only numbers.
    if (text >= "0").all() and ((text >= "A") | (text <= ":")).all() and (text <= "~").all():
        return cells
    if text.head(100).cast(pl.Float64, strict=False).count() and _holds_only_digits(text):
        return cells
    runs = text.str.contains(_FORMULA).fill_null(False)
    if not runs.any():
        return cells
    return ("'" + text).zip_with(runs & ~text.str.contains(_NO_FORMULA).fill_null(False), text).alias(cells.name)


def _holds_only_digits(text: pl.Series) -> bool:
    """Whether every cell is a finite number as a program writes it."""
    numbers = text.cast(pl.Float64, strict=False)
    return numbers.null_count() == text.null_count() and bool(numbers.is_finite().all())


def check_destinations(paths: Iterable[Path], inputs: Iterable[Path]) -> None:
    sources = [source for source in inputs if source.exists()]
    for path in paths:
        if path.exists() and any(path.samefile(source) for source in sources):
            raise InputError(f'writing "{path}" would overwrite an input. Choose another --out or --rows.')
        if path.is_dir():
            raise InputError(f'cannot write "{path}": it is a folder. Choose another --out or --rows.')
        nearest = next(parent for parent in path.absolute().parents if parent.exists())
        if not nearest.is_dir():
            raise InputError(f'cannot write "{path}": "{nearest}" is a file. Choose another --out or --rows.')


def write_files(writers: Mapping[Path, Writer], inputs: Iterable[Path] = ()) -> None:
    """Write every file under a temporary name, and only then give them their own."""
    check_destinations(writers, inputs)
    partial = {path: path.with_name(f".{path.name}.{os.getpid()}.partial") for path in writers}
    try:
        for path, write in writers.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial[path].open("wb") as file:
                write(file)
        for path in writers:
            partial[path].replace(path)
    except OSError as error:
        raise InputError(
            f'cannot write "{path}": {error.strerror or error}. Free some space, close the file, or write elsewhere.'
        ) from error
    finally:
        for leftover in partial.values():
            with suppress(OSError):
                leftover.unlink()


def print_rows(rows: Rows) -> None:
    try:
        rows.write_csv(sys.stdout.buffer)
    except OSError as error:
        # Polars keeps only the words of the error that `| head` causes.
        if "Broken pipe" in str(error):
            raise BrokenPipeError from error
        raise
    sys.stdout.buffer.flush()
