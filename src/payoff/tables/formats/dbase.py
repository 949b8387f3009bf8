"""A dBase file, which is also the table of a shapefile."""

import struct
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from payoff import words
from payoff.arrays import Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.frames import table_from_columns
from payoff.tables.sources import as_utf8
from payoff.tables.table import Table

_ENTRY = 32
_BINARY = {"I": "<i4", "B": "<f8"}
# By the header's language byte. The values that writers set without meaning them are left to detection.
_CODE_PAGES = {0x01: "cp437", 0x02: "cp850", 0x13: "cp932", 0x4D: "cp936", 0x64: "cp852", 0x65: "cp866"}
_CODE_PAGES |= {0x03: "cp1252", 0xC8: "cp1250", 0xC9: "cp1251", 0xCA: "cp1254", 0xCB: "cp1253"}


def read_dbase(name: str, data: bytes, encoding: str | None) -> tuple[Table, Mask]:
    """The records that are not deleted, and which those are."""
    try:
        count, start, width = struct.unpack_from("<IHH", data, 4)
        records = np.frombuffer(data, np.uint8, count * width, start).reshape(count, width)
        is_live = records[:, 0] != ord("*")
        fields = _fields(data[_ENTRY:start], records[is_live])
    except (struct.error, ValueError, IndexError):
        raise InputError(f"{name} is a damaged dBase file, or is cut short. Export it again.") from None
    readable = [field for field in fields if field[1] in "CNFDL" or field[2].dtype.kind != "S"]
    texts = [[header for header, _, _ in readable], *(cells.tolist() for _, kind, cells in readable if kind == "C")]
    evidence = b"\n".join(cell for cells in texts for cell in cells if not cell.isascii()).replace(b"\0", b"")
    if encoding is None and evidence.decode(errors="ignore").encode() != evidence:
        encoding = _CODE_PAGES.get(data[29])
    found = as_utf8(name, evidence + b"\n", encoding)[1] if evidence else "utf-8"
    headers = [header.decode(found, "replace") for header, _, _ in readable]
    table = table_from_columns(name, headers, [_column(kind, cells, found) for _, kind, cells in readable])
    notes = []
    if left := [header.decode(found, "replace") for header, *_ in fields if header not in texts[0]]:
        notes.append(Finding("unread-columns", f"Left out {words.listed(left)} of {name}: memo or binary fields."))
    return replace(table, findings=tuple(notes), source={"encoding": found}), is_live


def _fields(entries: bytes, records: NDArray[np.uint8]) -> list[tuple[bytes, str, NDArray[Any]]]:
    fields, at = [], 1
    for place in range(0, len(entries), _ENTRY):
        if entries[place] == ord("\r"):
            break
        header, kind, size = (
            entries[place : place + 11].partition(b"\0")[0],
            chr(entries[place + 11]),
            entries[place + 16],
        )
        size += 256 * entries[place + 17] if kind == "C" else 0
        form = _BINARY[kind] if kind in _BINARY and np.dtype(_BINARY[kind]).itemsize == size else f"S{size}"
        cells = np.frombuffer(records[:, at : at + size].tobytes(), form).reshape(len(records))
        fields.append((header, kind, cells))
        at += size
    return fields


def _column(kind: str, cells: NDArray[Any], encoding: str) -> pl.Series:
    if kind in _BINARY:
        return pl.Series(cells)
    decoded = pl.Series([cell.decode(encoding, "replace") for cell in cells.tolist()], dtype=pl.String)
    text = decoded.str.strip_chars(" \0").replace("", None)
    if kind == "D":
        return text.str.to_date("%Y%m%d", strict=False)
    if kind == "L":
        return text.str.to_uppercase().replace_strict({"T": True, "Y": True, "F": False, "N": False}, default=None)
    if kind == "C":
        return text
    # A field of asterisks is a blank.
    numbers, whole = text.str.replace(",", ".").cast(pl.Float64, strict=False), text.cast(pl.Int64, strict=False)
    return whole if whole.count() == numbers.count() else numbers
