"""A basket a line: tell such a file or sheet from a table, and lay it out as an item a row."""

import hashlib
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.options import Reading
from payoff.tables.delimited import chosen_separator, split_records, with_line_feeds
from payoff.tables.files import encoding_notes, is_delimited, is_parquet, read_file
from payoff.tables.grid import Grid, Retype, table_from_grid
from payoff.tables.layout import MOST_LINES_AROUND, Row, text_rows
from payoff.tables.roles import named_like
from payoff.tables.sources import as_utf8, is_workbook, unpack
from payoff.tables.table import Table

# The columns of a table that was made here.
LINE, CELL = "line of the basket", "item on the line"
YES, NO = ("1", "true", "t", "yes", "y", "x"), ("0", "false", "f", "no", "n", "?")
_HEAD_BYTES, _SAMPLE_LINES, _CELLS_AT_AN_END = 2**16, 500, 10_000
_HEADING = re.compile(r"(items?|item\(s\)|products?|articles?|baskets?|col(umn)?|v|unnamed:)[\W_]*\d*", re.IGNORECASE)
_REMARK = re.compile(r"#\s|```|sep=|(grand )?totals?\b", re.IGNORECASE)
_STAMP = r"^\d+[-/.:]\d+[-/.:]\d+"


def parse_baskets(name: str, stored: bytes, options: Reading, *, is_lines: bool | None) -> Table:
    """Any file as a table. With `is_lines` None, its contents say whether it holds a basket a line."""
    data, source = unpack(name, stored), {"sha256": hashlib.sha256(stored).hexdigest()}
    if is_workbook(data):
        from payoff.tables.formats.workbook import read_workbook

        def find_table(name: str, grid: Grid, has_header: bool | None, retype: Retype) -> Table:
            if is_lines or holds_lines(text_rows(grid.cells[:_SAMPLE_LINES])):
                return _laid_out(name, _cells_of_rows(grid.cells, pl.Series(grid.lines)), has_header)
            return table_from_grid(name, grid, has_header, retype)

        table = read_workbook(name, data, options, sheet_may_lack=False, find_table=find_table)
        return replace(table, source={**table.source, **source})
    if is_parquet(data):
        return as_lines(read_file(name, stored, options), is_lines)
    data, encoding = as_utf8(name, data, options.get("encoding"))
    if not is_delimited(name, data[:_HEAD_BYTES], options):
        return as_lines(read_file(name, stored, options), is_lines)
    text = with_line_feeds(data).decode()
    head = text[:_HEAD_BYTES]
    separator = chosen_separator(options["separator"]) if "separator" in options else _guess_separator(head)
    records = islice(split_records(name, io.StringIO(head), separator), _SAMPLE_LINES)
    sample = [fields for _, fields in records]
    if not (is_lines or holds_lines(sample, is_dat=separator == " " and ".dat" in name.lower())):
        try:
            return read_file(name, stored, options)
        except InputError as error:
            if len(set(map(len, sample))) < 3:
                raise
            raise InputError(f"{error} If it holds a basket a line, pass --layout lines.") from error
    table = _laid_out(name, _cells_of_text(name, text, separator), options.get("header"))
    notes = (*table.findings, *encoding_notes(name, encoding, options))
    return replace(table, findings=notes, source={"separator": separator, "encoding": encoding, **source})


def as_lines(table: Table, is_lines: bool | None) -> Table:
    """For a source that has columns whatever it holds, such as a frame."""
    if is_lines is False or not len(table):
        return table
    if not (is_lines or holds_lines([table.names, *text_rows(table.cells[:_SAMPLE_LINES].cast(pl.String))])):
        return table
    cells = table.cells.cast(pl.String)
    lines = _laid_out(table.name, _cells_of_rows(cells, pl.Series(np.arange(len(table)) + 1)), has_header=False)
    return replace(lines, source=table.source)


def holds_lines(sample: list[Row], *, is_dat: bool = False) -> bool:
    """Baskets fill their rows from the left, to different lengths, and an item turns up in any place."""
    trimmed = ([cell.strip() for cell in row] for row in sample)
    rows = [row[: max(place for place, cell in enumerate(row) if cell) + 1] for row in trimmed if any(row)]
    if not rows:
        return False
    headers = (re.split(r"[,;|\t]", ",".join(row)) for row in rows[:10])
    if any(named_like(names, "basket") and 0 < len(named_like(names, "item")) < 3 for names in headers):
        return False
    body = rows[min(len(rows) // 5, 10) :]
    cells = [(place, cell.lower()) for row in body for place, cell in enumerate(row) if cell]
    gappy = sum("" in row for row in body) / len(body)
    repeating = sum(len(set(row)) < len(row) for row in body) / len(body)
    if gappy > 0.1 or (repeating > 0.2 and sum(cell in YES + NO for _, cell in cells) > len(cells) / 3):
        return False
    places = Counter(cell for _, cell in set(cells))
    wandering = sum(places[cell] > 1 for _, cell in cells) / len(cells)
    lengths = Counter(map(len, body))
    if max(lengths.values()) < 0.9 * len(body):
        return wandering > 0.1 or len(lengths) > 3
    return is_dat or set(lengths) == {1} or (wandering > 0.7 and repeating < 0.2)


def split_lists(cells: pl.DataFrame) -> pl.DataFrame:
    """Where each basket is one cell, such as "tea, milk" or ['tea', 'milk'], a row for each of its items."""
    if cells[LINE].head(_SAMPLE_LINES).is_duplicated().any() or cells[LINE].is_duplicated().any():
        return cells
    marks = [mark for mark in ";|," if cells[CELL].str.contains(mark, literal=True).sum() > len(cells) / 10]
    if not marks:
        return cells
    parts = pl.col(CELL).str.replace(r"^[\[{(](.*)[\]})]$", "$1").str.split(marks[0])
    return cells.with_columns(parts).explode(CELL).with_columns(pl.col(CELL).str.strip_chars(" '\""))


def _guess_separator(head: str) -> str:
    lines = head.split("\n")[:_SAMPLE_LINES]
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;|,"}
    # A title may hold a comma, and so may the names in a file of semicolons.
    if max(counts.values()) <= min(len(lines) // 10, 3):
        return " "
    return next(mark for mark, count in counts.items() if count >= max(counts.values()) / 2)


def _cells_of_text(name: str, text: str, separator: str) -> pl.DataFrame:
    if '"' not in text:
        lines = pl.Series(CELL, [text]).str.split("\n").explode().str.strip_chars().str.split(separator)
        return _filled(pl.DataFrame([pl.Series(LINE, np.arange(len(lines), dtype=np.int32) + 1), lines]))
    records = list(split_records(name, io.StringIO(text), separator))
    for line, fields in records:
        if any("\n" in cell and separator in cell.partition("\n")[2] for cell in fields):
            raise InputError(f'line {line} of {name} opens a quote that runs over the next baskets. Remove that ".')
    return _filled(pl.DataFrame(records, {LINE: pl.Int32, CELL: pl.List(pl.String)}, orient="row"))


def _cells_of_rows(cells: pl.DataFrame, lines: pl.Series) -> pl.DataFrame:
    return _filled(cells.select(lines.alias(LINE), pl.concat_list(pl.all()).list.drop_nulls().alias(CELL)))


def _filled(lists: pl.DataFrame) -> pl.DataFrame:
    return lists.explode(CELL).with_columns(pl.col(CELL).str.strip_chars()).filter(pl.col(CELL) != "").rechunk()


def _laid_out(name: str, cells: pl.DataFrame, has_header: bool | None) -> Table:
    notes = []
    if has_header is not False and (skipped := _lines_around(cells, has_header)):
        shown = f"line{'s' * (len(skipped) > 1)} {words.listed(skipped)}"
        message = f"Skipped {shown} of {name} as a header, title or note. If they are baskets, pass --no-header."
        notes.append(Finding("skipped-lines", message, routine=True))
        cells = cells.filter(~pl.col(LINE).is_in(skipped))
    top = cells[CELL].filter(cells[LINE] == cells[LINE].first()).to_list()
    if has_header is None and not notes and not "".join(top).isdigit() and top and _is_strange(cells, top):
        message = f'The first line of {name} ("{top[0]}") was counted as a basket. If it is a header, pass --header.'
        notes.append(Finding("first-line", message))
    while (first := _labels_in_front(cells)) is not None:
        message = f'Each line of {name} starts with a label, such as "{cells[CELL][0]}", which was not read as an item.'
        notes.append(Finding("basket-labels", message, routine=True))
        cells = cells.filter(~first)
    return Table(name, split_lists(cells), (LINE, CELL), findings=tuple(notes))


def _lines_around(cells: pl.DataFrame, has_header: bool | None) -> list[int]:
    """A header, and titles and notes: at either end, set apart or worded as such, and sharing no item with a basket."""
    numbers = cells[LINE].to_numpy()
    lines = sorted({*numbers[:_CELLS_AT_AN_END].tolist(), *numbers[-_CELLS_AT_AN_END:].tolist()})

    def row(line: int) -> Row:
        return cells[CELL][slice(*numbers.searchsorted(np.array([line, line + 1], numbers.dtype)).tolist())].to_list()

    def is_header(names: Row) -> bool:
        if names == [str(place) for place in range(len(names))]:
            # The numbers that pandas gives, unless the items are numbers too.
            return not cells[CELL].tail(_SAMPLE_LINES).str.contains(r"^\d+$").all()
        return all(map(_HEADING.fullmatch, names[len(names) > 2 :]))

    around = lines[: min(MOST_LINES_AROUND, len(lines) // 2)]
    header = next((line for line in around if is_header(row(line))), None)
    skipped = {line for line in around if header is not None and (line <= header or row(line) == row(header))}
    for ordered in (lines, lines[::-1]):
        for place in range(min(len(around), 8)):
            line = ordered[place]
            is_remark = bool(_REMARK.match(row(line)[0]))
            if is_remark or abs(ordered[place + 1] - line) > 1:
                if not all(
                    row(each)[0][0] in "#`" or _is_strange(cells, row(each))
                    for each in set(ordered[: place + 1]) - skipped
                ):
                    break
                skipped.update(ordered[: place + 1])
    if has_header and header is None:
        skipped.update([line for line in lines[:MOST_LINES_AROUND] if line not in skipped][:1])
    return sorted(skipped)


def _is_strange(cells: pl.DataFrame, row: Row) -> bool:
    return bool(cells[CELL].is_in(row).sum() == len(row))


def _labels_in_front(cells: pl.DataFrame) -> pl.Series | None:
    """The first cell of each line, if those are dates, or no two lines share one."""
    is_first = pl.Series(np.diff(cells[LINE].to_numpy(), prepend=np.int32(-1)) != 0)
    firsts = cells[CELL].filter(is_first)
    if len(firsts) < 4 or len(cells) < 2 * len(firsts):
        return None
    if firsts.head(_SAMPLE_LINES).str.contains(_STAMP).all():
        return is_first
    are_distinct = all(part.n_unique() == len(part) for part in (firsts.head(_SAMPLE_LINES), firsts))
    if not are_distinct or not firsts.str.contains(r"\d").all():
        return None
    # Among a few lines, numbered items may all differ by luck.
    return is_first if len(firsts) >= 30 or not cells[CELL].filter(~is_first).is_in(firsts.implode()).any() else None
