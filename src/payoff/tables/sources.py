"""Get a file's bytes, unpack them, and turn them into UTF-8."""

import codecs
import gzip
import io
import sys
import zipfile
import zlib
from pathlib import Path
from typing import IO

from payoff.errors import InputError, suggest
from payoff.tables.addresses import scheme, without_secrets
from payoff.tables.limits import check_bytes

_ZIP, GZIP, _OLD_EXCEL = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
UNPACKING_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)

_ASCII_EVIDENCE = 2**16


def read_bytes(path: Path) -> bytes:
    if scheme(str(path)):
        raise InputError(f"{without_secrets(str(path))} is an address, where a file is needed. Download it first.")
    try:
        check_bytes(path.name, path.stat().st_size)
        with path.open("rb") as file:
            # A pipe has no size to check beforehand.
            return file.read() if path.is_file() else read_within_limit(path.name, file)
    except FileNotFoundError:
        others = [other.name for other in path.parent.glob("*") if other.suffix == path.suffix]
        hint = suggest(path.name, others, "files there") if others else "Check the path."
        raise InputError(f'there is no file "{path}". {hint}') from None
    except OSError as error:
        raise InputError(f'cannot read "{path}": {error.strerror}. Give the path of a file.') from error


def read_standard_input(name: str) -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError('"-" reads a table from standard input, and nothing is piped in. Pipe one in, or name a file.')
    return read_within_limit(name, sys.stdin.buffer)


def read_within_limit(name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    whole = io.BytesIO()
    while chunk := stream.read(2**24):
        whole.write(chunk)
        check_bytes(name, whole.tell())
    return whole.getvalue()


def unpack(name: str, data: bytes) -> bytes:
    """What a gzip holds; other bytes as they are."""
    if not data.startswith(GZIP):
        return data
    try:
        with gzip.open(io.BytesIO(data)) as packed:
            return read_within_limit(name, packed)
    except UNPACKING_ERRORS as error:
        raise InputError(f"cannot unpack {name} ({error}). Unpack it yourself, or fetch it again.") from error


def is_archive(head: bytes) -> bool:
    """A zip, a tar or a workbook, which can only be read whole."""
    return head.startswith((_ZIP, _OLD_EXCEL)) or is_tar(head)


def is_tar(head: bytes) -> bool:
    return head[257:265] in (b"ustar\x0000", b"ustar  \0")


def is_workbook(data: bytes) -> bool:
    if not data.startswith(_ZIP):
        return data.startswith(_OLD_EXCEL)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())
    except UNPACKING_ERRORS:
        return False


def as_utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it had."""
    import chardet

    # The start of a file says all there is to know, unless a byte beyond ASCII comes later.
    evidence = _ASCII_EVIDENCE if data.isascii() else len(data) + 1
    found = (
        encoding or chardet.detect(data, max_bytes=evidence, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    )
    if found is None:
        raise InputError(f"{name} is not a table that Payoff reads. Save it as CSV, or name its --encoding.")
    try:
        # These need no converting, and chardet has checked all but a last character that is cut short.
        if encoding is None and codecs.lookup(found).name in ("ascii", "utf-8") and data[-1:].isascii():
            return data, found
        return data.decode(found).removeprefix("\ufeff").encode(), found
    except (LookupError, UnicodeError) as error:
        raise InputError(f"cannot read {name} as {found} ({error}). Name its encoding with --encoding.") from error
