"""Fetch a file's bytes, unpack them, and turn them into UTF-8."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path
from typing import IO

import chardet

from payoff import words
from payoff.errors import InputError, suggest
from payoff.tables.limits import MAX_UNPACKED_BYTES


def read_bytes(path: Path) -> bytes:
    try:
        _check_size(path.name, path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        others = [other.name for other in path.parent.glob("*" + path.suffix)] if path.suffix.isascii() else []
        hint = suggest(path.name, others, "files there") if others else "Check the path."
        raise InputError(f'there is no file "{path}". {hint}') from None
    except OSError as error:
        raise InputError(f'cannot read "{path}": {error.strerror}. Give the path of a file.') from error


def unpack(name: str, data: bytes) -> bytes:
    """The one file inside a zip or gzip; other bytes as they are."""
    try:
        if data.startswith(b"\x1f\x8b"):
            with gzip.open(io.BytesIO(data)) as packed:
                return _read_within_limit(name, packed)  # type: ignore[arg-type]
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                member = _only_member(name, archive)
                _check_size(name, member.file_size)
                return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(f"cannot unpack {name} ({error}). Unpack it yourself, or fetch it again.") from error
    return data


def _only_member(name: str, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.lower().startswith((".", "readme", "licen"))
    ]
    if len(members) != 1:
        held = words.listed([member.filename for member in members]) or "no table"
        raise InputError(f"{name} holds {held}. Unpack it and name one table.")
    return members[0]


def _read_within_limit(name: str, packed: IO[bytes]) -> bytes:
    unpacked = io.BytesIO()
    while chunk := packed.read(2**24):
        unpacked.write(chunk)
        _check_size(name, unpacked.tell())
    return unpacked.getvalue()


def _check_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} is over {MAX_UNPACKED_BYTES // 2**30} GB unpacked, the limit. Split it or sample it.")


def as_utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it had."""
    encoding = (
        encoding
        or chardet.detect(data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    )
    if encoding is None:
        raise InputError(f"{name} is not a table that Payoff reads. Save it as CSV, or name its --encoding.")
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode(), encoding
    except (LookupError, UnicodeError) as error:
        raise InputError(f"cannot read {name} as {encoding} ({error}). Name its encoding with --encoding.") from error
