"""From a table to its clusters: search a sample, then place and describe every row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.learning.unlabelled import Unlabelled
from payoff.methods.patterns.clustering.columns import Relations, without_stray_blanks, without_unrelated
from payoff.methods.patterns.clustering.density import by_density, usual_min_rows
from payoff.methods.patterns.clustering.hierarchy import ward
from payoff.methods.patterns.clustering.kmeans import means, settled
from payoff.methods.patterns.clustering.request import Request
from payoff.methods.patterns.clustering.rules import Rule, short_rule
from payoff.methods.patterns.clustering.search import Sample, Trial, by_kmeans, joined, most_real, search
from payoff.methods.patterns.clustering.traits import Trait, cluster_names, trait_of
from payoff.methods.patterns.spaces import column_weights, fit_space
from payoff.methods.segmenting.scales import scale_of
from payoff.models.patterns.clusters import ClusterModel, Regions, nearest
from payoff.models.patterns.space import Space
from payoff.progress import Progress, stage

# The last two compare every pair of rows.
_SEARCHED = {"kmeans": 6000, "hierarchical": 2500, "dbscan": 3000}
SETTLED_ROWS, DESCRIBED_ROWS = 100_000, 30_000
_FEWEST_ROWS, _MOST_DIMENSIONS = 8, 1500


@dataclass(frozen=True)
class Cluster:
    rows: int
    traits: Sequence[Trait]
    rule: Rule | None
    # The row of the table that is nearest its mean.
    typical: int
    stability: float


@dataclass(frozen=True)
class Clustering:
    request: Request
    described: Unlabelled
    model: ClusterModel
    # Each row's cluster, the largest first, and the same for the rows that were searched.
    labels: Ints
    sample_labels: Ints
    clusters: Sequence[Cluster]
    chosen: Trial
    # By k. DBSCAN has none.
    trials: Sequence[Trial]
    # How many real groups the search found, whatever was asked for.
    real: int
    # For DBSCAN, in rows of the whole table.
    min_rows: int


def find_clusters(described: Unlabelled, request: Request, progress: Progress) -> Clustering:
    table = described.table
    order = random_stream(request.seed, "cluster rows").permutation(np.flatnonzero(table.sound_rows()))
    if len(order) < max(_FEWEST_ROWS, request.k or 0):
        wanted = f"{request.k} clusters" if request.k else "clusters"
        raise InputError(
            f"{table.name} has {words.count(len(order), 'usable row')}, too few for {wanted}. "
            f"It takes at least {max(_FEWEST_ROWS, request.k or 0)}."
        )
    progress("Scaling the columns", 0.1)
    described, space, searched = _prepared(described, request, order)
    points = space.points(table)
    sample = Sample(points[searched].astype(np.float64), space.sources(), request.seed)

    share = len(searched) / len(order)
    min_rows = max(round(request.min_rows * share), 2) if request.min_rows else usual_min_rows(len(searched))
    trials: list[Trial] = []
    if request.method == "dbscan":
        chosen, real = by_density(sample, request.k, request.radius, min_rows)
    else:
        method = by_kmeans(request.seed) if request.method == "kmeans" else lambda rows: ward(rows).cut
        trials = search(sample, method, request.k, stage(progress, 0.2, 0.7))
        chosen, real = _choice(trials, request.k), most_real(trials).real

    progress("Placing the rows", 0.7)
    regions = chosen.regions
    if request.method == "kmeans" and len(regions.points) == regions.count:
        regions = Regions(settled(points[order[:SETTLED_ROWS]].astype(np.float64), regions.points), regions.owners)
    labels = regions.assign(points)
    sizes = np.bincount(labels + 1, minlength=regions.count + 1)[1:]
    ranked = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    # One more place, so that a row outside stays outside.
    ranks = np.append(np.zeros(regions.count, np.intp), -1)
    ranks[ranked] = np.arange(len(ranked))
    labels, regions = ranks[labels], regions.relabelled(ranks)

    progress("Describing the clusters", 0.85)
    clusters = _portraits(described, space, points, labels, order, chosen.stabilities[ranked], request.seed)
    names = cluster_names([cluster.traits for cluster in clusters], sizes[ranked] / len(table))
    model = ClusterModel(
        space=space, regions=regions, names=tuple(names), derivations=table.derivations, seed=request.seed
    )
    return Clustering(
        request, described, model, labels, labels[searched], clusters, chosen, trials, real, round(min_rows / share)
    )


def _prepared(described: Unlabelled, request: Request, order: Ints) -> tuple[Unlabelled, Space, Ints]:
    """The columns to use, their space, and the rows to search."""
    weights = column_weights(described, request.weigh)
    space = fit_space(described, weights)
    if (width := len(space.sources())) > _MOST_DIMENSIONS:
        raise InputError(
            f"these columns and their levels make {width:,} dimensions, and the limit is {_MOST_DIMENSIONS:,}. "
            "Leave some out with --ignore, or run payoff reduce first."
        )
    most = _SEARCHED[request.method]
    relations = Relations(space.points(described.table.take(order[:most])).astype(np.float64), space.sources())
    fewer = without_unrelated(described, relations, set(weights))
    searched = without_stray_blanks(fewer, relations, order)[:most]
    return fewer, space if fewer is described else fit_space(fewer, weights), searched


def _choice(trials: Sequence[Trial], k: int | None) -> Trial:
    if k is None:
        return best if (best := most_real(trials)).k == best.real else joined(best)
    if not (matching := [trial for trial in trials if trial.k == k]):
        raise InputError(f"too few rows differ to make {k} clusters. Try --k {max(trial.k for trial in trials)}.")
    return matching[0]


def _portraits(
    described: Unlabelled, space: Space, points: Floats, labels: Ints, order: Ints, stabilities: Floats, seed: int
) -> list[Cluster]:
    sizes = np.bincount(labels + 1)[1:]
    rows = order[:DESCRIBED_ROWS]
    # Only damaged rows can make up a cluster that the sample lacks.
    lacking = np.setdiff1d(np.arange(len(sizes)), labels[rows])
    rows = np.append(rows, [np.argmax(labels == label) for label in lacking]).astype(np.intp)
    table, own, points, sources = described.table.take(rows), labels[rows], points[rows], np.array(space.sources())
    scales = [scale_of(table, field.name) for field in described.fields]
    features = [points[:, sources == scale.field.name] for scale in scales]
    clusters = []
    for label, centre in enumerate(means(points, own, len(sizes))):
        members = own == label
        traits = [trait_of(scale.field, each, members) for scale, each in zip(scales, features, strict=True)]
        typical = int(rows[members][nearest(centre[None], points[members])[0][0]])
        rule = short_rule(scales, members, seed)
        clusters.append(Cluster(int(sizes[label]), traits, rule, typical, float(stabilities[label])))
    return clusters
