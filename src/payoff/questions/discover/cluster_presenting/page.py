"""The page of clusters."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from payoff import words
from payoff.methods.patterns.clustering.clustering import Clustering
from payoff.methods.patterns.clustering.hierarchy import ward
from payoff.methods.patterns.clustering.quality import widest_plane
from payoff.methods.patterns.clustering.traits import Trait
from payoff.models.patterns.clusters import OUTSIDE, OUTSIDE_NAME
from payoff.models.patterns.written import written_value
from payoff.results import charts
from payoff.results.dendrogram import dendrogram
from payoff.results.page import Bar, Bars, Block, Chart, Page, Section, Sheet, Tile, sheet
from payoff.results.row_map import row_map
from payoff.tables.column import Column

Record = dict[str, Any]
_MOST_COLUMNS, _MOST_TRAITS, _MOST_SIDE_BY_SIDE, _LEAVES = 20, 5, 12, 30


def clusters_page(found: Clustering, records: Sequence[Record], *, is_whole: bool) -> Page:
    evidence = Section("How many groups are there?", _evidence(found))
    # As in the headline, a cut that is all real groups is counted before a finer one.
    real = len(records) if len(records) > 1 and found.chosen.real == len(records) else found.real
    tiles = [Tile("Real groups", str(real) if real > 1 else "None", words.count(len(found.labels), "row"))]
    if is_whole:
        return Page(tiles, [_map(found)], [evidence] * bool(evidence.blocks))
    chosen = found.chosen
    if chosen.silhouette is not None:
        chance = chosen.shuffled_silhouette
        note = "1 is far apart, 0 is touching" if chance is None else f"{chance:.2f} with the columns shuffled"
        tiles.append(Tile("Silhouette", _score(chosen.silhouette), note))
        tiles.append(Tile("Stability", _score(chosen.stability), "1 is the same clusters after resampling"))
    sizes = [
        Bar(title, each["rows"], f"{each['rows']:,} ({words.percent(each['share'])})")
        for title, each in zip(found.model.titles, records, strict=False)
    ]
    sections = [
        Section("What sets each apart", [*_portraits(found, records), _rules(records)]),
        Section("Side by side", _comparisons(found, records)),
        *[evidence] * bool(evidence.blocks),
    ]
    lead: list[Block] = [Bars("The clusters", "Each is named for what sets it apart most.", sizes), _map(found)]
    return Page(tiles, lead, sections, holds_rows=True)


def clusters_sheet(records: Sequence[Record]) -> Sheet:
    return sheet(
        "The clusters",
        "",
        records,
        {
            "Cluster": lambda each: each["cluster"],
            "Name": lambda each: words.shortened(each["name"], 60),
            "Rows": lambda each: f"{each['rows']:,}",
            "Share": lambda each: words.percent(each["share"]),
            "Stability": lambda each: _score(each["stability"]),
            "Typical": lambda each: words.shortened(str(each["typical"]), 20),
        },
    )


def by_k_sheet(found: Clustering) -> Sheet:
    best = max(found.trials, key=lambda trial: trial.real)
    return sheet(
        "Each number of clusters",
        "Clusters are separate groups only if rows thin out between them, counted on rows that did not place them.",
        found.trials,
        {
            "k": lambda trial: trial.k,
            "Real groups": lambda trial: trial.real,
            "Squared error": lambda trial: words.number(trial.squared_error),
            "Silhouette": lambda trial: _score(trial.silhouette),
            "If shuffled": lambda trial: _score(trial.shuffled_silhouette),
            "Stability": lambda trial: _score(trial.stability),
        },
        highlight=found.trials.index(found.chosen if found.request.k else best),
    )


def _score(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _share(value: float | None) -> str:
    return "" if value is None else words.percent(value)


def _level(trait: Trait, value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or "blank"
    return written_value(Column(trait.column, "number"), value, 3) if trait.level is None else words.percent(value)


def _profile_cell(trait: Trait) -> str:
    written = _level(trait, trait.value)
    return written if trait.level is None else f"{words.shortened(trait.level)} ({written})"


def _legend(found: Clustering) -> list[str]:
    return [f"Cluster {number}" for number in range(1, len(found.clusters) + 1)]


def _map(found: Clustering) -> Chart:
    labels, names = found.sample_labels, _legend(found)
    places = widest_plane(found.chosen.sample.rows, labels)
    if (labels == OUTSIDE).any():
        labels, names = labels % (len(names) + 1), [*names, OUTSIDE_NAME]
    spec = row_map(places, "First direction", "Second direction", labels, names, grey=OUTSIDE_NAME)
    what = "clusters" if len(names) > 1 else "rows"
    return Chart("A map of the rows", f"A dot is a row, seen from the side on which the {what} differ most.", spec)


def _portraits(found: Clustering, records: Sequence[Record]) -> list[Block]:
    blocks: list[Block] = []
    for cluster, title, record in zip(found.clusters, found.model.titles, records, strict=False):
        sentence = f"{words.count(cluster.rows, 'row')}. A number shows its median, and a level its share of rows."
        columns = {
            "Column": lambda trait: trait.column if trait.level is None else trait.phrase,
            "Here": lambda trait: _level(trait, trait.value),
            "All rows": lambda trait: _level(trait, trait.overall),
        }
        strongest = sorted(cluster.traits, key=lambda trait: -trait.distance)[:_MOST_TRAITS]
        blocks.append(sheet(title, f"{sentence} Typical: {record['typical']}.", strongest, columns, wide=False))
    return blocks


def _rules(records: Sequence[Record]) -> Sheet:
    return sheet(
        "A short rule for each",
        "Each rule is measured on rows that took no part in finding it. A guess would be right as often as the "
        "cluster's share. Stability is the overlap with the nearest cluster after resampling.",
        records,
        {
            "Cluster": lambda each: each["cluster"],
            "Rule": lambda each: each["rule"] or "No short rule fits",
            "Right": lambda each: _share(each["rule_precision"]),
            "A guess": lambda each: _share(each["share"]),
            "Members caught": lambda each: _share(each["rule_recall"]),
            "Stability": lambda each: _score(each["stability"]),
        },
    )


def _comparisons(found: Clustering, records: Sequence[Record]) -> list[Block]:
    clusters, table = found.clusters[:_MOST_SIDE_BY_SIDE], found.described.table
    by_column = zip(*(cluster.traits for cluster in clusters), strict=True)
    columns = sorted(by_column, key=lambda traits: -max(trait.distance for trait in traits))[:_MOST_COLUMNS]
    header = ["Column", *_legend(found)[: len(clusters)]]
    profiles = [[own[0].column, *map(_profile_cell, own)] for own in columns]
    cells = table.take(np.array([cluster.typical for cluster in clusters])).cells
    members = [["Row", *(str(each["typical"]) for each in records[: len(clusters)])]]
    for name in (own[0].column for own in columns):
        members.append([name, *("" if cell is None else words.shortened(str(cell)) for cell in cells.get_column(name))])
    medians = "Medians, or the level that stands out (else the commonest). The columns that differ most come first."
    return [
        Sheet("Profiles", medians, header, profiles),
        Sheet("Typical members", "The row nearest the middle of each cluster.", header, members),
    ]


def _evidence(found: Clustering) -> list[Block]:
    if len(trials := found.trials) < 2:
        return []
    ks, axis = [trial.k for trial in trials], charts.Axis("Clusters", "d", zero=False)
    errors = {"Squared error": (ks, [trial.squared_error for trial in trials])}
    scores = {
        "Silhouette": (ks[1:], [trial.silhouette or 0 for trial in trials[1:]]),
        "Stability": (ks[1:], [trial.stability or 0 for trial in trials[1:]]),
    }
    chance = (ks[1:], [trial.shuffled_silhouette or 0 for trial in trials[1:]])
    blocks: list[Block] = [
        Chart(
            "Squared error",
            "The mean squared distance from a row to its cluster's middle. It always falls; real groups make an elbow.",
            charts.line_chart(errors, axis, charts.Axis("Squared error"), dots=True),
        ),
        Chart(
            "Silhouette and stability",
            "Higher is better. The dashed line is the silhouette with each column shuffled.",
            charts.line_chart(scores, axis, charts.Axis("Score"), reference=chance, dots=True),
        ),
        by_k_sheet(found),
    ]
    if found.request.method == "hierarchical":
        top = ward(found.chosen.sample.rows).top(found.sample_labels, max(_LEAVES, len(found.clusters)))
        sentence = "A dot is a bundle of like rows. The higher two branches join, the more they differ."
        blocks.insert(0, Chart("Dendrogram", sentence, dendrogram(*top, _legend(found)), wide=True))
    return blocks
