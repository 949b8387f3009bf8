"""The rows to compare with: identifiers, a table of them or of whole rows, or a condition."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from payoff import options as given
from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError, suggest
from payoff.findings import Finding
from payoff.learning.unlabelled import Unlabelled
from payoff.tables import addresses
from payoff.tables.amounts import condition_holds
from payoff.tables.deriving import derive_again
from payoff.tables.frames import table_from_columns
from payoff.tables.labels import identifier_keys, read_identifiers
from payoff.tables.read import read_table
from payoff.tables.table import Table


@dataclass(frozen=True)
class Examples:
    # Rows of the table, and rows from outside it, which are numbered after them.
    inside: Ints
    outside: Table | None
    # What each row is called, those outside included.
    names: pl.Series
    findings: list[Finding] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    @property
    def rows(self) -> Ints:
        return np.append(self.inside, np.arange(len(self.names) - len(self.outside or ()), len(self.names)))


def read_examples(described: Unlabelled, identifier: str | None, options: Any) -> Examples:
    table = described.table
    numbers = (table.origin[1] if table.origin else np.arange(len(table))) + 1
    names = read_identifiers(table, identifier) if identifier else pl.Series(numbers)
    if "like" in options:
        if "to" in options:
            raise InputError("--to and --like both choose the examples. Drop one of them.")
        if not (holds := condition_holds(options["like"], table, "--like")).any():
            raise InputError(f'no row of {table.name} meets --like "{options["like"]}". Check its values and spelling.')
        return Examples(np.flatnonzero(holds), None, names)
    if "to" not in options:
        return Examples(np.zeros(0, int), None, names)
    to, names = options["to"], names.cast(pl.String)
    if hasattr(type(to), "columns"):
        return _from_table(described, identifier, names, read_table(to, {}, frame_name="the table of examples"), [])
    wanted = pl.Series(to if isinstance(to, pl.Series) else given.names(options, "to"), dtype=pl.String)
    if wanted.is_empty():
        raise InputError("--to is an empty list. Name at least one row, or drop it.")
    inside, found = _matched(names, wanted.str.strip_chars())
    if found.all():
        return Examples(inside, None, names)
    missing = wanted.filter(~found)
    if len(wanted) == 1 and (files := addresses.local_files(wanted[0])):
        spelling: Any = {name: options[name] for name in ("decimal", "day_first", "missing") if name in options}
        return _from_table(described, identifier, names, read_table(wanted[0], spelling), files)
    if str(options.get("distance")).lower() == "edit" and len(described.fields) == 1:
        typed = table_from_columns("--to", [described.fields[0].name], [missing])
        return Examples(inside, typed, pl.concat([names, missing]))
    among = f"{table.name}{' that meets --where' * ('where' in options)}"
    if identifier is None:
        raise InputError(
            f'--to "{missing[0]}" is no file, nor the number of a row of {among}. Name a column with --id.'
        )
    hint = suggest(missing[0], names.drop_nulls().head(20_000).to_list(), "values")
    raise InputError(f'--to "{missing[0]}" is no file, and no row of {among} has it as its {identifier}. {hint}')


def _matched(names: pl.Series, wanted: pl.Series) -> tuple[Ints, pl.Series]:
    """The rows that are wanted, and which of the wanted were found: as typed or, failing that, as 7 is 007."""
    rows = names.is_in(wanted.implode()).fill_null(False)
    found = wanted.is_in(names.filter(rows).implode()).fill_null(False)
    if not found.all():
        keys, wanted_keys = identifier_keys(names), identifier_keys(wanted)
        rows |= keys.is_in(wanted_keys.filter(~found).implode()).fill_null(False)
        found = wanted_keys.is_in(keys.filter(rows).implode()).fill_null(False)
    return np.flatnonzero(rows.to_numpy()), found


def _from_table(
    described: Unlabelled, identifier: str | None, names: pl.Series, listed: Table, files: list[Path]
) -> Examples:
    """Listed rows that the table has are read from the table. The others need every compared column."""
    listed = derive_again(listed, described.table.derivations)
    lacking = [field.name for field in described.fields if not listed.find(field.name)]
    column = listed.find(identifier) if identifier else None
    if column is None and lacking and len(listed.names) > 1:
        raise InputError(
            f"{listed.name} lacks {words.listed(lacking)}. Add what it lacks, or a column of identifiers named by --id."
        )
    if column is None and not lacking:
        wanted = pl.Series([f"{listed.name}, row {row + 1}" for row in range(len(listed))])
    else:
        wanted = read_identifiers(listed, column or listed.names[0], "--to")
        # In a bare list, the first identifier can pass for a header.
        header = pl.Series([listed.headers[0].strip()])
        if column is None and _matched(names, header)[1].all():
            wanted = pl.concat([header, wanted])
    inside, found = _matched(names, wanted)
    unknown, notes = wanted.filter(~found), listed.all_findings()
    if len(unknown) and not lacking:
        outside = listed.take(np.flatnonzero(~found.to_numpy()))
        return Examples(inside, outside, pl.concat([names, unknown]), notes, files)
    if not len(inside):
        raise InputError(f"nothing in {listed.name} identifies a row of {described.table.name}. Check --id.")
    if len(unknown := unknown.drop_nulls()):
        shown = words.listed(unknown.head(4).to_list(), 4, len(unknown))
        message = f"Left out {words.count(len(unknown), 'example')} that {described.table.name} lacks: {shown}."
        notes.append(Finding("unknown-example", message))
    return Examples(inside, None, names, notes, files)
