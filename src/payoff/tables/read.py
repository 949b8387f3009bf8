"""The one reader: any source of a table in, a Table out."""

import hashlib
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import cast, get_args

from payoff.errors import InputError
from payoff.findings import Finding
from payoff.options import Reading, Source, names
from payoff.tables.column import Kind
from payoff.tables.delimited import read_delimited
from payoff.tables.frames import read_frame, read_parquet
from payoff.tables.sources import as_utf8, read_bytes, unpack
from payoff.tables.table import Overrules, Table


def read_table(source: Source, options: Reading, *, frame_name: str = "the table") -> Table:
    is_path = isinstance(source, str | PathLike)
    table = _read_file(Path(source).expanduser(), options) if is_path else read_frame(frame_name, source)
    if not len(table) or not table.names:
        raise InputError(f"{table.name} has no rows. Give a table with a header and at least one row.")
    source_facts = {"name": table.name, "rows": len(table), "columns": len(table.names), **table.source}
    return replace(table, source=source_facts, overrules=_overrules(table, options))


def for_another_table(options: Reading) -> Reading:
    """The options that carry over to a second table, whose columns take their kinds from the first."""
    return cast(Reading, {option: value for option, value in options.items() if option != "kind"})


def _read_file(path: Path, options: Reading) -> Table:
    stored = read_bytes(path)
    fingerprint = {"sha256": hashlib.sha256(stored).hexdigest()}
    data = unpack(path.name, stored)
    del stored
    if data.startswith(b"PAR1"):
        return replace(read_parquet(path.name, data), source=fingerprint)
    data, encoding = as_utf8(path.name, data, options.get("encoding"))
    table = read_delimited(path.name, data, options.get("separator"))
    notes = table.findings
    if "encoding" not in options and not encoding.lower().startswith(("utf", "ascii")):
        message = f"Read {path.name} as {encoding}. If its accents look wrong, name another with --encoding."
        notes = (*notes, Finding("encoding", message, routine=True))
    return replace(table, findings=notes, source={**table.source, "encoding": encoding, **fingerprint})


def _overrules(table: Table, options: Reading) -> Overrules:
    decimal = options.get("decimal")
    if decimal not in (None, ".", ","):
        raise InputError(f'--decimal is "." or ",", not "{decimal}".')
    kinds: dict[str, Kind] = {}
    for setting in names(options, "kind"):
        column, _, kind = setting.rpartition("=")
        if kind not in get_args(Kind):
            raise InputError(f'--kind takes COL=KIND, with one of {", ".join(get_args(Kind))}; not "{setting}".')
        kinds[table.resolve(column, "--kind")] = cast(Kind, kind)
    return Overrules(decimal, options.get("day_first"), names(options, "missing"), kinds)
