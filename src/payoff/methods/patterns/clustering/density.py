"""DBSCAN: clusters of any shape, where rows are dense, and the choice of its radius."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.methods.patterns.clustering.search import Sample, Trial, most_real, search_kmeans, whole
from payoff.models.patterns.clusters import Regions
from payoff.progress import silent

# Radii are tried as multiples of the one that makes `_DENSE_SHARE` of the rows dense.
_RADII = 1.1 ** np.arange(24)
_FINER_RADII = 1.03 ** np.arange(-25, 75)
_DENSE_SHARE = 0.7
# Clusters are real if their number holds over this many radii in a row, a widening by a third.
_LASTING = 4
_LEAST_SHARE, _FEWEST_NEAR = 0.02, 5


@dataclass(frozen=True)
class Density:
    """DBSCAN at every radius at once: single linkage, where two rows are no nearer than either's `reach`."""

    rows: Floats
    min_rows: int
    # The radius at which each row has `min_rows` around it, itself included.
    reach: Floats
    joins: Floats

    def cut(self, radius: float, least_share: float = 0) -> Regions | None:
        """The dense rows of each cluster. Clusters under `least_share` of the rows are left outside."""
        from scipy.cluster.hierarchy import fcluster

        labels, is_dense = fcluster(self.joins, radius, "distance"), self.reach <= radius
        kept = is_dense & (np.bincount(labels)[labels] >= least_share * len(labels))
        return Regions(self.rows[kept], np.unique(labels[kept], return_inverse=True)[1], radius) if kept.any() else None

    def spells(self, multiples: Floats) -> list[tuple[int, list[float]]]:
        """Each number of clusters with the radii that give it, the longest spell first."""
        gaps = self.joins[self.joins[:, 2] > 0, 2]
        radii = multiples * (np.quantile(self.reach, _DENSE_SHARE) or gaps.min(initial=1) / 2)
        found = groupby(radii.tolist(), lambda radius: cut.count if (cut := self.cut(radius, _LEAST_SHARE)) else 0)
        return sorted(((count, list(own)) for count, own in found if count > 1), key=lambda each: -len(each[1]))


def density(rows: Floats, min_rows: int) -> Density:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist, squareform

    distances, last = squareform(pdist(rows)), min(min_rows, len(rows)) - 1
    reach = np.partition(distances, last, axis=1)[:, last].copy()
    np.maximum(distances, reach, out=distances)
    np.maximum(distances, reach[:, None], out=distances)
    return Density(rows, min_rows, reach, linkage(squareform(distances, checks=False), "single"))


def usual_min_rows(rows: int) -> int:
    return max(_FEWEST_NEAR, round(rows**0.5 * 0.6))


def fitting_min_rows(sample: Sample, count: int) -> int:
    """The usual number or, where that gives no `count` clusters because one is small, a lower one that does."""
    usual = usual_min_rows(len(sample.rows))
    tried = dict.fromkeys(max(usual // part, _FEWEST_NEAR) for part in (1, 2, 4))
    return next((each for each in tried if count in dict(density(sample.rows, each).spells(_FINER_RADII))), usual)


def _is_line(rows: Floats) -> bool:
    """Along a line no path leads round a chance gap, so it lasts over many radii."""
    variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(rows.T)))
    return bool(variances[-1] >= 0.95 * variances.sum())


def real_counts(sample: Sample, min_rows: int) -> list[int]:
    """How many real groups the rows have, and then any other counts that last."""
    spells = [] if _is_line(sample.blurred) else density(sample.blurred, min_rows).spells(_RADII)
    lasting = [count for count, radii in spells if len(radii) >= _LASTING]
    # Round groups that nearly touch last over few radii, yet have a valley between them.
    parted = most_real(search_kmeans(sample, None, silent)).real
    return [max([parted, *lasting[:1]]), *lasting]


def by_density(sample: Sample, counts: list[int], k: int | None, radius: float | None, min_rows: int) -> Trial:
    """`counts` come from `real_counts`."""
    real, fitted = counts[0], density(sample.rows, min_rows)
    least_share = 0 if radius else _LEAST_SHARE
    if radius is None:
        spells = fitted.spells(_FINER_RADII)
        if (k or real) == 1 or not (k or spells):
            return whole(sample)
        matching = [radii for count, radii in spells if count == (k or real)]
        if k and not matching:
            others = words.listed(sorted({1, *(count for count, _ in spells)}), joiner="or")
            raise InputError(f"no radius gives {k} dense clusters here, only {others}. Drop --k, or --method dbscan.")
        radii = matching[0] if matching else spells[0][1]
        radius = radii[3 * len(radii) // 4]
    if (regions := fitted.cut(radius, least_share)) is None:
        raise InputError(
            f"no row has enough others within {words.number(radius)}. "
            f"Try --radius {words.number(float(np.median(fitted.reach)))}, or drop --radius."
        )
    labels, refits = regions.assign(sample.rows), []
    for taught, _ in sample.folds:
        again = density(sample.rows[taught], round(min_rows * len(taught) / len(labels))).cut(radius, least_share)
        refits.append(again.assign(sample.rows) if again else np.full_like(labels, -1))
    apart = regions.count if regions.count in counts else 1
    return Trial(sample, regions, labels, refits, apart, np.arange(regions.count), None)
