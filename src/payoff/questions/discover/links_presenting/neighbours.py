"""A table of nodes with its neighbour columns, as a Result."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.findings import Finding
from payoff.learning.target import FEWEST_OF_A_CLASS
from payoff.measures.curves import auc_interval
from payoff.measures.intervals import Estimate, Sampling
from payoff.methods.patterns.links.neighbour_columns import NEIGHBOURS, NeighbourColumns
from payoff.methods.patterns.links.network import Network
from payoff.questions.question import command_line
from payoff.results import charts
from payoff.results.page import Chart, Page, Tile, sheet
from payoff.results.result import Result
from payoff.tables.write import Rows


def present_columns(network: Network, made: NeighbourColumns, file: Path) -> Result:
    table, target, rows = made.table, made.target, Rows(made.frame, made.table)
    linked = int(np.count_nonzero(made.frame[NEIGHBOURS].to_numpy()))
    figures = {"rows": Estimate(len(table)), "linked": Estimate(linked), "links": Estimate(len(network.graph.links))}
    headline = f"Added {made.frame.width} columns about the neighbours of {words.count(linked, 'row')}."
    tiles = [Tile("Rows with a neighbour", f"{linked:,}", f"of {len(table):,}, by {made.id_column}")]
    truth, rates = _judged(made)
    if can_judge := min(truth.sum(), (1 - truth).sum()) >= FEWEST_OF_A_CLASS:
        figures["auc"] = auc = auc_interval(truth, rates, Sampling(np.ones(len(truth))))
        is_clear = auc.plus(-0.5).is_clearly_positive or auc.negated().plus(0.5).is_clearly_positive
        headline += (
            f" Alone, the neighbours' rate says {'something' if is_clear else 'nothing clear'} about {target.column}: "
            f"its AUC is {auc}, where chance gets 0.5."
        )
        tiles.append(Tile("AUC of the neighbours' rate", f"{auc.value:.3f}", "chance gets 0.5"))
    columns = [
        {"name": name, "meaning": meaning}
        for name, meaning in zip(rows.added_names(), made.meanings.values(), strict=True)
    ]
    glossary = sheet(
        "The new columns",
        "No row's columns depend on its own outcome.",
        columns,
        {"Column": lambda column: column["name"], "Meaning": lambda column: column["meaning"]},
    )
    read = [*network.findings, *network.table.all_findings(), *target.findings, *table.findings]
    return Result(
        headline=headline,
        figures=figures,
        tables={"columns": columns},
        findings=[*_findings(network, made), *rows.findings(), *read],
        provenance={"inputs": [network.table.source, table.source]},
        row_table=rows,
        summary=[glossary],
        next_step=_next_step(made, file),
        rows_saves="the rows",
        page=lambda: Page(tiles, [_chart(made, truth, rates), glossary] if can_judge else [glossary]),
    )


def _judged(made: NeighbourColumns) -> tuple[Floats, Floats]:
    """With two classes, the outcome and the neighbours' rate of the rows that have both."""
    if made.target.kind != "two classes":
        return np.zeros(0), np.zeros(0)
    truth, rates = made.target.truth, made.frame["neighbour_rate"].to_numpy()
    known = ~np.isnan(truth + rates)
    return truth[known], rates[known]


def _chart(made: NeighbourColumns, truth: Floats, rates: Floats) -> Chart:
    bands = np.ceil(4 * rates)
    names = ("None", "Up to 25%", "25% to 50%", "50% to 75%", "Over 75%")
    shown = {names[int(band)]: truth[bands == band].mean() for band in np.unique(bands)}
    outcome = f"{made.target.column} is {made.target.labels[1]}"
    spec = charts.bar_chart(list(shown), shown.values(), charts.share_axis(outcome), reference=truth.mean())
    sentence = f"How often {outcome}, by the share of neighbours for which it is. The dashed line is the average."
    return Chart("Do neighbours share the outcome?", sentence, spec, wide=True)


def _findings(network: Network, made: NeighbourColumns) -> Iterator[Finding]:
    if len(absent := np.flatnonzero(made.nodes < 0)):
        message = (
            f"{made.id_column} is in no link on {made.table.locate(absent)} of {made.table.name}, so they have no "
            f"neighbours. If they should, spell them as in {network.table.name}."
        )
        yield Finding("unlinked-nodes", message, (made.id_column,), routine=len(absent) < len(made.nodes) / 2)
    message = (
        f"Nodes were matched by {made.id_column}. Each row with a known {made.target.column} sees the outcomes "
        "of only some others, drawn by lot, and never of one that sees its own. That keeps validation honest. "
        "A row with a blank outcome sees them all."
    )
    yield Finding("outcomes-in-turn", message, (made.target.column,), routine=True)


def _next_step(made: NeighbourColumns, file: Path) -> str:
    target = made.target
    options = {"target": target.column, "id": made.id_column}
    if target.kind != "two classes":
        return f"Next:\n{command_line('train', (file,), options)}"
    options |= {"positive": target.labels[1], "benefit": "10", "cost": "1"}
    return f"Next, with your own gain and cost in place of these:\n{command_line('decide', (file,), options)}"
