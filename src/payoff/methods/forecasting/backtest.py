"""Forecasts from earlier origins, and the quantiles that their errors justify."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.methods.forecasting import grids
from payoff.methods.forecasting.combining import COMBINATION, FEWEST_FOR_SPREAD, Outlook, look_ahead
from payoff.methods.forecasting.panel import Panel
from payoff.progress import Progress

_FEWEST_ORIGINS, _MOST_ORIGINS = 3, 12
_WINDOWS_WANTED = 600
# A model's own standard errors ignore that it may be the wrong model.
_STRETCH = 1.2
# The evidence, in windows, that counts as much as the model's own standard errors.
_PRIOR_WINDOWS = 20


@dataclass(frozen=True)
class Trial:
    """A forecast made `back` periods before the end of each of `series`. `actual` is NaN where unknown."""

    back: int
    series: Ints
    outlook: Outlook
    actual: Floats
    # The mean error of the seasonal repeat before the origin, which MASE divides by.
    scale: Floats


def backtest(panel: Panel, progress: Progress) -> list[Trial]:
    """Oldest origin first. Nothing after an origin is seen, in any series, seasons and effects included."""
    trials, horizon, backs = [], panel.horizon, _origins(panel)
    for done, back in enumerate(backs):
        progress("Backtesting", done / (len(backs) + 1))
        origin = panel.values.shape[1] - back
        series = np.flatnonzero(grids.known(panel.values[:, :origin]) >= FEWEST_FOR_SPREAD)
        if not len(series):
            continue
        past, after = panel.values[series, :origin], panel.values[series, origin : origin + horizon]
        known = [grid[series, : origin + horizon] for grid in panel.known.values()]
        actual = np.pad(after, ((0, 0), (0, horizon - after.shape[1])), constant_values=np.nan)
        if grids.known(actual).any():
            outlook = look_ahead(past, known, panel.rhythm, horizon, panel.lags[series])
            trials.append(Trial(back, series, outlook, actual, _scale(past, panel.rhythm.main(origin))))
    return trials


def _scale(past: Floats, season: int) -> Floats:
    scale = np.zeros(len(past))
    for lag in (season, 1):
        scale = np.where(scale > 0, scale, grids.mean(np.abs(past[:, lag:] - past[:, :-lag])))
    return scale[:, None]


def _origins(panel: Panel) -> list[int]:
    """A horizon apart where the later half of the history has room, and closer where it has not."""
    room = max(int(np.quantile(grids.lengths(panel.values), 0.75)) // 2, 1)
    wanted = int(np.clip(_WINDOWS_WANTED // len(panel.values), _FEWEST_ORIGINS, _MOST_ORIGINS))
    nearest = min(panel.horizon, max(room // 2, 1))
    stride = min(panel.horizon, max((room - nearest) // (_FEWEST_ORIGINS - 1), 1))
    return list(range(nearest, room + 1, stride))[:wanted][::-1]


def quantile(
    share: float, outlook: Outlook, trials: Sequence[Trial], back: int, whole: Mask, method: str = COMBINATION
) -> Floats:
    """The level that this share of outcomes stays under, from only the errors known `back` periods before the end."""
    mean = outlook.means[method]
    levels = mean.copy()
    for lag, own in grids.cohorts(outlook.lags):
        levels[own] += _multiples(share, trials, back, lag, method, mean.shape[1]) * outlook.spreads[method][own]
    if method == COMBINATION and outlook.sparse.any():
        levels[outlook.sparse] = _sparse_quantile(share, outlook.recent[outlook.sparse], mean[outlook.sparse])
    levels = np.maximum(levels, outlook.floor)
    return np.where(whole[:, None], np.round(levels), levels)


def _multiples(share: float, trials: Sequence[Trial], back: int, lag: int, method: str, horizon: int) -> Floats:
    """How many standard errors to add in each period ahead: the normal's figure, moved towards that of the errors."""
    prior, ahead = _STRETCH * NormalDist().inv_cdf(share), np.arange(1, horizon + 1)
    errors = [np.empty((0, horizon))]
    for trial in trials:
        error = grids.ratio(trial.actual - trial.outlook.means[method], trial.outlook.spreads[method], np.nan)
        is_past = ahead <= trial.back - back - np.maximum(lag - trial.outlook.lags, 0)[:, None]
        errors.append(np.where(is_past, error, np.nan)[~(trial.outlook.sparse & (method == COMBINATION))])
    stacked, multiples, bands = np.vstack(errors), np.empty(horizon), np.log2(ahead).astype(int)
    for band in np.unique(bands):
        part = stacked[:, bands == band]
        # A window's errors move together, so a long one counts for less than its length.
        evidence = np.sqrt(grids.known(part)).sum()
        if evidence:
            # Half of a lean to one side is taken to be that of the times, which will not last.
            own, mirrored = np.nanquantile(part, [share, 1 - share])
            prior += (0.75 * own - 0.25 * mirrored - prior) * evidence / (evidence + _PRIOR_WINDOWS)
        multiples[bands == band] = prior
    return multiples


def _sparse_quantile(share: float, recent: Floats, mean: Floats) -> Floats:
    """A negative binomial with the forecast as its mean, and the lumpiness of the recent values."""
    from scipy.stats import nbinom

    level = grids.mean(recent)[:, None]
    lumpiness = grids.ratio(grids.mean((recent - level) ** 2)[:, None], level, 1)
    # Counting in typical sales lets it serve for weights and money too.
    unit = np.where(lumpiness < 0.5, grids.ratio(grids.mean(recent**2)[:, None], level, 1), 1)
    chance = 1 / np.maximum(_STRETCH * lumpiness / unit, 1.001)
    return unit * nbinom.ppf(share, np.maximum(mean / unit, 1e-9) * chance / (1 - chance), chance)
