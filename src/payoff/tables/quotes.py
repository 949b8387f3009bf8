"""Tell text that is quoted over several lines from a stray quote that has swallowed rows."""

import csv
from collections.abc import Iterator

import numpy as np
import polars as pl

from payoff.arrays import Ints, Mask
from payoff.errors import InputError


def unclosed_quote(name: str, line: int) -> InputError:
    return InputError(f'line {line} of {name} opens a quote that runs over the next rows. Close or remove that ".')


def are_paired(body: np.ndarray, separator: str) -> bool:
    """Whether every quote in these bytes opens a field, closes one, or is doubled."""
    quotes = np.flatnonzero(body == ord('"'))
    beside = body.take(np.r_[quotes[::2] - 1, quotes[1::2] + 1], mode="clip")
    return len(quotes) % 2 == 0 and bool(np.isin(beside, list(f'{separator}"\r\n'.encode())).all())


def rows_never_closed(cells: pl.DataFrame, separator: str, data: bytes, lines: Ints) -> Iterator[int]:
    """Rows with a row's worth of separators in a quote that is not properly closed. `lines` are of `data`, from 1."""
    is_suspect = pl.all().str.contains("\n", literal=True) & (
        pl.all().str.count_matches(separator, literal=True) >= cells.width - 1
    )
    suspects = cells.select(pl.any_horizontal(is_suspect)).to_series().arg_true()
    text = data.split(b"\n") if len(suspects) else []
    for row in suspects:
        onward = (text[at].decode().rstrip(" \r") + "\n" for at in range(lines[row] - 1, len(text)))
        try:
            next(csv.reader(onward, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            yield row


def rows_between_strays(
    cells: pl.DataFrame, separator: str, ragged: Mask | None = None, *, is_spaced: bool = False
) -> Iterator[int]:
    """Two stray quotes pass for a pair, but each line between them is a whole row.

    Few of prose's line breaks fall so exactly, and it has a space after its commas, as rows do only if `is_spaced`.
    """
    for place, column in enumerate(cells):
        rows = column.str.contains("\n", literal=True).arg_true()
        if rows.is_empty():
            continue
        broken = column.gather(rows)
        with_own_row = separator * place + broken + separator * (cells.width - 1 - place)
        is_whole = pl.element().str.count_matches(separator, literal=True) == cells.width - 1
        whole = with_own_row.str.split("\n").list.eval(is_whole)
        is_rows = whole.list.all()
        if ragged is not None:
            # Closed in another column, the last line does not add up.
            is_rows |= pl.Series(ragged).gather(rows) & (whole.list.sum() == whole.list.len() - 1) & ~whole.list.last()
        is_rows &= broken.str.count_matches(separator, literal=True) > 1
        if not is_spaced:
            is_rows &= ~broken.str.contains(separator + " ", literal=True)
        if is_rows.sum() > len(rows) / 2:
            yield from rows.filter(is_rows)
