"""Split delimited text into a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import polars as pl

from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.tables.grid import Grid, table_from_grid
from payoff.tables.layout import MOST_LINES_AROUND
from payoff.tables.limits import MAX_CELL_CHARACTERS, check_shape
from payoff.tables.quotes import are_paired, rows_between_strays, rows_never_closed, unclosed_quote
from payoff.tables.ragged import with_ragged_rows_named
from payoff.tables.table import Table

# In order of preference where two fit alike: a comma may be a decimal mark, and a tab is seldom anything else.
_SEPARATORS = ("\t", ";", "|", ",")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_SAMPLE_BYTES = 2**20
_SAMPLE_RECORDS = 200
_NUMBER_WITH_COMMA = re.compile(r"(?<![\d.,])\d+(\.\d{3})*,\d+(?![\d.,])")
_COMMENTS = re.compile(r"([#%]+( .*)?\r?\n){1,100}(?=[^#%])")
_BATCH_CELLS = 1_000_000
# Bytes to compare at once, which stay in the processor's cache.
_STEP = 2**18

# The line that a record starts on, and its fields.
Record = tuple[int, list[str]]


def read_delimited(name: str, data: bytes, separator: str | None, has_header: bool | None = None) -> Table:
    """`data` is UTF-8."""
    grid, short_lines, separator = split_text(name, data, separator)
    table = replace(table_from_grid(name, grid, has_header), source={"separator": separator})
    return with_ragged_rows_named(table, short_lines, grid.cells.width)


def with_line_feeds(data: bytes) -> bytes:
    return re.sub(rb"\r+\n?", b"\n", data) if b"\r" in data and _has_lone_return(data) else data


def _has_lone_return(data: bytes) -> bool:
    body = np.frombuffer(data, np.uint8)
    parts = (body[at : at + _STEP + 1] for at in range(0, len(body), _STEP))
    return data.endswith(b"\r") or any(((part[:-1] == ord("\r")) & (part[1:] != ord("\n"))).any() for part in parts)


def split_text(name: str, data: bytes, separator: str | None) -> tuple[Grid, Ints, str]:
    """The grid, the lines that had too few fields, and the separator."""
    data = with_line_feeds(data)
    head = data[:_SAMPLE_BYTES].decode(errors="ignore")
    comments = _comment_lines(head)
    separator = chosen_separator(separator) if separator else _guess_separator(name, head.split("\n", comments)[-1])
    sample = _sample(name, head, separator)
    if not sample:
        raise InputError(f"{name} is empty. Give a file with a header and at least one row.")
    body = [record for record in sample if record[0] > comments] or sample
    start, width = _find_start(body, _usual_width(body))
    check_shape(name, 0, width)
    first_line, first = body[start]
    grid, short_lines = _split(name, data, separator, width, first_line, is_regular=len(first) == width)
    return replace(grid, skipped=tuple(line for line, _ in sample if line < first_line)), short_lines, separator


def _comment_lines(head: str) -> int:
    """How many lines of `# ...` or `% ...` open the file. The last is left where it may be the header."""
    found = _COMMENTS.match(head)
    if not found:
        return 0
    *above, last = found[0].removesuffix("\n").split("\n")
    row = head[found.end() :].partition("\n")[0]
    if above and any(0 < row.count(mark) == above[0].count(mark) == last.count(mark) for mark in _SEPARATORS):
        # They are the header and the first rows, as with orders called "# 1001".
        return 0
    is_prose = last[0] == "%" and len(last.split()) > 2 and not any(mark in last for mark in _SEPARATORS)
    return len(above) + (is_prose and bool(re.search(r"\S[\s,;|]+\S", row)))


def split_more(name: str, data: bytes, separator: str, width: int, first_line: int) -> tuple[Grid, Ints]:
    """Whole rows from further down a file, of which the first is on `first_line`."""
    # A full row in front keeps a short or empty first one from passing for a header.
    data = separator.join("_" * width).encode() + b"\n" + with_line_feeds(data)
    grid, short_lines = _split(name, data, separator, width, 1, lines_before=first_line - 2)
    return grid.slice(1, len(grid.lines)), short_lines


def _split(
    name: str, data: bytes, separator: str, width: int, first_line: int, lines_before: int = 0, is_regular: bool = True
) -> tuple[Grid, Ints]:
    if f'{separator} "'.encode() in data[:_SAMPLE_BYTES]:
        is_regular = is_regular and are_paired(np.frombuffer(data, np.uint8), separator)
    if is_regular and separator != " " and (grid := _split_quickly(data, separator, width, first_line)):
        return replace(grid, lines=grid.lines + lines_before) if lines_before else grid, np.zeros(0, int)
    return _split_carefully(name, data, separator, width, first_line, lines_before)


def chosen_separator(separator: str) -> str:
    separator = _SEPARATOR_NAMES.get(separator.lower(), separator)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(f'--separator takes one plain character, "tab" or "space", not "{separator}".')
    return separator


def _guess_separator(name: str, head: str) -> str:
    if hint := re.match(r'"?sep=([ -~\t])"?\r?\n', head):
        return hint[1]

    def fit(separator: str) -> tuple[float, int]:
        """The share of lines that split alike, if they split at all."""
        sample = _sample(name, head, separator) if separator in head else []
        width = _usual_width(sample) if sample else 1
        if width == 1:
            return 0, 0
        body = sample[_find_start(sample, width)[0] :]
        return sum(len(fields) == width for _, fields in body) / len(body), len(body)

    usual = _SEPARATORS[:-1] if _commas_are_decimal(head) else _SEPARATORS
    # Rarer separators are believed only when they split every line alike.
    for candidates, least in ((usual, 0.8), (("^", "~", "\x01", "\x1f", " ", ":"), 0.95), (usual, 0.01)):
        fits = {separator: fit(separator) for separator in candidates}
        best = max(fits, key=lambda separator: fits[separator][0] * fits[separator][1])
        if fits[best][0] >= least and (best not in " :" or not _is_one_column(name, head, best)):
            return best
    return usual[-1]


def _commas_are_decimal(head: str) -> bool:
    """Under a first line with no comma, every comma stands inside a number."""
    first, *rest = head.strip().split("\n", _SAMPLE_RECORDS)[:_SAMPLE_RECORDS]
    body = "\n".join(rest)
    return "," not in first and "," in body and "," not in _NUMBER_WITH_COMMA.sub("", body)


def _is_one_column(name: str, head: str, separator: str) -> bool:
    """A lone column of full names or times has a header that does not split, or in a CSV no number beside it."""
    if separator not in head.strip().partition("\n")[0].strip():
        return True
    return name.lower().endswith(".csv") and not re.search(r'  |" "|[ :]-?[\d.]+\r?\n(?<!:\d\d\n)(?<!:\d\d\r\n)', head)


def split_records(name: str, text: Iterable[str], separator: str, lines_before: int = 0) -> Iterator[Record]:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    lines = (line.strip(" \r\n") + "\n" for line in text) if separator == " " else text
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = lines_before + 1
    try:
        for fields in reader:
            if len(fields) > 1 or (fields and fields[0].strip()):
                yield line, fields
            line = lines_before + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line} of {name} starts a cell of over {MAX_CELL_CHARACTERS:,} characters, the limit. "
            "Look for a quote that is never closed."
        ) from error


def _sample(name: str, head: str, separator: str) -> list[Record]:
    lines = (line[0] for line in re.finditer(r".*\n|.+", head))
    records = list(islice(split_records(name, lines, separator), _SAMPLE_RECORDS + 1))
    was_cut = len(records) > _SAMPLE_RECORDS or len(head) > _SAMPLE_BYTES / 4
    return records[:-1] if was_cut and len(records) > 1 else records


def _usual_width(sample: list[Record]) -> int:
    widths = Counter(len(fields) for _, fields in sample)
    # Titles and footnotes may outnumber the rows of a short table.
    if len(widths) > 1 and widths[1] <= MOST_LINES_AROUND:
        del widths[1]
    return max(widths, key=lambda width: (widths[width], width))


def _find_start(sample: list[Record], width: int) -> tuple[int, int]:
    """The first record that belongs to the table, and the table's width."""
    for place, (_, fields) in enumerate(sample[:MOST_LINES_AROUND]):
        is_comment = len(fields) != width and fields[0].startswith(("#", "sep="))
        if not is_comment and len(fields) >= max(width - 1, min(width, 2)):
            return place, max(width, len(fields)) if fields[-1] else width
    return 0, width


def _split_quickly(data: bytes, separator: str, width: int, first_line: int) -> Grid | None:
    """Polars' reading, if counting proves that every row was whole."""
    try:
        cells = pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            skip_lines=first_line - 1,
            schema={f"column_{place + 1}": pl.String for place in range(width)},
        )
    except pl.exceptions.PolarsError:
        return None
    start = 0
    for _ in range(first_line - 1):
        start = data.index(b"\n", start) + 1
    body = np.frombuffer(data, np.uint8, offset=start)
    has_quotes = b'"' in data
    lines = np.arange(first_line, first_line + cells.height)
    line_count = _count(body, "\n") + (not data.endswith(b"\n"))
    has_breaks = cells.height != line_count
    if has_breaks:
        breaks = cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))).to_series().to_numpy()
        if cells.height + breaks.sum() != line_count or not are_paired(body, separator):
            return None
        if list(rows_between_strays(cells.filter(breaks > 0), separator)):
            return None
        lines += np.cumsum(breaks, dtype=int) - breaks
    tail = data[-100:]
    cells = cells.head(cells.height - max(tail[len(tail.rstrip(b"\r\n")) :].count(b"\n") - 1, 0))
    if cells.to_series(width - 1).has_nulls():
        within = sum(column.str.count_matches(separator, literal=True).sum() for column in cells) if has_quotes else 0
        if _count(body, separator) != cells.height * (width - 1) + within:
            return None
    if (has_breaks or _has_long_line(data)) and any(
        (column.str.len_bytes() > MAX_CELL_CHARACTERS).any() for column in cells
    ):
        return None
    if has_quotes:
        cells = cells.with_columns(column.replace("", None) for column in cells if (column == "").any())
    return Grid(cells, lines[: cells.height], np.zeros(cells.height, bool))


def _has_long_line(data: bytes) -> bool:
    """Whether a line may hold a cell that is over the limit."""
    half = MAX_CELL_CHARACTERS // 2
    return any(data.find(b"\n", at, at + half) < 0 for at in range(0, len(data) - half + 1, half))


def _count(body: np.ndarray, character: str) -> int:
    return sum(int(np.count_nonzero(body[at : at + _STEP] == ord(character))) for at in range(0, len(body), _STEP))


def _split_carefully(
    name: str, data: bytes, separator: str, width: int, first_line: int, lines_before: int
) -> tuple[Grid, Ints]:
    """The grid, and the lines that had too few fields."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    records = (
        record
        for record in split_records(name, text, separator, lines_before)
        if record[0] >= lines_before + first_line
    )
    schema = {f"column_{place + 1}": pl.String for place in range(width)}
    frames: list[pl.DataFrame] = []
    lines, sizes = [], []
    while batch := list(islice(records, _BATCH_CELLS // width + 1)):
        if not frames and len(batch[0][1]) == width - 1:
            _widen_header(batch, width)
        for line, fields in batch:
            lines.append(line)
            sizes.append(len(fields))
            if len(fields) != width:
                _fit_to_width(name, line, fields, width, separator)
        frame = pl.DataFrame([fields for _, fields in batch], schema=schema, orient="row")
        frames.append(frame.with_columns(pl.all().replace("", None)))
    cells = pl.concat(frames)
    grid = Grid(cells, np.array(lines), np.array(sizes) != width)
    never_closed = rows_never_closed(cells, separator, data, grid.lines - lines_before)
    is_spaced = data[:_SAMPLE_BYTES].partition(b"\n")[0].count(f"{separator} ".encode()) == width - 1
    for row in chain(never_closed, rows_between_strays(cells, separator, grid.ragged, is_spaced=is_spaced)):
        raise unclosed_quote(name, lines[row])
    return grid, grid.lines[np.array(sizes) < width]


def _widen_header(batch: list[Record], width: int) -> None:
    """A header one field short: R leaves its row names unnamed, or every row ends in a separator."""
    header = batch[0][1]
    rows_end_empty = not any(fields[-1].strip() for _, fields in batch[1:] if len(fields) == width)
    header.insert(len(header) if rows_end_empty else 0, "")


def _fit_to_width(name: str, line: int, fields: list[str], width: int, separator: str) -> None:
    """Pad or fold the fields in place, losing no text."""
    if len(fields) > width:
        fields[width - 1 :] = [separator.join(fields[width - 1 :])]
    elif fields[-1].endswith("\n"):
        raise unclosed_quote(name, line)
    else:
        fields.extend([""] * (width - len(fields)))
