"""A table in files that may be too large to hold, as pieces that any thread or machine can read."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.options import Reading, Source
from payoff.tables import addresses, limits
from payoff.tables.amounts import columns_of, condition_holds
from payoff.tables.column import Column, Derivation
from payoff.tables.cutting import Cut, TextFile, open_text, survey_text
from payoff.tables.deriving import derive_again
from payoff.tables.files import is_parquet, read_file
from payoff.tables.frames import table_from_columns
from payoff.tables.read import as_told, part_names
from payoff.tables.settled import SettledTable, Spellings, agreed, evident_spellings
from payoff.tables.sources import GZIP, read_bytes
from payoff.tables.stacking import matching_columns
from payoff.tables.table import Overrules, Table

_BYTES_A_CELL = 8
_USUAL_PACKING = 10
_SURVEYED_ROWS, _SURVEYED_PLACES = 500, 8


@dataclass(frozen=True)
class ParquetFile:
    name: str
    path: Path

    def shape(self) -> tuple[int, int]:
        scan = pl.scan_parquet(self.path, glob=False)
        return self._collected(scan.select(pl.len())).item(), len(scan.collect_schema())

    def table(self, cut: Cut) -> Table:
        """The cut counts rows, not bytes."""
        frame = self._collected(pl.scan_parquet(self.path, glob=False).slice(cut.start, cut.size))
        return table_from_columns(self.name, frame.columns, frame.get_columns())

    def _collected(self, scan: pl.LazyFrame) -> pl.DataFrame:
        try:
            return scan.collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise InputError(f"{self.name} is a damaged Parquet file ({error}). Export it again.") from error


@dataclass(frozen=True)
class WholeFile:
    """In a format that cannot be cut."""

    name: str
    path: Path
    options: Reading

    def table(self, cut: Cut) -> Table:
        return read_file(self.name, read_bytes(self.path), self.options)


@dataclass(frozen=True)
class Form:
    """What every piece has in common."""

    name: str
    names: list[str]
    headers: tuple[str, ...]
    overrules: Overrules
    derivations: tuple[Derivation, ...]
    where: str | None
    where_columns: tuple[Column, ...]
    has_parts: bool


@dataclass(frozen=True)
class Piece:
    form: Form
    file: TextFile | ParquetFile | WholeFile
    # The file's size and time of change, and its own names for the form's columns.
    stamp: tuple[int, int]
    names: list[str]
    spellings: Spellings
    cut: Cut = Cut(0, 0, 1)  # noqa: RUF009

    def read(self) -> SettledTable:
        if self.cut.data is None and _stamp(self.file.path) != self.stamp:
            raise InputError(
                f'"{self.file.path}" has changed or gone since it was opened, or a worker does not see it there. '
                "Leave it in place, where every machine can read it, and run again."
            )
        form, part = self.form, self.file.table(self.cut)
        settled = SettledTable(
            form.name,
            pl.DataFrame(
                [part.stored.get_column(own).alias(name) for own, name in zip(self.names, form.names, strict=True)]
            ),
            form.headers,
            np.arange(len(part)) + self.cut.start + 1 if part.lines is None else part.lines,
            part.damaged,
            part.findings,
            {"separator": getattr(self.file, "separator", None)},
            form.overrules,
            parts=((part.name, len(part)),) if form.has_parts else (),
            spellings=self.spellings,
        )
        table = derive_again(settled, form.derivations)
        if form.where is not None and len(table):
            kept = table.take(np.flatnonzero(condition_holds(form.where, table, "--where", form.where_columns)))
            table = replace(kept, findings=table.findings)
        assert isinstance(table, SettledTable)
        return table


@dataclass(frozen=True)
class Pieces:
    # Some rows from all along the first file. Its `source` describes the whole, and counts rows roughly.
    survey: Table
    files: list[tuple[Piece, list[Cut]]]
    findings: list[Finding]

    def __len__(self) -> int:
        return sum(len(cuts) for _, cuts in self.files)

    def __iter__(self) -> Iterator[Piece]:
        for piece, cuts in self.files:
            file = piece.file
            for cut in file.cuts() if isinstance(file, TextFile) and not file.can_seek else cuts:
                yield replace(piece, cut=cut)


def text_size(source: Source) -> int:
    """Roughly how many bytes the table would be as text; 0 for one that is not in files on this machine."""
    if not isinstance(source, str | os.PathLike) or addresses.is_database(name := os.fspath(source)):
        return 0
    if addresses.documents_in(name):
        return 0
    files = (
        addresses.local_files(name) if name != addresses.STANDARD_INPUT and not addresses.split_part(name)[1] else []
    )
    if not all(file.is_file() and os.access(file, os.R_OK) for file in files):
        return 0
    return sum(map(_text_size, files))


def _text_size(path: Path) -> int:
    if is_parquet(head := _head(path)):
        rows, columns = ParquetFile(path.name, path).shape()
        return rows * columns * _BYTES_A_CELL
    return path.stat().st_size * (_USUAL_PACKING if head.startswith(GZIP) else 1)


def read_pieces(source: Source, options: Reading) -> Pieces | None:
    """For a source with a `text_size`. None for a lone file that cannot be cut."""
    paths = addresses.local_files(os.fspath(source))
    files = [_opened(name, path.absolute(), options) for name, path in zip(part_names(paths), paths, strict=True)]
    if len(files) == 1 and isinstance(files[0], WholeFile):
        return None
    name = files[0].name if len(files) == 1 else addresses.short_name(os.fspath(source))
    found, sources, first = [], [], None
    for opened in files:
        stamp = _stamp(opened.path)
        file, cuts, sample = _surveyed(opened, options)
        sources.append(sample.source)
        if len(sample):
            first = first or sample
            names = matching_columns(first, sample)
            ours = dict(zip(["", *names], ["", *first.names], strict=True))
            spellings = {(kind, ours[own]): way for (kind, own), way in evident_spellings(sample).items()}
            found.append((file, stamp, names, spellings, cuts))
    if first is None:
        raise InputError(f"{name} has no rows. Give a table with a header and at least one row.")
    facts = {"name": name, "columns": len(first.names), **first.source, "rows": sum(each["rows"] for each in sources)}
    notes = []
    if len(files) > 1:
        listed = [file.name for file in files]
        facts |= {"files": listed, "sha256": hashlib.sha256("".join(s["sha256"] for s in sources).encode()).hexdigest()}
        message = f"Read {words.count(len(files), 'file')} as one: {words.listed(listed)}."
        notes.append(Finding("stacked", message, routine=True))
    survey, where = as_told(replace(first, name=name, source=facts), options), options.get("where")
    asked = tuple(survey.typed(column).column for column in columns_of(where, survey)) if where else ()
    form = Form(name, first.names, first.headers, survey.overrules, survey.derivations, where, asked, len(files) > 1)
    usual = agreed(spellings for *_, spellings, _ in found)
    pieces = [(Piece(form, file, stamp, names, {**usual, **own}), cuts) for file, stamp, names, own, cuts in found]
    return Pieces(survey, pieces, notes)


def _opened(name: str, path: Path, options: Reading) -> TextFile | ParquetFile | WholeFile:
    if is_parquet(_head(path)):
        return ParquetFile(name, path)
    return open_text(name, path, options) or WholeFile(name, path, options)


def _surveyed(
    file: TextFile | ParquetFile | WholeFile, options: Reading
) -> tuple[TextFile | ParquetFile | WholeFile, list[Cut], Table]:
    if isinstance(file, TextFile):
        return survey_text(file, options)
    if isinstance(file, WholeFile):
        table = file.table(cut := Cut(0, 0, 1))
        return file, [cut], replace(table, source={**table.source, "rows": len(table)})
    rows, columns = file.shape()
    size = max(min(limits.PIECE_ROWS, limits.PIECE_BYTES // (_BYTES_A_CELL * max(columns, 1))), 1)
    cuts = [Cut(start, size, 1) for start in range(0, max(rows, 1), size)]
    samples = [file.table(replace(cut, size=_SURVEYED_ROWS)) for cut in cuts[:: len(cuts) // _SURVEYED_PLACES + 1]]
    with file.path.open("rb") as stored:
        source = {"rows": rows, "sha256": hashlib.file_digest(stored, "sha256").hexdigest()}
    return file, cuts, replace(samples[0], stored=pl.concat([each.stored for each in samples]), source=source)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**16)


def _stamp(path: Path) -> tuple[int, int]:
    return (path.stat().st_size, int(path.stat().st_mtime)) if path.exists() else (-1, -1)
