"""The one reader: any source of a table in, a Table out."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import cast, get_args

from payoff.errors import InputError
from payoff.options import Reading, Source, names
from payoff.tables import addresses
from payoff.tables.column import Kind
from payoff.tables.deriving import derive, derive_again, keep_where, keep_where_again
from payoff.tables.files import CarriedOver, read_file
from payoff.tables.frames import read_frame
from payoff.tables.limits import check_bytes
from payoff.tables.ranks import check_order, parse_order
from payoff.tables.sources import read_bytes, read_standard_input
from payoff.tables.table import Table

# Turns one file's name and bytes into a table.
Parse = Callable[[str, bytes, Reading], Table]


def read_table(source: Source, options: Reading, *, frame_name: str = "the table", parse: Parse = read_file) -> Table:
    is_named = isinstance(source, str | os.PathLike)
    table = _read_named(os.fspath(source), options, parse) if is_named else read_frame(frame_name, source)
    if not len(table) or not table.names:
        raise InputError(f"{table.name} has no rows. Give a table with a header and at least one row.")
    facts = {"name": table.name, "rows": len(table), "columns": len(table.names), **table.source}
    table = as_told(replace(table, source=facts), options)
    return keep_where(table, options["where"]) if "where" in options else table


def as_told(table: Table, options: Reading) -> Table:
    """The table with the spellings, kinds and derived columns that the options give."""
    return derive(_with_kinds(_with_spellings(table, options), options), names(options, "derive"))


def read_history_and_new(history: Source, new: Source | None, options: Reading) -> tuple[Table, Table | None]:
    """A table, and another like it, such as the one to decide on."""
    first = read_table(history, options)
    return first, None if new is None else read_like(first, new, options)


def read_like(first: Table, new: Source, options: Reading) -> Table:
    second = derive_again(read_table(new, for_another_table(options), frame_name="the new table"), first.derivations)
    return keep_where_again(second, options["where"]) if "where" in options else second


def for_another_table(options: Reading) -> Reading:
    """The options that carry over to a second table, whose columns take their kinds from the first."""
    carried = cast(
        Reading,
        {option: value for option, value in options.items() if option not in ("kind", "order", "derive", "where")},
    )
    if "sheet" in carried:
        carried["sheet"] = CarriedOver(carried["sheet"])
    return carried


def _read_named(source: str, options: Reading, parse: Parse) -> Table:
    if addresses.scheme(source) not in (None, "sqlite") and addresses.has_unclear_login(source):
        raise InputError(
            f"cannot tell the login from the host in {addresses.without_secrets(source)}. "
            "Apart from the address's own marks, write / as %2F, ? as %3F, # as %23 and @ as %40."
        )
    source, part = addresses.split_part(source)
    name = addresses.short_name(source)
    if part is not None:
        options = {**options, "sheet": part, "query": part}
    if documents := addresses.documents_in(source):
        from payoff.tables.formats.documents import read_folder

        return read_folder(name, addresses.local_path(source), documents, options.get("encoding"))
    if addresses.is_database(source):
        from payoff.tables.formats.database import read_database

        return read_database(name, source, options.get("query"), options.get("decimal"))
    if addresses.scheme(source):
        from payoff.tables.web import fetch

        return parse(name, fetch(name, source), options)
    if source == addresses.STANDARD_INPUT:
        return parse(name, read_standard_input(name), options)
    return _read_files(name, source, options, parse)


def _read_files(name: str, source: str, options: Reading, parse: Parse) -> Table:
    path, files = addresses.local_path(source), addresses.local_files(source)
    if not files and (os.path.isdir(path) or "*" in source):  # noqa: PTH112
        raise InputError(f'found no table in "{source}". Name a file, or a pattern such as "exports/*.csv".')
    if len(files) < 2:
        file = files[0] if files else path
        return parse(file.name, read_bytes(file), options)

    from payoff.tables.stacking import stack_tables

    check_bytes(name, sum(file.stat().st_size for file in files))
    parts = [parse(part, read_bytes(file), options) for part, file in zip(part_names(files), files, strict=True)]
    return stack_tables(name, [_with_spellings(part, options) for part in parts])


def part_names(files: list[Path]) -> list[str]:
    folder = Path(os.path.commonpath([file.absolute().parent for file in files]))
    return [file.absolute().relative_to(folder).as_posix() for file in files]


def _with_spellings(table: Table, options: Reading) -> Table:
    if options.get("decimal") not in (None, ".", ","):
        raise InputError(f'--decimal is "." or ",", not "{options["decimal"]}".')
    decimal = table.overrules.decimal or options.get("decimal")
    said = replace(
        table.overrules, decimal=decimal, day_first=options.get("day_first"), missing=names(options, "missing")
    )
    return replace(table, overrules=said)


def _with_kinds(table: Table, options: Reading) -> Table:
    kinds: dict[str, Kind] = {}
    for setting in names(options, "kind"):
        column, _, kind = setting.rpartition("=")
        if kind not in get_args(Kind):
            raise InputError(f'--kind takes COL=KIND, with one of {", ".join(get_args(Kind))}; not "{setting}".')
        kinds[table.resolve(column, "--kind")] = cast(Kind, kind)
    orders = {}
    for setting in names(options, "order"):
        column, levels = parse_order(setting, table.find)
        orders[table.resolve(column, "--order")] = levels
    table = replace(table, overrules=replace(table.overrules, kinds=kinds, orders=orders))
    for column in orders:
        check_order(table.typed(column), table.stored.get_column(column))
    return table
