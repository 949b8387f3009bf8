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
from payoff.tables.labels import numbered, read_labels
from payoff.tables.read import read_table
from payoff.tables.roles import find_columns
from payoff.tables.table import Table


@dataclass(frozen=True)
class Network:
    table: Table
    # Sorted, so that nothing depends on the order of the rows.
    names: pl.Series
    graph: Graph
    findings: tuple[Finding, ...]


def read_network(given: Source, source: str | None, destination: str | None, options: Reading) -> Network:
    table = read_table(given, options)
    columns = _end_columns(table, source, destination)
    names, ends = numbered(pl.concat(read_labels(table, column).values for column in columns))
    is_guessed = table.lines is not None and "header" not in options and source is None and destination is None
    if is_guessed and names.is_in([name.strip() for name in table.headers]).any():
        # A column is not named after a node, so the first row is a link.
        return read_network(given, None, None, {**options, "header": False})
    first, second = np.split(ends, 2)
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
    chosen, _ = find_columns(table, {"source": source, "destination": destination})
    if len(chosen) < 2 and len(table.names) > 2 and not all(map(str.isdigit, table.names)):
        raise InputError(
            f"which columns hold the two ends of a link? Name them with --source and --destination. "
            f"The columns are {words.listed(table.names, 25)}."
        )
    free = (name for name in table.names if name not in chosen.values())
    return tuple(chosen.get(role) or next(free) for role in ("source", "destination"))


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
