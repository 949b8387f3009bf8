"""Like files as one table."""

import hashlib
from dataclasses import replace

import numpy as np
import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.tables.column import Field
from payoff.tables.dates import SECONDS_A_DAY
from payoff.tables.table import Table


def stack_tables(name: str, tables: list[Table]) -> Table:
    parts = [table for table in tables if len(table)] or tables[:1]
    first = parts[0]
    matched = [matching_columns(first, part) for part in parts]
    spelt_alike = all(len(set(habit) - {None}) < 2 for habit in zip(*(part.spelling for part in parts), strict=True))
    columns, notes = [], [note for part in parts for note in part.findings]
    for place, column in enumerate(first.names):
        cells = [part.stored.get_column(names[place]) for part, names in zip(parts, matched, strict=True)]
        if not spelt_alike or len({each.dtype for each in cells if each.count()}) > 1:
            fields = [part.typed(names[place]) for part, names in zip(parts, matched, strict=True)]
            notes += [note for field in fields for note in field.findings]
            cells = _on_one_scale(cells, fields)
        dtype = next((each.dtype for each in cells if each.count()), pl.String)
        columns.append(pl.concat([each.alias(column).cast(dtype) for each in cells]))

    files = [table.name for table in tables]
    note = Finding("stacked", f"Read {words.count(len(files), 'file')} as one: {words.listed(files)}.", routine=True)
    digest = hashlib.sha256("".join(table.source.get("sha256", "") for table in tables).encode()).hexdigest()
    shared = {key: value for key, value in first.source.items() if all(p.source.get(key) == value for p in parts)}
    return replace(
        first,
        name=name,
        stored=pl.DataFrame(columns),
        lines=np.concatenate([np.arange(len(part)) + 1 if part.lines is None else part.lines for part in parts]),
        damaged=np.concatenate([~part.sound_rows() for part in parts]),
        findings=(note, *dict.fromkeys(notes)),
        source={**shared, "files": files, "sha256": digest},
        parts=tuple((part.name, len(part)) for part in parts),
    )


def matching_columns(first: Table, other: Table) -> list[str]:
    found = [other.find(name) for name in first.names]
    lacking = [name for name, match in zip(first.names, found, strict=True) if match is None]
    extra = [name for name in other.names if name not in found]
    if lacking or extra:
        differences = [
            f"{verb} {words.listed(names)}" for verb, names in (("lacks", lacking), ("adds", extra)) if names
        ]
        raise InputError(
            f"{other.name} is not like {first.name}: it {' and '.join(differences)}. "
            'Give them the same columns, or pick like files with a pattern such as "sales-*.csv".'
        )
    return [match for match in found if match is not None]


def _on_one_scale(cells: list[pl.Series], fields: list[Field]) -> list[pl.Series]:
    """Where the files spell numbers or dates differently, each is read by its own spelling first."""
    kinds = {field.kind for field in fields if field.distinct}
    if kinds == {"number"} and not fields[0].column.order:
        return [field.values.cast(pl.Float64) for field in fields]
    if kinds == {"date"}:
        milliseconds = [(field.values.cast(pl.Float64) * 1000 * SECONDS_A_DAY).round() for field in fields]
        return [each.cast(pl.Int64).cast(pl.Datetime("ms")) for each in milliseconds]
    return [each.cast(pl.String) for each in cells]
