"""Which columns go together: pairs of any kind, and numbers that follow from a few others."""

from collections.abc import Collection, Sequence
from itertools import combinations

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints
from payoff.methods.patterns.anomalies.norms import log_scale
from payoff.methods.patterns.anomalies.profiles import fit_tail
from payoff.models.patterns.anomaly_terms import Pair, Relation, Scale

_PARTNERS = 3
_SMOOTHING = 0.5
# The least surprise, on average, of a row with one of the two values taken from another row.
_WEAKEST_PAIR = 0.1
# Rows times pairs that the search for pairs may count.
_SEARCH_CELLS = 10**8
_MOST_TERMS = 3
# A relation leaves at most this share of a number's spread, and each of its terms cuts what is left to this share.
_LOOSEST, _LEAST_GAIN = 0.4, 0.8
_RELATION_ROWS, _FEWEST_RELATION_ROWS = 5000, 30


def fit_pairs(bins: Sequence[Ints], sizes: Sequence[int], barred: Collection[tuple[int, int]] = ()) -> tuple[Pair, ...]:
    """Each column's few strongest partners. The rows are in random order."""

    def fit(first: int, second: int, rows: int | None = None) -> tuple[Pair, float]:
        cells = bins[first][:rows].astype(np.intp) * sizes[second] + bins[second][:rows]
        seen = np.bincount(cells, minlength=sizes[first] * sizes[second]).reshape(sizes[first], -1)
        apart = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(cells)
        # Less one, so that a row does not vouch for itself; and only what sampling would not explain.
        ratio = (apart - np.sqrt(apart) + _SMOOTHING) / (np.maximum(seen - 1, 0) + _SMOOTHING)
        surprises = np.log(np.maximum(ratio, 1))
        return Pair(first, second, surprises.astype(np.float32)), float(((apart - seen) * surprises).sum() / len(cells))

    strengths = np.zeros((len(bins), len(bins)))
    rows = max(2 * _SEARCH_CELLS // len(bins) ** 2, 2000)
    for first, second in combinations(range(len(bins)), 2):
        if (first, second) not in barred:
            strengths[first, second] = strengths[second, first] = fit(first, second, rows)[1]
    chosen = {
        (min(place, other), max(place, other))
        for place, row in enumerate(strengths)
        for other in np.argsort(-row, kind="stable")[:_PARTNERS].tolist()
        if row[other] > _WEAKEST_PAIR
    }
    return tuple(fit(*places)[0] for places in sorted(chosen, key=lambda places: (-strengths[places], places)))


def fit_relations(values: list[Floats], places: list[int]) -> tuple[Relation, ...]:
    """Sums and products among the numbers at `places`, the tightest for each. The rows are in random order."""
    places = [place for place in places if np.isnan(values[place][:_RELATION_ROWS]).mean() < 0.5]
    if len(places) < 2:
        return ()
    plain = np.column_stack([values[place][:_RELATION_ROWS] for place in places])
    found = []
    for scales in ([Scale()] * len(places), [log_scale(column) for column in plain.T]):
        scaled = np.column_stack([scale.of(column) for scale, column in zip(scales, plain.T, strict=True)])
        tamed = np.clip(scaled, *np.nanquantile(scaled, [0.005, 0.995], axis=0))
        tamed = np.nan_to_num((tamed - np.nanmean(tamed, axis=0)) / np.maximum(np.nanstd(tamed, axis=0), 1e-150))
        correlations = tamed.T @ tamed / len(tamed)
        for own in range(len(places)):
            used = [own, *_partners(correlations, own)]
            if len(used) > 1 and (fitted := _robust_line(scaled[:, used])):
                looseness, step, (intercept, *weights) = fitted
                named, on = tuple(places[each] for each in used), tuple(scales[each] for each in used)
                found.append((looseness, Relation(named, on, intercept, tuple(weights), step)))
    relations: list[Relation] = []
    # Of a = b + c and b = a - c, keep the one that people would write.
    for _, relation in sorted(found, key=lambda each: (round(each[0], 2), min(each[1].weights) < 0)):
        if not any({*kept.places} <= {*relation.places} or kept.places[0] == relation.places[0] for kept in relations):
            relations.append(msgspec.structs.replace(relation, tail=fit_tail(relation.misses(values), least_reach=1)))
    return tuple(relations)


def _partners(correlations: Floats, own: int) -> list[int]:
    """Forward selection. None where even the best few explain little."""
    left, chosen, gains = correlations.copy(), list[int](), []
    while len(chosen) < _MOST_TERMS and left[own, own] > 1e-6:
        explained = np.where(left.diagonal() > 1e-6, left[own] ** 2 / np.maximum(left.diagonal(), 1e-6), 0)
        explained[own] = 0
        if not explained[best := int(explained.argmax())]:
            break
        chosen.append(best)
        gains.append(1 - explained[best] / left[own, own] < _LEAST_GAIN)
        left -= np.outer(left[best], left[best]) / left[best, best]
    while gains and not gains[-1]:
        del chosen[-1], gains[-1]
    return chosen if left[own, own] < _LOOSEST else []


def _robust_line(columns: Floats) -> tuple[float, float, list[float]] | None:
    """Trimmed least squares of the first column on the rest: the share of spread left, a step, and the weights."""
    columns = columns[~np.isnan(columns).any(axis=1)]
    if len(columns) < _FEWEST_RELATION_ROWS:
        return None
    own, design = columns[:, 0], np.column_stack([np.ones(len(columns)), columns[:, 1:]])
    low, high = np.quantile(columns, [0.01, 0.99], axis=0)
    kept = ((columns >= low) & (columns <= high)).all(axis=1)
    for _ in range(4):
        weights = np.linalg.lstsq(design[kept], own[kept])[0]
        misses = abs(own - design @ weights)
        kept = misses <= (miss := np.quantile(misses, 0.9))
    spread = np.quantile(abs(own - np.median(own)), 0.9)
    return (miss / spread, float(spread / 200), weights.tolist()) if miss < _LOOSEST * spread else None
