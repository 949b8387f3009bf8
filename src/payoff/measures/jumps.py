"""The jump in a curve at zero, from a line on each side. `above` says which side each row is on."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial

from payoff.arrays import Floats, Ints, Mask
from payoff.measures.regression import Coefficient, Controls

FEWEST_ROWS, FEWEST_VALUES = 20, 4
_BINS = 12


@dataclass(frozen=True)
class Window:
    """The rows within a bandwidth of zero, weighted by a triangle."""

    rows: Ints
    above: Floats
    controls: Controls

    def jump(self, outcome: Floats, cause: Floats) -> Coefficient:
        """The outcome's jump, for each unit that the cause jumps."""
        return self.controls.slope(outcome[self.rows], cause[self.rows], self.above[:, None])


def window(
    distance: Floats, above: Mask, bandwidth: float, controls: Floats, groups: Ints | None = None, degree: int = 1
) -> Window:
    rows = np.flatnonzero(np.abs(distance) < bandwidth)
    near, side = distance[rows] / bandwidth, above[rows]
    curves = [near**power * half for power in range(1, degree + 1) for half in (side, ~side)]
    columns = np.column_stack([*curves, controls[rows]])
    return Window(rows, 1.0 * side, Controls(columns, None if groups is None else groups[rows], 1 - np.abs(near)))


def narrowest_bandwidth(distance: Floats, above: Mask) -> float:
    """One that leaves each side enough rows, and enough different values, to fit a curve."""
    sides = [np.sort(np.abs(distance[side])) for side in (above, ~above)]
    return 1.05 * float(max(max(side[FEWEST_ROWS - 1], np.unique(side)[FEWEST_VALUES - 1]) for side in sides))


def best_bandwidth(distance: Floats, above: Mask, outcome: Floats) -> float:
    """Imbens and Kalyanaraman's rule for the least squared error, with the triangular kernel's constants."""
    unit, rows = float(distance.std()), len(distance)
    distance = distance / unit
    least, most = narrowest_bandwidth(distance, above), float(np.abs(distance).max())
    pilot = max(1.84 * rows**-0.2, least)
    near = np.abs(distance) <= pilot
    density = near.mean() / (2 * pilot)
    cubic = np.column_stack([above, np.vander(distance, 4)])
    third = 6 * np.linalg.lstsq(cubic, outcome)[0][1]
    variances, bends, guard = [], [], 0.0
    for side in (above, ~above):
        variances.append(variance := outcome[near & side].var(ddof=1))
        reach = 3.56 * (variance / (density * max(third**2, 1e-300) * side.sum()) + 1e-300) ** (1 / 7)
        reach = min(max(reach, least), most)
        used = side & (np.abs(distance) <= reach)
        bends.append(Polynomial.fit(distance[used], outcome[used], 2).deriv(2)(0))
        guard += 2160 * variance / (used.sum() * reach**4)
    bending = density * ((bends[0] - bends[1]) ** 2 + guard) * rows
    best = 3.4375 * (sum(variances) / bending) ** 0.2 if bending else most
    return unit * float(max(min(best, most), least))


def crowding(distance: Floats, above: Mask, bandwidth: float) -> tuple[Coefficient, float]:
    """McCrary's check: the jump at zero in the density of rows, and the mean of its two ends."""
    ends, variances, degrees = [], [], 0
    for side in (above, ~above):
        near = np.abs(distance[side & (np.abs(distance) < bandwidth)])
        places, counts = np.unique(near, return_counts=True)
        if len(places) <= 4 * _BINS and counts.mean() > 2:
            # Bins would split a few repeated values unevenly.
            width = np.median(np.diff(places))
        else:
            counts, edges = np.histogram(near, _BINS, (0, min(bandwidth, near.max())))
            places, width = (edges[1:] + edges[:-1]) / 2, edges[1]
        roots = np.sqrt(1 - places / bandwidth)
        lines = np.vander(places / bandwidth, 2)
        solver = np.linalg.pinv(lines * roots[:, None]) * roots
        scatter = np.sum((counts - lines @ solver @ counts) ** 2 / np.maximum(counts, 1)) / (len(places) - 2)
        ends.append(solver[1] @ counts / width)
        variances.append(solver[1] ** 2 @ np.maximum(counts, 1) / width**2 * min(max(scatter, 1), 2))
        degrees += len(near)
    return Coefficient(float(ends[0] - ends[1]), float(np.sqrt(sum(variances))), degrees), float(np.mean(ends))
