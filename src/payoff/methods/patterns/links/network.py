"""Read a table of links as a graph with named nodes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.patterns.links.graph import Graph
from payoff.options import Reading, Source
from payoff.tables.categories import is_blank_mark
from payoff.tables.column import Column, looked_up
from payoff.tables.identifiers import name_words
from payoff.tables.read import read_table
from payoff.tables.table import Table

_END_WORDS = {"--source": {"source", "src", "from"}, "--destination": {"destination", "dest", "dst", "to", "target"}}


@dataclass(frozen=True)
class Network:
    table: Table
    # Sorted, so that nothing depends on the order of the rows.
    names: pl.Series
    graph: Graph
    findings: tuple[Finding, ...]


def labels_in(table: Table, column: str) -> pl.Series:
    labels = table.typed_as(Column(column, "id")).values.alias("node")
    others = labels.filter(~labels.str.contains(r"^-?\d+(\.0)?$")).unique()
    if len(others) and is_blank_mark(others).all():
        # Among numbers, NaN or #REF! is a blank. As a node it would join strangers.
        labels = labels.set(labels.is_in(others.to_list()), None)
    # One blank makes pandas write a column of whole numbers as 12.0, which is still node 12.
    return labels.str.strip_suffix(".0") if labels.str.contains(r"^-?\d+\.0$").all() else labels


def numbered(labels: pl.Series, names: pl.Series) -> Ints:
    """Each label's place in `names`, or -1."""
    return looked_up(labels, names, pl.Series(np.arange(len(names)))).fill_null(-1).to_numpy()


def read_network(given: Source, source: str | None, destination: str | None, options: Reading) -> Network:
    table = read_table(given, options)
    columns = _end_columns(table, source, destination)
    ends = [labels_in(table, column) for column in columns]
    names = pl.concat(ends).drop_nulls().unique()
    is_guessed = table.lines is not None and "header" not in options and source is None and destination is None
    if is_guessed and names.is_in([name.strip() for name in table.headers]).any():
        # A column is not named after a node, so the first row is a link.
        return read_network(given, None, None, {**options, "header": False})
    names = names.to_frame().sort(pl.col("node").str.len_bytes(), "node").to_series()
    first, second = (numbered(end, names) for end in ends)
    is_whole = (first >= 0) & (second >= 0) & table.sound_rows()
    usable = is_whole & (first != second)
    if not usable.any():
        raise InputError(
            f"no row of {table.name} links two different nodes by {words.listed(columns)}. "
            "Name the two ends with --source and --destination."
        )
    keys = Graph(len(names), np.arange(0)).key(first[usable], second[usable])
    graph = Graph(len(names), pl.Series(keys).unique().sort().to_numpy())
    skipped = np.flatnonzero(~is_whole), np.flatnonzero(is_whole & ~usable)
    return Network(table, names, graph, tuple(_findings(table, columns, *skipped, len(keys) - len(graph.links))))


def _end_columns(table: Table, source: str | None, destination: str | None) -> tuple[str, ...]:
    if len(table.names) < 2:
        raise InputError(
            f"{table.name} has one column, {table.names[0]}, and a link needs two: a source and a destination. "
            "If they are there, name what separates them with --separator."
        )
    given = dict(zip(_END_WORDS, (source, destination), strict=True))
    chosen = {option: table.resolve(name, option) for option, name in given.items() if name is not None}
    if len(set(chosen.values())) < len(chosen):
        raise InputError("--source and --destination name the same column. Name the two ends of a link.")
    for option, hints in _END_WORDS.items():
        free = [name for name in table.names if name not in chosen.values()]
        named = [name for name in free if hints & set(name_words(name))]
        is_plain = len(table.names) == 2 or all(map(str.isdigit, table.names))
        if option not in chosen and len(named) != 1 and not is_plain:
            raise InputError(
                f"which columns hold the two ends of a link? Name them with --source and --destination. "
                f"The columns are {words.listed(table.names, 25)}."
            )
        chosen.setdefault(option, (named or free)[0])
    return tuple(chosen[option] for option in _END_WORDS)


def _findings(table: Table, columns: tuple[str, ...], broken: Ints, loops: Ints, repeats: int) -> Iterator[Finding]:
    message = f"Read each row as a link, without direction or weight, between columns {words.listed(columns)}."
    if repeats:
        message += f" {words.count(repeats, 'row')} repeated a link, one way or the other. Each link counts once."
    yield Finding("link-columns", message, columns, routine=True)
    if len(broken):
        yield Finding("incomplete-links", f"Left out {table.locate(broken)}: an end is blank or unclear.", columns)
    if len(loops):
        message = f"Left out {table.locate(loops)}: a node is not its own neighbour."
        yield Finding("self-links", message, columns, routine=True)
