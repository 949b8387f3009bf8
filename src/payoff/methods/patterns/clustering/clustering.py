"""From a table to its clusters: search a sample, then place and describe every row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.learning.unlabelled import Unlabelled
from payoff.methods.patterns.clustering.density import by_density, fitting_min_rows, real_counts, usual_min_rows
from payoff.methods.patterns.clustering.hierarchy import ward
from payoff.methods.patterns.clustering.kmeans import means, settled
from payoff.methods.patterns.clustering.request import Request
from payoff.methods.patterns.clustering.rules import Rule, short_rule
from payoff.methods.patterns.clustering.search import Sample, Trial, joined, most_real, search, search_kmeans
from payoff.methods.patterns.clustering.traits import Trait, cluster_names, trait_of, word_trait
from payoff.methods.patterns.clustering.views import views
from payoff.methods.patterns.levels import commonest
from payoff.methods.segmenting.scales import scale_of
from payoff.models.patterns.clusters import ClusterModel, Regions, nearest
from payoff.models.patterns.space import Space
from payoff.progress import Progress, stage

# The last two compare every pair of rows.
_SEARCHED = {"kmeans": 6000, "hierarchical": 2500, "dbscan": 3000}
SETTLED_ROWS, DESCRIBED_ROWS = 100_000, 30_000
_FEWEST_ROWS = 8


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
    ways = list(views(described, request, order, _SEARCHED[request.method]))
    searched = ways[0].searched
    share = len(searched) / len(order)
    min_rows = max(round(request.min_rows * share), 2) if request.min_rows else usual_min_rows(len(searched))
    # A radius is measured in the usual view. Otherwise another view has to show more groups to be preferred.
    ways, steps = ways[:1] if request.radius else ways, np.linspace(0.2, 0.7, len(ways) + 1)
    outcomes = [
        _searched(way.sample, request, min_rows, stage(progress, *steps[place : place + 2]))
        for place, way in enumerate(ways)
    ]
    view, (counts, trials) = max(zip(ways, outcomes, strict=True), key=lambda each: each[1][0][0])
    described, space, real = view.described, view.space, counts[0]
    if request.method == "dbscan":
        if not (request.min_rows or request.radius) and (request.k or real) > 1:
            min_rows = fitting_min_rows(view.sample, request.k or real)
        chosen = by_density(view.sample, counts, request.k, request.radius, min_rows)
    else:
        chosen = _choice(trials, request.k)
    points = space.points(table)

    progress("Placing the rows", 0.7)
    regions = chosen.regions
    if request.method == "kmeans" and len(regions.points) == regions.count:
        regions = Regions(settled(points[order[:SETTLED_ROWS]].astype(np.float64), regions.points), regions.owners)
    labels = regions.assign(points)
    sizes = np.bincount(labels + 1, minlength=regions.count + 1)[1:]
    ranked = commonest(sizes)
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


def _searched(sample: Sample, request: Request, min_rows: int, progress: Progress) -> tuple[list[int], list[Trial]]:
    """The counts of groups that are real, the best first, and the trials by k."""
    if request.method == "dbscan":
        return real_counts(sample, min_rows), []
    if request.method == "kmeans":
        trials = search_kmeans(sample, request.k, progress)
    else:
        trials = search(sample, lambda rows: ward(rows).cut, request.k, progress)
    return [most_real(trials).real], trials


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
    scales = [scale_of(table, field.name) for field in described.fields if field.name not in described.texts]
    features = [points[:, sources == scale.field.name] for scale in scales]
    clusters = []
    for label, centre in enumerate(means(points, own, len(sizes))):
        members = own == label
        traits = [trait_of(scale.field, each, members) for scale, each in zip(scales, features, strict=True)]
        worded = [
            word_trait(name, terms, rows, points[:, sources == name], members)
            for name, terms in described.texts.items()
        ]
        traits += [trait for trait, _ in worded]
        typical = int(rows[members][nearest(centre[None], points[members])[0][0]])
        rule = short_rule([*scales, *(scale for _, own in worded for scale in own)], members, seed)
        clusters.append(Cluster(int(sizes[label]), traits, rule, typical, float(stabilities[label])))
    return clusters
