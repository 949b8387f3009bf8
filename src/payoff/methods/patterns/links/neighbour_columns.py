"""Columns about each node's neighbours, for a model of the node's own outcome.

Leaving out only a node's own outcome is not enough. In a close group, the rate among the others is the group's total
less one's own, and a model that learns the total from some rows reads off the outcome of the rest. So nodes take
turns, in an order drawn by lot, and each sees only the outcomes of those before it. No outcome flows both ways.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.learning.target import Target, read_target
from payoff.methods.patterns.links.graph import Graph
from payoff.methods.patterns.links.network import Network
from payoff.tables.column import Column
from payoff.tables.labels import naming_most, places_among, read_labels
from payoff.tables.table import Table

NEIGHBOURS = "neighbours"


@dataclass(frozen=True)
class NeighbourColumns:
    table: Table
    id_column: str
    target: Target
    # Each row's node, or -1 where it has no link.
    nodes: Ints
    frame: pl.DataFrame
    meanings: dict[str, str]


def add_neighbour_columns(
    network: Network, table: Table, outcome: str, id_column: str | None, positive: object | None, seed: int
) -> NeighbourColumns:
    target = read_target(table, table.resolve(outcome, "--target"), positive)
    id_column, nodes = _match_nodes(network, table, id_column, target.column)
    graph, rows = network.graph, np.flatnonzero(nodes >= 0)
    truth = np.full(graph.size, np.nan)
    truth[nodes[rows]] = target.truth[rows]
    # A node with no outcome has none to give away, so it goes last and sees them all.
    turns = random_stream(seed, "turns").permutation(graph.size) + graph.size * np.isnan(truth)
    columns = {"mean_neighbour_degree": _mean_by(graph.neighbours, np.repeat(graph.degrees, graph.degrees), graph.size)}
    meanings = {
        NEIGHBOURS: "How many nodes it is linked to",
        "mean_neighbour_degree": "How many nodes its neighbours are linked to, on average",
    }
    for suffix, (meaning, values) in _outcomes(target, truth).items():
        near, far = f"neighbour_{suffix}", f"two_step_{suffix}"
        columns[near], columns[far] = earlier_means(graph, values, turns)
        meanings[near] = f"Among its neighbours, {meaning}"
        meanings[far] = f"Among each neighbour's other neighbours, {meaning}, averaged over the neighbours"
    frame = pl.DataFrame(
        {
            NEIGHBOURS: np.append(graph.degrees, 0)[nodes],
            **{name: np.append(values, np.nan)[nodes] for name, values in columns.items()},
        },
        nan_to_null=True,
    )
    return NeighbourColumns(table, id_column, target, nodes, frame, meanings)


def earlier_means(graph: Graph, values: Floats, turns: Ints) -> tuple[Floats, Floats]:
    """For each node, the mean of the known values from earlier turns, one step away and two."""
    via, node = graph.ends(graph.arcs)
    near = _mean_by(via, np.where(turns[node] < turns[via], values[node], np.nan), graph.size)
    # Running means along each node's neighbours list no pairs, so a hub costs no more than its links.
    value = pl.col("value")
    before = (value.fill_null(0).cum_sum() / value.is_not_null().cum_sum()).shift().over("via")
    arcs = pl.DataFrame({"via": via, "node": node, "turn": turns[node], "value": values[node]}, nan_to_null=True)
    seen = arcs.sort("via", "turn").select("node", before)
    return near, _mean_by(seen["node"].to_numpy(), seen["value"].to_numpy(), graph.size)


def _mean_by(groups: Ints, values: Floats, size: int) -> Floats:
    known = ~np.isnan(values)
    counts = np.bincount(groups[known], minlength=size)
    return np.bincount(groups[known], values[known], size) / np.where(counts, counts, np.nan)


def _outcomes(target: Target, truth: Floats) -> dict[str, tuple[str, Floats]]:
    """What to average, by the end of its columns' names."""
    if target.kind == "number":
        return {"mean": (f"the mean {target.column}", truth)}
    classes = {f"rate_{label}": place for place, label in enumerate(target.labels)}
    return {
        suffix: (
            f"the share whose {target.column} is {target.labels[place]}",
            np.where(np.isnan(truth), np.nan, truth == place),
        )
        for suffix, place in ({"rate": 1} if target.kind == "two classes" else classes).items()
    }


def _match_nodes(network: Network, table: Table, given: str | None, outcome: str) -> tuple[str, Ints]:
    """The column that names the nodes, by default the one that names most, and each row's node."""
    tried = [table.resolve(given, "--id")] if given is not None else [name for name in table.names if name != outcome]
    if tried in ([], [outcome]):
        raise InputError(f"{table.name} needs a column of nodes besides {outcome}. Name it with --id.")
    (column, *rivals), matched = naming_most(table, tried, network.names, Column("", "id"))
    if not matched:
        raise InputError(
            f"no value of {words.listed(tried, joiner='or')} in {table.name} is a node of {network.table.name}, whose "
            f"nodes are like {words.listed(network.names.head(3).to_list())}. Spell them alike, and check --id."
        )
    nodes, *others = (places_among(read_labels(table, name).values, network.names) for name in (column, *rivals))
    if rivals := [name for name, other in zip(rivals, others, strict=True) if (other != nodes).any()]:
        raise InputError(f"{words.listed([column, *rivals])} could each name the nodes. Choose one with --id.")
    repeated = np.flatnonzero(np.bincount(nodes[nodes >= 0]) > 1)
    if len(repeated):
        raise InputError(
            f'{column} "{network.names[int(repeated[0])]}" is on {table.locate(np.flatnonzero(nodes == repeated[0]))} '
            f"of {table.name}. Give one row a node, or name another column with --id."
        )
    return column, nodes
