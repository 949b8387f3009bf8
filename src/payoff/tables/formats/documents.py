"""A folder or archive of text documents as a table: a file a row, a subfolder a label."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables import addresses
from payoff.tables.frames import table_from_columns
from payoff.tables.limits import check_bytes
from payoff.tables.prose import is_about_the_rest
from payoff.tables.sources import as_utf8, read_bytes
from payoff.tables.table import Overrules, Table

_SPLITS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}


def read_folder(name: str, folder: Path, documents: list[str], encoding: str | None) -> Table:
    check_bytes(name, sum((folder / path).stat().st_size for path in documents))
    return read_documents(name, documents, addresses.files_within(folder), lambda at: read_bytes(folder / at), encoding)


def read_documents(
    name: str, documents: list[str], every_file: list[str], read: Callable[[str], bytes], encoding: str | None
) -> Table:
    texts, guessed, digest = {}, {}, hashlib.sha256()
    for path in sorted(documents, key=addresses.as_people_sort):
        data = read(path)
        digest.update(_shown(path).encode() + b"\0" + data)
        if decoded := _decoded(path, data, encoding):
            texts[path] = decoded[0].replace("\r\n", "\n").replace("\r", "\n").strip() or None
            if not encoding and not decoded[1].lower().startswith(("utf", "ascii")):
                guessed[path] = decoded[1]
    paths = list(map(_shown, texts))
    labels = _labels(paths)
    labelled_as = {"label": labels} if any(labels) else {}
    columns: dict[str, Sequence[str | None]] = {"document": paths, **labelled_as, "text": list(texts.values())}
    table = table_from_columns(name, list(columns), [pl.Series(cells, dtype=pl.String) for cells in columns.values()])

    labelled = ", each labelled by its folder" if any(labels) else ""
    notes = [Finding("documents", f"Read {words.count(len(paths), 'document')} as rows{labelled}.", routine=True)]
    if left := [_shown(path) for path in every_file if path not in texts and not is_about_the_rest(path)]:
        message = f"Left out {words.count(len(left), 'file')} of {name}, as not plain text: {words.listed(left)}."
        notes.append(Finding("not-documents", message))
    if guessed:
        listed = words.listed([f"{_shown(path)} as {found}" for path, found in guessed.items()], 3)
        notes.append(Finding("encoding", f"Read {listed}. If accents look wrong, pass --encoding.", routine=True))
    declared = Overrules(declared={"document": "id", "label": "category", "text": "text"})
    return replace(table, findings=tuple(notes), overrules=declared, source={"sha256": digest.hexdigest()})


def _shown(path: str) -> str:
    """A file's name need not be UTF-8."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _decoded(path: str, data: bytes, encoding: str | None) -> tuple[str, str] | None:
    """The text and its encoding, or None for a file that is not text. An encoding given is for those not in UTF-8."""
    try:
        if b"\0" not in data:
            return data.decode("utf-8-sig"), "utf-8"
    except UnicodeError:
        pass
    try:
        text, found = as_utf8(path, data, encoding)
    except InputError:
        if encoding:
            raise
        return None
    return None if b"\0" in text else (text.decode(), found)


def _labels(paths: list[str]) -> list[str | None]:
    """The first folder that tells documents apart, below any that wrap them all or split them into train and test."""
    folders = [path.split("/")[:-1] for path in paths]
    while True:
        tops = Counter(each[0] for each in folders if each)
        is_wrapper = len(tops) == 1 and tops.total() > len(folders) / 2
        is_split = {top.lower() for top in tops} <= _SPLITS and any(each[1:] for each in folders)
        if not (is_wrapper or is_split):
            return [each[0] if each else None for each in folders]
        folders = [each[1:] for each in folders]
