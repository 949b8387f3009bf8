"""Per-row tables that are too large to hold, kept on disk until they are written."""

import io
import tempfile
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal

import polars as pl

from payoff.errors import InputError
from payoff.tables.column import Column
from payoff.tables.write import Rows, Writer, as_plain_numbers

Format = Literal["csv", "frame"]
_SHEET_ROWS = 2**20


class Spool:
    """Blocks of bytes in a file with no name, which therefore outlives no crash."""

    def __init__(self, near: Path | None = None) -> None:
        folder = near and next(parent for parent in (near, *near.parents) if parent.is_dir())
        self._ends = [0]
        try:
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        except OSError as error:
            raise InputError(f'cannot write in "{folder}": {error.strerror}. Write elsewhere.') from error
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, place: int) -> bytes:
        self._file.seek(self._ends[place])
        return self._file.read(self._ends[place + 1] - self._ends[place])

    def __iter__(self) -> Iterator[bytes]:
        return map(self.__getitem__, range(len(self)))

    def append(self, block: bytes) -> None:
        try:
            self._file.seek(self._ends[-1])
            self._ends.append(self._ends[-1] + self._file.write(block))
        except OSError as error:
            raise InputError(f"cannot keep the rows on disk: {error.strerror}. Free some space.") from error


@dataclass(frozen=True)
class Part:
    """One piece's rows as bytes."""

    block: bytes
    # For CSV, the first line. For a frame, no rows, in the types that would lose nothing.
    header: bytes | pl.DataFrame


def as_part(rows: Rows, form: Format, numbers: list[str]) -> Part:
    """`numbers` are the columns that the whole table takes for numbers."""
    block, table = io.BytesIO(), rows.table
    assert table is not None
    if form == "csv":
        header = io.BytesIO()
        rows.write_header(header)
        rows.write_csv(block, with_header=False)
        return Part(block.getvalue(), header.getvalue())
    frame = rows.as_typed()
    frame.write_ipc(block, compression="lz4")
    typed = [
        as_plain_numbers(cells, table.typed_as(Column(cells.name, "number")).values)
        if cells.name in numbers and cells.dtype == pl.String
        else cells
        for cells in frame
    ]
    return Part(block.getvalue(), pl.DataFrame(typed).clear())


@dataclass
class Parts:
    blocks: Spool = field(default_factory=Spool)
    headers: list[bytes | pl.DataFrame] = field(default_factory=list)

    def append(self, part: Part) -> None:
        self.blocks.append(part.block)
        self.headers.append(part.header)


@dataclass(frozen=True)
class SpooledRows(Rows):
    """Rows that are made, in a format, only when it is first asked for. `added` holds none of them."""

    count: int = 0
    parts: Callable[[Format], Parts] = lambda _: Parts()

    def frame(self) -> pl.DataFrame:
        return pl.concat(self._frames()[1])

    def write_csv(self, file: IO[bytes], *, with_header: bool = True) -> None:
        parts = self.parts("csv")
        file.writelines(header for header in parts.headers[:with_header] if isinstance(header, bytes))
        file.writelines(parts.blocks)

    def writer(self, suffix: str) -> Writer:
        return self._write_parquet if suffix == ".parquet" else super().writer(suffix)

    def fit_a_worksheet(self) -> bool:
        return self.count < _SHEET_ROWS and Rows(self.frame()).fit_a_worksheet()

    def _write_parquet(self, file: IO[bytes]) -> None:
        from polars.io.plugins import register_io_source

        schema, frames = self._frames()
        register_io_source(lambda *_: frames, schema=schema).sink_parquet(file)

    def _frames(self) -> tuple[pl.Schema, Iterator[pl.DataFrame]]:
        parts = self.parts("frame")
        schema = pl.concat(
            [each for each in parts.headers if not isinstance(each, bytes)], how="vertical_relaxed"
        ).schema

        def typed(cells: pl.Series) -> pl.Series:
            dtype = schema[cells.name]
            if cells.dtype == pl.String and dtype.is_numeric():
                return cells.alias("cell").str.strip_chars().cast(dtype, strict=False).alias(cells.name)
            return cells.cast(dtype)

        return schema, (pl.DataFrame([typed(cells) for cells in pl.read_ipc(block)]) for block in parts.blocks)
