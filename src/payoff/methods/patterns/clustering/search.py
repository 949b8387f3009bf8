"""Try each k on a sample, and keep the one that shows the most real groups."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.methods.patterns.clustering import quality
from payoff.methods.patterns.clustering.kmeans import kmeans, means, slanted
from payoff.methods.patterns.clustering.valleys import blurred, real_groups, tube_counts
from payoff.models.patterns.clusters import Regions, nearest
from payoff.progress import Progress

FOLDS = 4
# The search goes on past the usual k while it is still finding groups.
USUAL_K, MOST_CHOSEN, _PATIENCE = 10, 30, 4
_SILHOUETTE_ROWS = 1500
_RECURS, _STARTS = 0.7, 4

# From some rows to the way to cut them into k.
Method = Callable[[Floats], Callable[[int], Regions]]


@dataclass(frozen=True)
class Sample:
    """Rows in random order, with the user's column behind each feature."""

    rows: Floats
    sources: Sequence[str]
    seed: int
    # The columns of free text.
    texts: Collection[str] = ()

    @cached_property
    def folds(self) -> list[tuple[Ints, Ints]]:
        """The rows that each refit learns from, and those that it does not."""
        fold = np.arange(len(self.rows)) % FOLDS
        return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in np.unique(fold)]

    @cached_property
    def blurred(self) -> Floats:
        return blurred(self.rows, self.sources, random_stream(self.seed, "blur"))

    @cached_property
    def shuffled(self) -> "Sample":
        """The same columns, each in an order of its own, so that nothing goes with anything."""
        rows, random = self.rows.copy(), random_stream(self.seed, "shuffle")
        for source in dict.fromkeys(self.sources):
            features = np.array(self.sources) == source
            # A text's directions are columns in their own right.
            shuffle = random.permuted if source in self.texts else random.permutation
            rows[:, features] = shuffle(rows[:, features], axis=0)
        return Sample(rows[:_SILHOUETTE_ROWS], self.sources, self.seed)

    @cached_property
    def _distances(self) -> Floats:
        return quality.distances_between(self.rows[:_SILHOUETTE_ROWS])

    def silhouette(self, labels: Ints) -> float | None:
        return quality.silhouette(self._distances, labels[:_SILHOUETTE_ROWS])


@dataclass(frozen=True, eq=False)
class Trial:
    """One partition of the sample. `refits` label every row of it, each having learned from three quarters."""

    sample: Sample
    regions: Regions
    labels: Ints
    refits: Sequence[Ints]
    # How many of its clusters are apart from each other, and which belong together.
    real: int
    groups: Ints
    shuffled_silhouette: float | None

    @property
    def k(self) -> int:
        return self.regions.count

    @cached_property
    def squared_error(self) -> float:
        return quality.squared_error(self.sample.rows, self.labels)

    @cached_property
    def silhouette(self) -> float | None:
        return self.sample.silhouette(self.labels)

    @cached_property
    def stability(self) -> float | None:
        agreements = [quality.adjusted_rand(self.labels, refit) for refit in self.refits]
        return float(np.mean(agreements)) if self.k > 1 else None

    @cached_property
    def stabilities(self) -> Floats:
        """For each cluster."""
        return np.mean([quality.best_jaccards(self.labels, refit, self.k) for refit in self.refits], axis=0)


def whole(sample: Sample) -> Trial:
    """Every row in one cluster."""
    labels, centre = np.zeros(len(sample.rows), np.intp), sample.rows.mean(axis=0, keepdims=True)
    return Trial(sample, Regions(centre, labels[:1]), labels, [labels], 1, labels[:1], None)


def search(sample: Sample, method: Method, given: int | None, progress: Progress) -> list[Trial]:
    """A trial for each k from 1, and for the `given` one."""
    cut, cut_shuffled = method(sample.rows), method(sample.shuffled.rows)
    recuts = [method(sample.rows[taught]) for taught, _ in sample.folds]

    def trial(k: int) -> Trial:
        progress(f"Trying {k} clusters", min(k / USUAL_K, 1))
        chance = sample.shuffled.silhouette(cut_shuffled(k).assign(sample.shuffled.rows))
        return _judged(sample, cut(k), [recut(k).assign(sample.rows) for recut in recuts], chance)

    trials, most = [whole(sample)], min(MOST_CHOSEN, len(sample.rows) // 2)
    while len(trials) < min(most, max(USUAL_K, _most_valleys(trials).k + _PATIENCE)):
        if (latest := trial(len(trials) + 1)).k <= len(trials):
            break
        trials.append(latest)
    return [*trials, trial(given)] if given and given > len(trials) else trials


def _most_valleys(trials: Sequence[Trial]) -> Trial:
    """Stable or not: short of the true k, each refit merges other groups."""
    return max(trials, key=lambda trial: trial.groups.max())


def search_kmeans(sample: Sample, given: int | None, progress: Progress) -> list[Trial]:
    """Where round clusters show no groups, two long ones are tried."""
    stream = partial(random_stream, sample.seed)
    trials = search(
        sample, lambda rows: lambda k: kmeans(rows, k, _STARTS, stream(f"k-means {k} of {len(rows)}")), given, progress
    )
    if len(trials) > 1 and most_real(trials).real == 1:
        refits = [slanted(sample.rows[taught], stream("slant")).assign(sample.rows) for taught, _ in sample.folds]
        halves = _judged(sample, slanted(sample.rows, stream("slant")), refits, trials[1].shuffled_silhouette)
        trials[1] = halves if halves.real > 1 else trials[1]
    return trials


def most_real(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.real)


def joined(trial: Trial) -> Trial:
    """The trial with each real group as one cluster. A piece too small to judge joins the nearest."""
    groups, judged = trial.groups.copy(), trial.groups >= 0
    centres = means(trial.sample.rows, trial.labels, trial.k)
    groups[~judged] = groups[judged][nearest(centres[~judged], centres[judged])[0]]
    refits = [groups[_matches(refit, trial.labels)[refit]] for refit in trial.refits]
    regions, own = trial.regions.relabelled(groups), np.arange(trial.real)
    return Trial(trial.sample, regions, groups[trial.labels], refits, trial.real, own, trial.shuffled_silhouette)


def _matches(refit: Ints, labels: Ints) -> Ints:
    """For each cluster of a refit, the cluster that has most of its rows."""
    return quality.overlaps(refit, labels)[1:, 1:].argmax(axis=1)


def _judged(sample: Sample, regions: Regions, refits: Sequence[Ints], chance: float | None) -> Trial:
    labels, k = regions.assign(sample.rows), regions.count
    counts = []
    for (taught, held), refit in zip(sample.folds, refits, strict=True):
        found = tube_counts(sample.blurred[taught], refit[taught], sample.blurred[held], refit[held], refit.max() + 1)
        own = _matches(labels, refit)
        counts.append(found[np.ix_(own, own)])
    groups = real_groups(np.sum(counts, axis=0), np.bincount(labels, minlength=k))
    trial = Trial(sample, regions, labels, refits, max(int(groups.max()) + 1, 1), groups, chance)
    # A piece that the refits do not share may have been credited with another's valley.
    return trial if trial.real == 1 or joined(trial).stabilities.min() >= _RECURS else replace(trial, real=1)
