"""A file's bytes as a table, in whichever format they turn out to be."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from payoff.errors import InputError
from payoff.findings import Finding
from payoff.options import Reading
from payoff.tables.delimited import read_delimited
from payoff.tables.frames import read_parquet
from payoff.tables.prose import documents_among
from payoff.tables.sources import as_utf8, is_archive, is_workbook, unpack
from payoff.tables.table import Table

_HEAD_BYTES = 2**16
_JSON = re.compile(rb'\s*(\[\s*)?(\{\s*"|\[\s*["\d])')
_ARFF = re.compile(rb"(\s|%[^\r\n]*[\r\n])*@relation\b", re.IGNORECASE)
# A version, a date, and at byte 32 the first field's name and type.
_DBASE = re.compile(rb"[\x03\x04\x30-\x32\x83\x8b\xf5].[\0-\x0c][\0-\x1f].{8}\0\0.{18}[^\0].{10}[A-Z]", re.DOTALL)
_MARKUP = re.compile(rb"\s*<(!doctype|html|\?xml|table|head|body)\b", re.IGNORECASE)


class CarriedOver(str):
    """A --sheet that was given for another table, and that this workbook need not have."""


def read_file(name: str, stored: bytes, options: Reading) -> Table:
    with ThreadPoolExecutor(1) as beside:
        digest = beside.submit(hashlib.sha256, stored)
        table = _read_unpacked(name, unpack(name, stored), options)
    return replace(table, source={**table.source, "sha256": digest.result().hexdigest()})


def _read_unpacked(name: str, data: bytes, options: Reading) -> Table:
    if is_archive(data) and not is_workbook(data):
        from payoff.tables.archives import open_archive
        from payoff.tables.formats.documents import read_documents

        archive = open_archive(name, data)
        if documents := documents_among(archive.paths, archive.head):
            return read_documents(name, documents, archive.paths, archive.read, options.get("encoding"))
        data = archive.read(archive.only_file())
    if is_parquet(data):
        return read_parquet(name, data)
    if is_dbase(data):
        from payoff.tables.formats.dbase import read_dbase

        return read_dbase(name, data, options.get("encoding"))[0]
    if is_workbook(data):
        from payoff.tables.formats.workbook import read_workbook

        return read_workbook(name, data, options, sheet_may_lack=isinstance(options.get("sheet"), CarriedOver))
    data, encoding = as_utf8(name, data, options.get("encoding"))
    table = _read_text(name, data, options)
    notes = (*table.findings, *encoding_notes(name, encoding, options))
    return replace(table, findings=notes, source={**table.source, "encoding": encoding})


def encoding_notes(name: str, encoding: str, options: Reading) -> list[Finding]:
    if "encoding" in options or encoding.lower().startswith(("utf", "ascii")):
        return []
    message = f"Read {name} as {encoding}. If its accents look wrong, name another with --encoding."
    return [Finding("encoding", message, routine=True)]


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1") and b"\0" in head[:_HEAD_BYTES]


def is_dbase(head: bytes) -> bool:
    return bool(_DBASE.match(head))


def is_delimited(name: str, head: bytes, options: Reading) -> bool:
    """`head` is the start of a text, in UTF-8."""
    return not (_is_json(name, head, options) or _ARFF.match(head) or _MARKUP.match(head))


def _is_json(name: str, head: bytes, options: Reading) -> bool:
    is_named_json = re.search(r"\.(jsonl?|ndjson)(\.gz|\.zip)?$", name.lower())
    return bool(is_named_json or ("separator" not in options and _JSON.match(head)))


def _read_text(name: str, data: bytes, options: Reading) -> Table:
    head = data[:_HEAD_BYTES]
    if _is_json(name, head, options):
        from payoff.tables.formats.json_records import read_json

        return read_json(name, data, options)
    if _ARFF.match(head):
        from payoff.tables.formats.arff import read_arff

        return read_arff(name, data)
    if _MARKUP.match(head):
        raise InputError(f"{name} is a web page or XML, such as a sign-in page. Export the table as CSV or .xlsx.")
    return read_delimited(name, data, options.get("separator"), options.get("header"))
