"""Whether two clusters are really apart: do rows thin out between them?

Any method will cut one cloud into pieces, and skew or correlation make the pieces look good. But along any line, one
cloud has one peak. So we count rows in a tube from one centre to the other, and look for a valley. The rows counted
took no part in placing the centres.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.methods.patterns.clustering.kmeans import means

# Windows on the line from one centre (0) to the other (1): their half-width, and where a valley is looked for.
_WINDOWS = ((0.25, (0.5,)), (0.125, (0.3, 0.5, 0.7)))
_MIDDLES = np.array([middle for _, middles in _WINDOWS for middle in middles])
_HALVES = np.array([half for half, middles in _WINDOWS for _ in middles])
_PLACES = np.array([np.zeros_like(_MIDDLES), _MIDDLES, np.ones_like(_MIDDLES)])
# A valley is this many standard errors below the lower peak, and holds at most this share of its rows.
_SURE, _DEEP = 2.7, 0.8
_FEWEST_ROWS, _BINS = 6, 40
# A level is half a gap where another column explains this much of it, as what a shop buys tells its trade.
_BACKED = 0.45


def blurred(rows: Floats, sources: Sequence[str], random: np.random.Generator) -> Floats:
    """The rows, with just enough noise that the steps of a count, a rating or a category are no valleys."""
    spread = np.zeros(rows.shape)
    standard = (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-12)
    columns = np.array(sources)
    agreement = ((standard.T @ standard / len(rows)) ** 2 * (columns[:, None] != columns)).max(axis=1)
    for feature, values in enumerate(rows.T):
        levels, places = np.unique(values, return_inverse=True)
        if len(levels) > 1:
            steps = np.diff(levels)
            spread[:, feature] = np.minimum(np.append(steps[0], steps), np.append(steps, steps[-1]))[places] / 2
            if len(levels) <= 3 and sources.count(sources[feature]) > 1:
                # Two levels of a category differ in two features.
                spread[:, feature] = np.ptp(levels) / np.sqrt(2)
            if len(levels) == 2 and agreement[feature] >= _BACKED:
                spread[:, feature] /= 2
    return rows + spread * random.standard_normal(rows.shape)


def tube_counts(taught: Floats, labels: Ints, held: Floats, held_labels: Ints, count: int) -> Floats:
    """For each pair of clusters, the held-out rows at one centre, between, and at the other, in each window."""
    centres = means(taught, labels, count)
    residuals = taught - centres[labels]
    within = residuals.T @ residuals / len(taught)
    # Measured in units of the clusters' own spread, so that a long, thin pair is seen from the side.
    width = len(within)
    within += np.eye(width) * (np.trace(within) / width * (1e-3 + 3 * width / len(taught)) + 1e-12)
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    axes = whiten @ np.linalg.svd((centres[1:] - centres[0]) @ whiten, full_matrices=False)[2].T
    centres, points = centres @ axes, held @ axes
    squares = (points**2).sum(axis=1) - 2 * centres @ points.T + (centres**2).sum(axis=1)[:, None]

    counts, members = np.zeros((count, count, *_PLACES.shape)), held_labels == np.arange(count)[:, None]
    for one, other in combinations(np.unique(labels), 2):
        length = max(float(((centres[one] - centres[other]) ** 2).sum()), 1e-12)
        along = (squares[one] - squares[other] + length) / (2 * length)
        aside, own = squares[one] - along**2 * length, members[one] | members[other]
        if len(sides := aside[own]):
            edge = int(0.8 * len(sides))
            tube = np.sort(along[own | (aside <= np.partition(sides, edge)[edge] + 1e-9)])
            found = np.searchsorted(tube, _PLACES + _HALVES) - np.searchsorted(tube, _PLACES - _HALVES)
            counts[one, other], counts[other, one] = found, found[::-1]
    return counts


def has_valley(values: Floats) -> bool:
    """Whether one feature thins out somewhere between two heaps. So many places are tried that it must be surer."""
    counts = np.histogram(values, _BINS, tuple(np.quantile(values, [0.002, 0.998])))[0]
    counts = np.convolve(counts, np.ones(3))
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return bool(_is_valley(counts, peaks, _SURE + 1).any())


def _is_valley(valleys: Floats, peaks: Floats, sure: float) -> Mask:
    # Anscombe's root gives a count an even variance.
    return (np.sqrt(2) * (np.sqrt(peaks + 3 / 8) - np.sqrt(valleys + 3 / 8)) >= sure) & (valleys <= _DEEP * peaks)


def real_groups(counts: Floats, sizes: Ints) -> Ints:
    """A group for each cluster. Those with no valley between them share one, and one too small to judge has -1."""
    is_apart = _is_valley(counts[:, :, 1], np.minimum(counts[:, :, 0], counts[:, :, 2]), _SURE).any(axis=-1)
    judged = sizes >= _FEWEST_ROWS
    groups = np.where(judged, np.arange(len(sizes)), -1)
    for one, other in np.argwhere(~is_apart & judged & judged[:, None]):
        groups[groups == groups[other]] = groups[one]
    groups[judged] = np.unique(groups[judged], return_inverse=True)[1]
    return groups
