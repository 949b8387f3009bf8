"""Exponential smoothing and Theta, fitted to all series at once on a grid of parameters."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.methods.forecasting import grids

_ALPHAS = (0.02, 0.06, 0.12, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
# Each row is a level's rate, a trend's rate as a share of that, and the trend's damping. No damping is no trend.
LEVELS = np.array([(alpha, 0, 0) for alpha in _ALPHAS])
TRENDS = np.array(list(product(_ALPHAS, (0.0, 0.1, 0.3), (0.85, 0.93, 0.98))))
_SERIES_AT_ONCE = 512
_FEWEST_FOR_TREND = 7


@dataclass(frozen=True)
class Fits:
    """Series by parameters: the last state, and the sum of squared one-step errors."""

    level: Floats
    trend: Floats
    squares: Floats


@dataclass(frozen=True)
class Smoothed:
    """Series by periods ahead. `spread` is the standard error that the smoothing models expect."""

    level: Floats
    damped: Floats
    theta: Floats
    spread: Floats


def smooth(values: Floats, horizon: int) -> Smoothed:
    """Averages the grid's models by their penalised likelihood. Series have no gaps, and end in the last column."""
    grid, sizes = np.vstack([LEVELS, TRENDS]), grids.lengths(values)[:, None]
    alpha, share, damping = grid.T
    fits, trending = fit(values, grid), damping > 0
    terms = np.where(trending, 5, 2)
    # Half of the small-sample Akaike penalty, since averaging overfits less than choosing.
    penalty = terms * sizes / np.maximum(sizes - terms - 1, 1)
    fitness = -0.5 * (sizes * np.log(fits.squares + grids.TINY) + penalty) - trending * np.log(
        len(TRENDS) / len(LEVELS)
    )
    weights = _shares(np.where(trending & (sizes < _FEWEST_FOR_TREND), -np.inf, fitness))
    flat = _shares(np.where(trending, -np.inf, fitness))

    steps = np.arange(1, horizon + 1)
    reach = np.cumsum(damping[:, None] ** steps, axis=1)
    level = (flat * fits.level).sum(axis=1, keepdims=True)
    lag = (flat * (1 - (1 - alpha) ** sizes) / alpha).sum(axis=1, keepdims=True)
    echoes = (alpha[:, None] * (1 + share[:, None] * reach)) ** 2
    variance = (weights * fits.squares / np.maximum(sizes - terms, 1)) @ (1 + np.cumsum(echoes, axis=1) - echoes)
    return Smoothed(
        level=np.repeat(level, horizon, axis=1),
        damped=(weights * fits.level).sum(axis=1, keepdims=True) + (weights * fits.trend) @ reach,
        theta=level + _slope(values)[:, None] / 2 * (steps - 1 + lag),
        spread=np.sqrt(variance * (1 + steps / sizes)),
    )


def _shares(logs: Floats) -> Floats:
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _slope(values: Floats) -> Floats:
    times = np.where(np.isnan(values), np.nan, np.arange(values.shape[1]))
    times -= grids.mean(times)[:, None]
    return grids.ratio(np.nansum(times * values, axis=1), np.nansum(times**2, axis=1)) * (grids.known(values) > 3)


def fit(values: Floats, grid: Floats) -> Fits:
    sizes = grids.lengths(values)
    order = np.argsort(-sizes, kind="stable")
    parts = np.empty((3, len(values), len(grid)))
    for start in range(0, len(order), _SERIES_AT_ONCE):
        rows = order[start : start + _SERIES_AT_ONCE]
        columns = (np.arange(sizes[rows[0]]) - sizes[rows, None]) % values.shape[1]
        parts[:, rows] = _fit_sorted(values[rows[:, None], columns], sizes[rows], grid)
    return Fits(*parts)


def _fit_sorted(values: Floats, sizes: Ints, grid: Floats) -> Floats:
    """Series start in the first column, longest first.

    Errors are linear in the starting state. So two extra series of zeros, started from a unit level and a unit trend,
    give the best start of every series by least squares, with no search.
    """
    alpha, share, damping = grid.T
    first = values[:, :1]
    values = np.vstack([np.zeros((2, values.shape[1])), values - first])
    level, trend, squares, by_level, by_trend = np.zeros((5, len(values), len(grid)))
    level[0] = trend[1] = 1
    units = np.empty((7, len(sizes), len(grid)))
    running = np.searchsorted(-sizes, -np.arange(values.shape[1] + 1))
    for time in range(values.shape[1]):
        live = slice(running[time] + 2)
        trend[live] *= damping
        level[live] += trend[live]
        error = values[live, time, None] - level[live]
        level[live] += alpha * error
        trend[live] += alpha * share * error
        squares[live] += error * error
        by_level[live] += error * error[0]
        by_trend[live] += error * error[1]
        if running[time + 1] < running[time]:
            ended = slice(running[time + 1], running[time])
            units[:, ended] = np.array([*by_level[:2], by_trend[1], *level[:2], *trend[:2]])[:, None]
    ll, lt, tt = units[0], units[1], units[2] + 1e-9
    by_level, by_trend, determinant = by_level[2:], by_trend[2:], ll * tt - lt**2
    start = np.array([lt * by_trend - tt * by_level, lt * by_level - ll * by_trend]) / determinant
    return np.array(
        [
            first + level[2:] + (start * units[3:5]).sum(axis=0),
            trend[2:] + (start * units[5:]).sum(axis=0),
            np.maximum(squares[2:] + start[0] * by_level + start[1] * by_trend, 0),
        ]
    )
