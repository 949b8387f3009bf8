"""The tables of a query: what each is called, and its columns as SQL should see them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from payoff.errors import InputError
from payoff.options import Reading, Source, names
from payoff.tables.column import Column, Field
from payoff.tables.dates import SECONDS_A_DAY
from payoff.tables.identifiers import is_named_as_code
from payoff.tables.kinds import glance
from payoff.tables.read import for_another_table, read_table
from payoff.tables.table import Table


def name_sources(given: Sequence[Source]) -> dict[str, Source]:
    if not given:
        raise InputError('query needs a table after the SQL, as in: payoff query "SELECT * FROM orders" orders.csv')
    sources: dict[str, Source] = {}
    for name, source in _with_names(given):
        if name.casefold() in map(str.casefold, sources):
            raise InputError(f'two tables would be called "{name}". Give one its own name, as in other=PATH.')
        sources[name] = source
    return sources


def _with_names(given: Sequence[Source]) -> Iterator[tuple[str, Source]]:
    for place, source in enumerate(given, 1):
        if isinstance(source, Mapping):
            yield from ((str(name), each) for name, each in source.items())
        elif not isinstance(source, str | os.PathLike):
            yield f"t{place}", source
        else:
            name, _, path = str(source).partition("=")
            is_named = path and name.isidentifier() and not Path(source).exists()
            yield (name, path) if is_named else (_stem(str(source)), source)


def _stem(source: str) -> str:
    path = Path(source.partition("?")[0] if "://" in source else source)
    return "stdin" if source == "-" else Path(path.stem).stem if path.suffix.lower() in (".gz", ".zip") else path.stem


def read_tables(sources: Mapping[str, Source], options: Reading) -> dict[str, Table]:
    """A --kind holds in whichever tables have its column."""
    _check_reading(sources, options)
    if len(sources) == 1:
        return {name: read_table(source, options, frame_name=name) for name, source in sources.items()}
    tables, kinds = {}, names(options, "kind")
    unmatched = set(kinds)
    for name, source in sources.items():
        tables[name] = read_table(source, for_another_table(options), frame_name=name)
        if own := [kind for kind in kinds if tables[name].find(kind.rpartition("=")[0])]:
            tables[name] = read_table(source, {**options, "kind": own}, frame_name=name)
            unmatched -= set(own)
    if unmatched:
        raise InputError(f'--kind "{min(unmatched)}" names no column of these tables. Write it as COL=KIND.')
    return tables


def _check_reading(sources: Mapping[str, Source], options: Reading) -> None:
    if names(options, "order"):
        raise InputError(
            "--order would turn the labels into ranks. Drop it, and sort in the SQL: "
            "ORDER BY list_position(['low', 'mid', 'high'], COL)."
        )
    for option, clause in (("where", "WHERE"), ("derive", "SELECT")):
        if len(sources) > 1 and options.get(option):
            raise InputError(f"--{option} is for one table, and there are {len(sources)}. Write it in the {clause}.")


def typed_frames(tables: Mapping[str, Table], wanted: set[str] | None) -> dict[str, pl.DataFrame]:
    """Columns that are not `wanted` are blank. They are there for DuckDB to suggest, after a slip of spelling."""
    columns = {name: _typed_columns(table, wanted) for name, table in tables.items()}
    # Codes that are plain whole numbers should sort as numbers, unless they may be joined to ones such as 007.
    whole = {
        (name, cells.name): None if cells.name in tables[name].overrules.kinds else _as_whole_numbers(cells)
        for name in tables
        for cells in columns[name]
        if cells.dtype == pl.String
    }
    textual = {column.casefold() for (_, column), numbers in whole.items() if numbers is None}
    return {
        name: pl.DataFrame(
            [cells if cells.name.casefold() in textual else whole.get((name, cells.name), cells) for cells in table]
        )
        for name, table in columns.items()
    }


def _typed_columns(table: Table, wanted: set[str] | None) -> list[pl.Series]:
    # DuckDB calls the second of two names that differ in case `name_1`.
    is_all = wanted is None or len(set(map(str.casefold, table.names))) < len(table.names)
    fields = table.fields([name for name in table.names if is_all or name.casefold() in (wanted or ())])
    typed = {field.name: _typed(table, field) for field in fields}
    return [typed[cells.name] if cells.name in typed else _placeholder(cells) for cells in table.cells]


def _placeholder(cells: pl.Series) -> pl.Series:
    """In the same chunks as the cells, or handing the frame to DuckDB would copy every column."""
    return pl.concat(map(pl.Series(dtype=pl.Boolean).clear, cells.chunk_lengths())).alias(cells.name)


def _typed(table: Table, field: Field) -> pl.Series:
    stored, values = table.cells.get_column(field.name).alias("cell"), field.values.alias("cell")
    if stored.dtype == pl.Boolean:
        values = stored
    elif field.name not in table.overrules.kinds and _holds_codes(field, stored):
        values = table.typed_as(Column(field.name, "id")).values
    elif field.kind == "date" and (values == values.floor()).all():
        values = values.cast(pl.Int32).cast(pl.Date)
    elif field.kind == "date":
        values = (values * SECONDS_A_DAY * 1000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
    elif field.kind == "number" and (values == values.floor()).all():
        # A float holds only 15 digits for certain.
        whole = (values if (values.abs() < 2**53).all() else stored).cast(pl.Int64, strict=False)
        values = whole if whole.cast(pl.Float64).equals(values) else values
    return values.alias(field.name)


def _holds_codes(field: Field, stored: pl.Series) -> bool:
    """However few its values, a column to join on must keep a1 apart from A1, and 007 from 7."""
    if stored.dtype != pl.String or field.kind not in ("category", "number"):
        return False
    return is_named_as_code(field.name) or bool(glance(stored).str.contains(r"^0[0-9]{2,}$").any())


def _as_whole_numbers(cells: pl.Series) -> pl.Series | None:
    text = cells.alias("cell")
    for part in (glance(text), text):
        numbers = part.cast(pl.Int64, strict=False)
        if not numbers.count() or not numbers.cast(pl.String).equals(part):
            return None
    return numbers.alias(cells.name)
