"""Suggested links, and how well each method found hidden ones, as a Result."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.patterns.links.graph import MOST_NEIGHBOURS
from payoff.methods.patterns.links.judging import FEWEST_HIDDEN, Verdict
from payoff.methods.patterns.links.mix import ADAMIC_ADAR, INGREDIENTS
from payoff.methods.patterns.links.network import Network
from payoff.methods.patterns.links.suggesting import Suggestions
from payoff.results.page import Bar, Bars, Block, Page, Prose, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.write import Rows

_SHOWN = 10


def present_suggestions(network: Network, verdict: Verdict, found: Suggestions, top: int) -> Result:
    graph, pairs, method = network.graph, found.pairs, verdict.method
    frame = pl.DataFrame(
        {
            "source": network.names.gather(pairs.first),
            "destination": network.names.gather(pairs.second),
            "rank": found.ranks,
            "score": found.scores,
            "common_neighbours": pairs.common.astype(int),
            "jaccard": graph.jaccard(pairs),
            "adamic_adar": pairs.adamic_adar,
        }
    )
    figures = {
        "nodes": Estimate(graph.size),
        "links": Estimate(len(graph.links)),
        "suggestions": Estimate(frame.height),
        "auc": verdict.two_step.get(method),
        "auc_random": verdict.random.get(method),
        "auc_over_adamic_adar": verdict.lead,
        "recall": verdict.recall.get(method),
        "reach": Estimate(verdict.reached / verdict.hidden) if verdict.random else None,
    }
    likeliest = _likeliest(network, found, frame)
    sheets = [_likeliest_sheet(likeliest)] * bool(likeliest) + [_method_sheet(verdict, top)] * bool(verdict.random)
    methods = [
        {"name": name, "auc_random": random.value}
        | {key: by[name].value for key, by in (("auc", verdict.two_step), ("recall", verdict.recall)) if by}
        for name, random in verdict.random.items()
    ]
    weights = zip(INGREDIENTS, verdict.mix.weights, strict=True) if verdict.mix else ()
    return Result(
        headline=_headline(network, verdict, found, top),
        figures={name: figure for name, figure in figures.items() if figure},
        tables={
            "methods": methods,
            "likeliest": likeliest,
            "mix": [{"name": name, "weight": weight} for name, weight in weights],
        },
        findings=[*_findings(network, verdict), *network.findings, *network.table.all_findings()],
        provenance={"inputs": [network.table.source]},
        row_table=Rows(frame),
        summary=sheets,
        next_step="Next: try the highest scores first. "
        "To predict an outcome from each node's neighbours, add --nodes FILE --target COL.",
        rows_saves="every node's list",
        page=lambda: _page(network, verdict, sheets, top),
    )


def _headline(network: Network, verdict: Verdict, found: Suggestions, top: int) -> str:
    nodes = words.count(network.graph.size, "node")
    if not len(found.ranks):
        return f"No links to suggest among {nodes}: no two unlinked nodes share a neighbour, hubs aside."
    served = np.count_nonzero(found.ranks == 1)
    whom = nodes if served == network.graph.size else f"{served:,} of {nodes}"
    made = f"Suggested up to {words.count(top, 'new link')} for each of {whom}."
    if not verdict.recall:
        return f"{made} They are untested: too few hidden links joined nodes that share a neighbour."
    if not _has_signal(verdict):
        return f"{made} Do not rely on their order: it found hidden links no better than chance."
    return (
        f"{made} In a test, such lists found {words.percent(verdict.recall[verdict.method].value)} of the links that "
        f"had been hidden, against {words.percent(verdict.recall_by_chance)} for neighbours' neighbours picked by lot."
    )


def _has_signal(verdict: Verdict) -> bool:
    return verdict.two_step[verdict.method].plus(-0.5).is_clearly_positive


def _likeliest(network: Network, found: Suggestions, frame: pl.DataFrame) -> list[dict[str, Any]]:
    """The best pairs, each once, with the shared neighbours that have fewest links and so say most."""
    graph, pairs = network.graph, found.pairs
    rows = np.argsort(-found.scores, kind="stable")[: 2 * _SHOWN]
    rows = rows[np.sort(np.unique(graph.key(pairs.first[rows], pairs.second[rows]), return_index=True)[1])][:_SHOWN]
    records = frame[rows].drop("rank").to_dicts()
    for record, row in zip(records, rows, strict=True):
        shared = np.intersect1d(graph.neighbours_of(pairs.first[row]), graph.neighbours_of(pairs.second[row]))
        record["via"] = network.names.gather(shared[np.argsort(graph.degrees[shared], kind="stable")[:3]]).to_list()
    return records


def _likeliest_sheet(records: list[dict[str, Any]]) -> Sheet:
    columns = {
        "Node": lambda pair: words.shortened(pair["source"]),
        "Likely link": lambda pair: words.shortened(pair["destination"]),
        "Score": lambda pair: f"{pair['score']:.3f}",
        "Both are linked to": lambda pair: words.listed(
            [words.shortened(name) for name in pair["via"]], total=pair["common_neighbours"]
        ),
    }
    return sheet("The likeliest missing links", "The score ranks pairs. It is not a probability.", records, columns)


def _method_sheet(verdict: Verdict, top: int) -> Sheet:
    columns = {
        "Method": _titled,
        "AUC, two-step non-links": lambda name: f"{verdict.two_step[name]:.3f}",
        "AUC, random non-links": lambda name: f"{verdict.random[name]:.3f}",
        f"Found in top {top}": lambda name: words.percent(verdict.recall[name].value),
    }
    if not verdict.recall:
        del columns["AUC, two-step non-links"], columns[f"Found in top {top}"]
    sentence = (
        "AUC is how often a hidden link outscores a non-link; chance gets 0.5. Random pairs are mostly far apart and "
        "easy to dismiss, so pairs that share a neighbour are the real test."
    )
    return sheet("How each method did on hidden links", sentence, verdict.random, columns, highlight=0)


def _titled(name: str) -> str:
    return name[0].upper() + name[1:]


def _page(network: Network, verdict: Verdict, sheets: list[Sheet], top: int) -> Page:
    tiles = [Tile("Links", f"{len(network.graph.links):,}", f"among {words.count(network.graph.size, 'node')}")]
    if not verdict.recall:
        return Page(tiles, sheets, holds_rows=True)
    recall, chance = verdict.recall[verdict.method], verdict.recall_by_chance
    rival = f"{ADAMIC_ADAR} gets {verdict.two_step[ADAMIC_ADAR].value:.3f}" if verdict.mix else "chance gets 0.5"
    tiles += [
        Tile("Hidden links found", words.percent(recall.value), f"in each node's top {top}"),
        Tile("AUC, two steps apart", f"{verdict.two_step[verdict.method].value:.3f}", rival),
    ]
    bars = [
        Bar(_titled(name), each.value, words.percent(each.value), "", each.low, each.high, name == verdict.method)
        for name, each in verdict.recall.items()
    ]
    bars.append(Bar("Two steps away, by lot", chance, words.percent(chance)))
    sentence = f"The share of a node's hidden links that were among its top {top} suggestions, with 95% intervals."
    blocks: list[Block] = [
        Bars("Hidden links found", sentence, bars),
        Prose("How it was tested", list(_test_paragraphs(verdict)), wide=False),
    ]
    return Page(tiles, sheets[:-1], [Section("Can it be believed?", [*blocks, sheets[-1]])], holds_rows=True)


def _test_paragraphs(verdict: Verdict) -> Iterator[str]:
    yield (
        f"{words.count(verdict.hidden, 'link')} were hidden at random, and each method looked for them in the rest. "
        f"{words.percent(verdict.reached / verdict.hidden)} joined nodes that still shared a neighbour. "
        "No list can hold the others."
    )
    if verdict.lead:
        yield (
            f"The mix learned from {verdict.taught:,} other links, and saw none of those that judge it. "
            f"Its AUC differs from that of {ADAMIC_ADAR} by {verdict.lead}."
        )
    yield "Links that form in the future are usually harder to find than links hidden at random."


def _findings(network: Network, verdict: Verdict) -> Iterator[Finding]:
    if verdict.reached + 1 < verdict.hidden / 4:
        message = (
            f"Of {verdict.hidden:,} hidden links, {verdict.reached:,} joined nodes that share a neighbour, so most "
            "missing links cannot be found this way. If links join two kinds of thing, such as customers and "
            "products, use recommend."
        )
        yield Finding("few-triangles", message)
    if verdict.two_step and not _has_signal(verdict):
        yield Finding("no-signal", "Among pairs that share a neighbour, hidden links scored no higher than non-links.")
    if not verdict.mix:
        message = (
            f"Ranked by {ADAMIC_ADAR}. Learning a mix needs {FEWEST_HIDDEN} hidden links and as many non-links "
            "between nodes that share a neighbour."
        )
        yield Finding("no-mix", message, routine=True)
    if hubs := network.names.filter(network.graph.is_hub).to_list():
        message = (
            f"Pairs that share only a node with over {MOST_NEIGHBOURS:,} links ({words.listed(hubs)}) are not "
            "suggested. Such a hub still counts in the scores of other pairs."
        )
        yield Finding("hubs", message, routine=True)
