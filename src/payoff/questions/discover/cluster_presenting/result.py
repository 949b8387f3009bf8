"""Clusters as a Result."""

from dataclasses import replace
from typing import Any

import numpy as np

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.patterns.clustering.clustering import DESCRIBED_ROWS, Clustering
from payoff.methods.patterns.clustering.columns import BLURRING, UNRELATED
from payoff.methods.patterns.comparing import identifier_at
from payoff.methods.patterns.spaces import space_findings
from payoff.models.patterns.clusters import OUTSIDE
from payoff.questions.discover.cluster_presenting import page as shown
from payoff.results.page import Sheet
from payoff.results.result import Result

# Below this mean Jaccard overlap, a cluster is usually taken to dissolve.
_STABLE = 0.6
_ROWS_TO_TELL = 100


def present_clusters(found: Clustering) -> Result:
    table, records = found.described.table, _cluster_records(found)
    rows, is_whole = found.model.labelled(table, found.labels), found.model.regions.radius is None and len(records) == 1
    profiles = [
        {"cluster": number, **{part: value for part, value in vars(trait).items() if part != "phrase"}}
        for number, cluster in enumerate(found.clusters, 1)
        for trait in cluster.traits
    ]
    measures = ("k", "squared_error", "silhouette", "shuffled_silhouette", "stability")
    by_k = [{**{name: getattr(trial, name) for name in measures}, "real_groups": trial.real} for trial in found.trials]
    if is_whole:
        summary: list[str | Sheet] = [replace(shown.by_k_sheet(found), title="")] if found.trials else []
        tightest = max(found.trials[1:6], key=lambda trial: trial.silhouette or 0).k if found.trials[1:] else 3
        tightest = found.real if found.real > 1 else tightest
        other = " --method kmeans" * (found.request.method == "dbscan")
        next_step = (
            f"Next: for segments all the same, add{other} --k {tightest}. --ignore drops a column that blurs them."
        )
    else:
        rules = [f"{each['cluster']}. If {each['rule']}." for each in records if each["rule"]]
        summary = [replace(shown.clusters_sheet(records), title=""), *rules]
        next_step = "Next: place new rows in these segments with `payoff score model.payoff NEW.csv`."
    result = Result(
        headline=_headline(found),
        figures=_figures(found),
        tables={"clusters": records, "profiles": profiles, "by_k": by_k, "columns": found.described.column_records()},
        findings=[
            *_cautions(found),
            *_steps(found),
            *space_findings(found.model.space),
            *found.described.findings(),
            *rows.findings(),
        ],
        provenance={"inputs": [table.source], "method": found.request.method},
        model=found.model,
        row_table=rows,
        summary=summary,
        next_step=next_step,
    )
    return replace(result, page=lambda: shown.clusters_page(found, records, is_whole=is_whole))


def _cluster_records(found: Clustering) -> list[dict[str, Any]]:
    table = found.described.table
    return [
        {
            "cluster": number,
            "name": name,
            "rows": cluster.rows,
            "share": cluster.rows / len(table),
            "stability": cluster.stability,
            "rule": cluster.rule and cluster.rule.text,
            "rule_precision": cluster.rule and cluster.rule.precision,
            "rule_recall": cluster.rule and cluster.rule.recall,
            "typical": identifier_at(found.described, cluster.typical) or table.locate(np.array([cluster.typical])),
            "typical_row": cluster.typical + 1,
        }
        for number, (cluster, name) in enumerate(zip(found.clusters, found.model.names, strict=True), 1)
    ]


def _figures(found: Clustering) -> dict[str, Estimate]:
    chosen, radius = found.chosen, found.model.regions.radius
    figures = {
        "clusters": len(found.clusters),
        "real_groups": found.real,
        "rows": len(found.labels),
        "squared_error": chosen.squared_error,
        "silhouette": chosen.silhouette,
        "shuffled_silhouette": chosen.shuffled_silhouette,
        "stability": chosen.stability,
    }
    if radius is not None:
        figures |= {"radius": radius, "min_rows": found.min_rows, "outside": int((found.labels == OUTSIDE).sum())}
    return {name: Estimate(value) for name, value in figures.items() if value is not None}


def _headline(found: Clustering) -> str:
    rows, count, chosen = words.count(len(found.labels), "row"), len(found.clusters), found.chosen
    is_told = bool(found.request.k or found.request.radius)
    if count == found.real == 1 and not is_told:
        few = " With so few rows, only wide gaps would show." * (len(found.labels) < _ROWS_TO_TELL)
        return f"No real groups: these {rows} shade into each other, with no clear gap to cut along.{few}"
    if count > 1 and chosen.real == count:
        sentences = [f"The {rows} fall into {count} real groups."]
        sentences += [f"A finer cut finds {found.real}."] * (is_told and found.real > count)
    else:
        verdict = "There are no real groups" if found.real == 1 else f"There are {found.real} real groups"
        if count > found.real:
            verdict += f", so {'some of ' * (found.real > 1)}these are convenient slices"
        elif found.real > 1:
            verdict += ", which this cut does not follow"
        sentences = [f"Cut {rows} into {words.count(count, 'cluster')}.", f"{verdict}."]
    if count > 1:
        share = words.percent(found.clusters[0].rows / len(found.labels))
        sentences.append(f"The largest holds {share}: {found.model.names[0]}.")
    if outside := int((found.labels == OUTSIDE).sum()):
        sentences.append(f"That leaves {words.count(outside, 'scattered row')} in no cluster.")
    return " ".join(sentences)


def _cautions(found: Clustering) -> list[Finding]:
    findings = []
    if found.real == 1:
        other = "" if found.request.method == "dbscan" else " For rings or winding shapes, try --method dbscan."
        findings.append(Finding("no-groups", f"No cut has a clear gap between its sides.{other}"))
    if shaky := [number for number, each in enumerate(found.clusters, 1) if each.stability < _STABLE]:
        message = (
            f"Cluster{'s' * (len(shaky) > 1)} {words.listed(shaky)} came out differently when rows were resampled. "
            "Fewer clusters (--k) may hold better."
        )
        findings.append(Finding("unstable-cluster", message))
    return findings


def _steps(found: Clustering) -> list[Finding]:
    findings, regions, searched = [], found.model.regions, len(found.sample_labels)
    for left_out, why in (
        (UNRELATED, "a category that goes with no other column would only cut each group into copies"),
        (BLURRING, "more groups show without numbers that have one peak and go with no other column"),
    ):
        if names := tuple(name for name, role in found.described.roles.items() if role is left_out):
            message = f"Left out {words.listed(names, 8)}: {why}. To use one, pass {words.flag('keep', names[0])}."
            findings.append(Finding("unrelated-column", message, names))
    if found.trials and found.chosen not in found.trials:
        pieces = max(found.trials, key=lambda trial: trial.real).k
        message = f"The gaps showed best with {pieces} pieces. Those with no gap between them were joined."
        findings.append(Finding("joined-clusters", message))
    if searched < found.described.table.sound_rows().sum():
        message = (
            f"Searched and measured on a sample of {searched:,} rows, which avoids stray blanks. Every row was then "
            "placed and counted."
            + f" Profiles and rules use {DESCRIBED_ROWS:,}."
            * (len(found.labels) > DESCRIBED_ROWS)
        )
        findings.append(Finding("sampled", message))
    if found.request.method != "kmeans" and len(regions.points) > 1:
        message = f"The model holds {len(regions.points):,} of the table's rows, scaled, to place new rows beside."
        findings.append(Finding("model-holds-rows", message))
    return [replace(finding, routine=True) for finding in findings]
