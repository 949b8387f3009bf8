"""One regression for all series: from how a series has moved lately, in its own units of change, to where it goes."""

from itertools import product

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.methods.forecasting import grids

_RATES = np.array([0.6, 0.3, 0.12, 0.04])
_WARM_UP = 5
_MOST_EXAMPLES = 20_000
# Counted in stretches of history as long as the horizon.
_FEWEST_STRETCHES, _AMPLE_STRETCHES = 30, 200
_MOST_FITS = 7
_RIDGE = 10


def pooled_forecast(values: Floats, horizon: int, lags: Ints) -> tuple[Floats, Floats] | None:
    """The forecast, and the weight up to 1 that its amount of history earns. None where there is too little.

    `lags` say how much earlier than the latest each series ends. None learns from dates after its own end.
    """
    count, past = values.shape
    ages = np.cumsum(~np.isnan(values), axis=1)
    series, times = np.nonzero(ages[:, :-1] >= _WARM_UP)
    if np.sum(times + horizon < past) / horizon < _FEWEST_STRETCHES:
        return None
    ends = [(own, past - np.maximum(lag - lags, 0)) for lag, own in grids.cohorts(lags)]
    weights = np.empty((count, 1))
    for own, end in ends:
        stretches = np.sum(times + horizon < end[series]) / horizon
        weights[own] = min(stretches / _AMPLE_STRETCHES, 1) * (stretches >= _FEWEST_STRETCHES)
    picked = np.linspace(0, len(series) - 1, min(len(series), _MOST_EXAMPLES)).astype(int)
    series, times = np.r_[series[picked], np.arange(count)], np.r_[times[picked], np.full(count, past - 1)]
    features, units = _describe(values, ages, series, times)
    # Far periods differ little from their neighbours, so their coefficients are interpolated.
    steps = np.unique(np.geomspace(1, horizon, _MOST_FITS).round().astype(int))
    moves = np.empty((count, len(steps)))
    for (own, end), (place, step) in product(ends, enumerate(steps)):
        rows = np.flatnonzero((times + step < end[series]) & (units > grids.TINY))
        moved = (values[series[rows], times[rows] + step] - values[series[rows], times[rows]]) / units[rows]
        coefficients = _median_regression(features[rows], moved / np.sqrt(step))
        moves[own, place] = features[-count:][own] @ coefficients * np.sqrt(step)
    between = np.array([np.interp(np.arange(1, horizon + 1), steps, unit) for unit in np.eye(len(steps))])
    ahead = values[:, -1:] + units[-count:, None] * (moves @ between)
    return np.where(ages[:, -1:] < _WARM_UP, grids.mean(values)[:, None], ahead), weights


def _describe(values: Floats, ages: Ints, series: Ints, times: Ints) -> tuple[Floats, Floats]:
    """What was known of each series at each time, and the size of its usual change."""
    changes = np.nan_to_num(np.diff(values, axis=1, prepend=np.nan))
    before = np.pad(changes, ((0, 0), (1, 0)))[:, :-1]

    def recent(grid: Floats, rate: float, skipped: int = 1) -> Floats:
        means: Floats = np.zeros(grid.T.shape)
        for time, column in enumerate(grid.T):
            means[time] = rate * column + (1 - rate) * means[max(time - 1, 0)]
        return grids.ratio(means[times, series], 1 - (1 - rate) ** (ages[series, times] - skipped))

    last, units = values[series, times], recent(np.abs(changes), 0.06)
    drifts = [recent(changes, rate) for rate in (*_RATES, 0.001)]
    gaps = [recent(np.nan_to_num(values), rate, 0) - last for rate in _RATES[2:]]
    moves = grids.ratio(np.column_stack([changes[series, times], *drifts, *np.divide(gaps, 4)]), units[:, None])
    # Noise reverses itself and trends carry on, so what a move means depends on which the series has shown.
    persistence = grids.ratio(recent(changes * before, 0.03), recent(changes**2, 0.03))
    steadiness = np.abs(moves[:, 5])
    roughness = np.minimum(grids.ratio(units, np.abs(last), 1), 0.5) * 2
    terms = np.column_stack([np.clip(moves, -8, 8), np.ones(len(last))])
    return np.hstack([terms, *(terms * trait[:, None] for trait in (persistence, steadiness, roughness))]), units


def _median_regression(features: Floats, target: Floats) -> Floats:
    """Ridge regression, reweighted towards least absolute error so that a few wild series do not steer it."""
    coefficients: Floats = np.zeros(features.shape[1])
    ridge = _RIDGE * np.eye(features.shape[1])
    for _ in range(4):
        weighted = features.T / np.maximum(np.abs(target - features @ coefficients), 0.5)
        coefficients = np.linalg.solve(weighted @ features + ridge, weighted @ target)
    return coefficients
