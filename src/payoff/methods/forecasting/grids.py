"""Arithmetic on grids that have a row a series and a column a period, with NaN where nothing is known."""

import numpy as np

from payoff.arrays import Floats, Ints, Mask

TINY = 1e-12


def ratio(above: Floats, below: Floats, otherwise: float = 0.0) -> Floats:
    above, below = np.broadcast_arrays(above, below)
    return np.divide(above, below, out=np.full(above.shape, float(otherwise)), where=below > 0)


def known(grid: Floats, axis: int = 1) -> Ints:
    return np.sum(~np.isnan(grid), axis=axis)


def never(happens: Mask) -> Mask:
    return happens.sum(axis=1) == 0


def mean(grid: Floats, axis: int = 1, otherwise: float = 0.0) -> Floats:
    return ratio(np.nansum(grid, axis=axis), known(grid, axis), otherwise)


def lengths(grid: Floats) -> Ints:
    """The periods from each series' first value to the last column."""
    return np.maximum.accumulate(~np.isnan(grid), axis=1).sum(axis=1)


def bridged(grid: Floats) -> Floats:
    """Gaps filled by a straight line, and the last value carried to the end."""
    filled = grid.copy()
    for row in np.flatnonzero(known(grid) < lengths(grid)):
        seen = np.flatnonzero(~np.isnan(grid[row]))
        filled[row] = np.interp(np.arange(grid.shape[1]), seen, grid[row, seen], left=np.nan)
    return filled


def by_position(grid: Floats, season: int) -> Floats:
    """Series by cycle by place in the season, where place 0 is that of the period after the last column."""
    padded = np.pad(grid, ((0, 0), (-grid.shape[1] % season, 0)), constant_values=np.nan)
    return padded.reshape(len(grid), -1, season)


def repeated(cycle: Floats, past: int, ahead: int) -> Floats:
    """One cycle, laid over the past periods and those ahead."""
    return cycle[:, np.arange(-past, ahead) % cycle.shape[1]]


def autocorrelations(grid: Floats, lags: int) -> Floats:
    """Column k is the autocorrelation at lag k."""
    centred = np.nan_to_num(grid - mean(grid)[:, None])
    size = grid.shape[1] + lags + 1
    sums = np.fft.irfft(np.abs(np.fft.rfft(centred, size)) ** 2, size)[:, : lags + 1]
    return ratio(sums, sums[:, :1])


def cohorts(lags: Ints) -> list[tuple[int, Mask]]:
    """Up to four sets of series that end at about the same time, each with the greatest of its lags."""
    early = lags[lags > 0]
    cuts = np.unique(np.append(0, np.quantile(early, [1 / 3, 2 / 3, 1], method="higher") if len(early) else early))
    places = np.searchsorted(cuts, lags)
    return [(int(cuts[place]), places == place) for place in np.unique(places)]
