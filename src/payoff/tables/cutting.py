"""Cut a large text file between its rows, settling once how all of it is read."""

import codecs
import gzip
import hashlib
import io
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, cast

import numpy as np
import polars as pl

from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.options import Reading
from payoff.tables import layout, limits
from payoff.tables.delimited import split_more, split_text, with_line_feeds
from payoff.tables.files import encoding_notes, is_dbase, is_delimited
from payoff.tables.grid import Grid, Heading, filled_columns, find_heading, rows_below, table_below, without_empty_rows
from payoff.tables.numbers import plain_numbers, spell_numbers
from payoff.tables.ragged import with_ragged_rows_named
from payoff.tables.sources import GZIP, UNPACKING_ERRORS, as_utf8, is_archive
from payoff.tables.table import Table, unique_names

_HEAD_BYTES = 2**20
_SURVEYED_BYTES = 2**14
_MOST_SURVEYED = 64


@dataclass(frozen=True)
class Cut:
    """Whole rows of a file. Those of a packed file come with their bytes, as nobody could seek them."""

    start: int
    size: int
    first_line: int
    data: bytes | None = None


@dataclass(frozen=True)
class TextFile:
    name: str
    path: Path
    is_packed: bool
    # UTF-16 or UTF-32, which becomes UTF-8 before it is cut.
    wide_encoding: str | None
    separator: str
    piece_bytes: int
    heading: Heading = Heading([], 0, {}, ())  # noqa: RUF009
    encoding: str = "ascii"
    end_line: float = np.inf

    @property
    def can_seek(self) -> bool:
        return not self.is_packed and not self.wide_encoding

    def cuts(self) -> Iterator[Cut]:
        start, line, rest = 0, 1, b""
        try:
            with ExitStack() as opened:
                read = _reader(opened, self.path, self.is_packed, self.wide_encoding)
                block = read(self.piece_bytes)
                while block:
                    data, block = rest + block, read(self.piece_bytes)
                    # A short last block joins this one, so that totals and notes have rows above them.
                    if len(block) < self.piece_bytes / 2:
                        data, block = data + block, b""
                    end = _end_of_last_row(data, self.separator) if block else len(data)
                    data, rest = data[:end], data[end:]
                    if len(rest) > 4 * limits.MAX_CELL_CHARACTERS:
                        raise InputError(f'a row near line {line} of {self.name} never ends. Look for an unclosed ".')
                    if data:
                        yield Cut(start, end, line, data)
                        start += end
                        line += int(np.count_nonzero(np.frombuffer(with_line_feeds(data), np.uint8) == ord("\n")))
        except (*UNPACKING_ERRORS, UnicodeError) as error:
            raise InputError(f"cannot read {self.name} to its end ({error}). Fetch or export it again.") from error

    def grid(self, cut: Cut) -> tuple[Grid, Ints]:
        if (data := cut.data) is None:
            with self.path.open("rb") as file:
                file.seek(cut.start)
                data = file.read(cut.size)
        if not data.isascii():
            data = as_utf8(self.name, data, "utf-8" if self.wide_encoding else self.encoding)[0]
        if cut.start:
            grid, short = split_more(self.name, data, self.separator, len(self.heading.headers), cut.first_line)
        else:
            grid, short, _ = split_text(self.name, data, self.separator)
        return without_empty_rows(grid), short

    def table(self, cut: Cut) -> Table:
        grid, short_lines = self.grid(cut)
        heading = replace(self.heading, skipped={}, notes=()) if cut.start else self.heading
        table = table_below(self.name, heading, grid, end_line=self.end_line)
        return with_ragged_rows_named(table, short_lines, grid.cells.width)


def open_text(name: str, path: Path, options: Reading) -> TextFile | None:
    """None for a file that is not delimited text."""
    with path.open("rb") as file:
        is_packed = file.read(2) == GZIP
    try:
        with ExitStack() as opened:
            head = _reader(opened, path, is_packed, None)(_HEAD_BYTES)
        if is_archive(head) or is_dbase(head) or head.startswith((b"PAR1", b"SQLite format")):
            return None
        encoding = options.get("encoding") or (as_utf8(name, head[:4000], None)[1] if b"\0" in head[:99] else "utf-8")
        wide = encoding if codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")) else None
    except (*UNPACKING_ERRORS, LookupError, InputError):
        # The reader of whole files has the words for these.
        return None
    head = head.decode(encoding, "ignore").removeprefix("\ufeff").encode()
    if not is_delimited(name, head[: 2**16], options):
        return None
    head = with_line_feeds(head)
    whole_rows = head[: _end_of_last_row(head, options.get("separator", ",;\t|"))]
    separator = split_text(name, whole_rows or head, options.get("separator"))[2]
    size = min(limits.PIECE_ROWS * len(head) // (head.count(b"\n") + 1), limits.PIECE_BYTES)
    return TextFile(name, path, is_packed, wide, separator, size)


def survey_text(file: TextFile, options: Reading) -> tuple[TextFile, list[Cut], Table]:
    """One pass that finds the cuts and the layout. The table holds some rows from all along the file."""
    cuts, starts, digest = list[Cut](), list[Cut](), hashlib.sha256()
    encoding = file.wide_encoding or options.get("encoding")
    for last in file.cuts():
        data = last.data or b""
        digest.update(data if file.can_seek else b"")
        if encoding is None and not data.isascii():
            encoding = as_utf8(file.name, data, None)[1]
        size = _SURVEYED_BYTES if cuts else _HEAD_BYTES
        starts.append(
            replace(last, data=data[: _end_of_last_row(data[:size], file.separator)] if len(data) > size else data)
        )
        cuts.append(replace(last, data=None))
    if not file.can_seek:
        with file.path.open("rb") as stored:
            digest = hashlib.file_digest(stored, "sha256")
    file = replace(file, encoding=encoding or "ascii")
    heading = find_heading(file.name, top := file.grid(starts[0])[0], options.get("header"))
    file = replace(file, heading=heading)
    end = rows_below(heading, file.grid(last)[0])
    grids = [rows_below(heading, top), *(file.grid(cut)[0] for cut in starts[1 :: len(starts) // _MOST_SURVEYED + 1])]
    end_line = _end_line(file, end, len(cuts) - 1)
    cells = pl.concat([grid.cells.filter(grid.lines < end_line) for grid in grids])
    cells = cells.filter(~layout.repeated_headers(cells, heading.headers))
    kept = filled_columns(heading.headers, cells)
    notes = (*heading.notes, *encoding_notes(file.name, file.encoding, options))
    headers = [heading.headers[place] for place in kept]
    columns = [cells.to_series(place).alias(name) for place, name in zip(kept, unique_names(headers), strict=True)]
    source = {
        "rows": int(end.lines[-1]) - heading.last_line if len(end.lines) else 0,
        "separator": file.separator,
        "encoding": file.encoding,
        "sha256": digest.hexdigest(),
    }
    file = replace(file, heading=replace(heading, kept=kept, notes=notes), end_line=end_line)
    return file, cuts, Table(file.name, pl.DataFrame(columns), tuple(headers), source=source)


def _end_line(file: TextFile, last: Grid, cuts_before: int) -> float:
    """Where totals and notes begin. Totals must match their column, so one row stands in for the earlier cuts."""
    cells, ragged = last.cells, last.ragged
    end = layout.end_of_rows(cells, ragged)
    if cuts_before and end and layout.may_need_sums(layout.text_rows(cells[end - 1 : end])[0]):
        marks = [spell_numbers(column.head(1000)).evident_mark() or "." for column in cells]
        sums = np.zeros(cells.width)
        for cut in islice(file.cuts(), cuts_before):
            earlier = rows_below(file.heading, file.grid(cut)[0]).cells
            sums += [_sum(column, mark) for column, mark in zip(earlier, marks, strict=True)]
        carried = [
            [f"{total:.6f}".replace(".", mark) if total else None for total, mark in zip(sums, marks, strict=True)]
        ]
        cells = pl.concat([pl.DataFrame(carried, cells.schema, orient="row"), cells])
        end = layout.end_of_rows(cells, np.append(False, ragged)) - 1
    return float(last.lines[end]) if end < len(last.lines) else np.inf


def _sum(cells: pl.Series, mark: str) -> float:
    if mark == "." and (values := plain_numbers(cells)) is not None:
        return float(values.sum())
    counts = cells.alias("cell").value_counts(name="rows")
    return float((spell_numbers(counts["cell"]).by_mark[mark] * counts["rows"]).sum())


def _reader(opened: ExitStack, path: Path, is_packed: bool, wide_encoding: str | None) -> Callable[[int], bytes]:
    file = cast(IO[bytes], opened.enter_context(gzip.open(path) if is_packed else path.open("rb")))  # noqa: SIM115
    if wide_encoding is None:
        return file.read
    text = io.TextIOWrapper(file, wide_encoding, newline="")
    return lambda size: text.read(size).encode()


def _end_of_last_row(data: bytes, separators: str) -> int:
    """Just after the last line break outside quotes. A quote opens only at the start of a field."""
    before = b"[%b\r\n]" % re.escape(separators.encode())
    closed = re.compile(
        rb'(?:[^"]++|(?<!\A)(?<!\A\xef\xbb\xbf)(?<!%b)(?<!%b )"|"(?:[^"]++|"")*+")*+' % (before, before)
    )
    end = len(data)
    while end := max(data.rfind(b"\n", 0, end), data.rfind(b"\r", 0, max(end - 1, 0))) + 1:
        match = closed.match(data, 0, end) if b'"' in data else None
        if match is None or match.end() == end:
            break
        end = match.end()
    return end
