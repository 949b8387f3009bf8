"""One forecast from one origin: the combination, its members, and the baselines that it must beat."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.methods.forecasting import grids
from payoff.methods.forecasting.known import Effects, known_effects
from payoff.methods.forecasting.pooled import pooled_forecast
from payoff.methods.forecasting.seasons import Rhythm, seasonal_pattern, weekly_profile
from payoff.methods.forecasting.smoothing import smooth

COMBINATION, PERSISTENCE, REPEAT, AVERAGE = "combination", "persistence", "seasonal repeat", "long-run average"
BASELINES = (PERSISTENCE, REPEAT, AVERAGE)
_RECENT = 120
_ZEROS_OF_A_SPARSE_SERIES = 0.3
FEWEST_FOR_SPREAD = 4


@dataclass(frozen=True)
class Outlook:
    """Each method's forecasts, series by periods ahead, and the standard errors of those that have them."""

    means: dict[str, Floats]
    spreads: dict[str, Floats]
    # Mostly-zero series, and the latest values of all, less their season.
    sparse: Mask
    recent: Floats
    floor: Floats
    effects: Effects | None
    # In a backtest, how many periods before the latest origin each series' own falls.
    lags: Ints


def look_ahead(values: Floats, known: list[Floats], rhythm: Rhythm, horizon: int, lags: Ints | None = None) -> Outlook:
    lags = np.zeros(len(values), np.int64) if lags is None else lags
    seasons = rhythm.seasons
    effects = known_effects(values, known, seasons[0] if seasons else 1) if known else None
    floor = np.where((values < 0).any(axis=1), -np.inf, 0)[:, None]
    plain = values
    if effects:
        plain = np.where(np.isnan(values), np.nan, np.maximum(effects.pattern.removed(values), floor))
    pattern = seasonal_pattern(plain, seasons, horizon)
    adjusted = pattern.removed(plain)
    recent = np.where(np.isnan(values), np.nan, adjusted)[:, -_RECENT:]
    zeros = np.where(np.isnan(values), np.nan, (values == 0) & (pattern.factor[:, :-horizon] > 0))[:, -_RECENT:]
    sparse = (grids.mean(zeros) >= _ZEROS_OF_A_SPARSE_SERIES) & (floor[:, 0] == 0)

    members, spread = _members(adjusted, sparse, horizon, lags)
    spread *= _swell(adjusted, members[COMBINATION], floor) * pattern.factor[:, -horizon:] ** _power(recent)
    members = {name: pattern.restored(ahead) for name, ahead in members.items()}
    if rhythm.week and values.shape[1] > seasons[0]:
        # Smoothing is tuned to the next period, and would carry one quiet afternoon through the week.
        members["weekly profile"], spread = weekly_profile(plain, seasons[0], rhythm.week, horizon)
        fresh = 0.15 + 0.55 * 0.5 ** (8 * np.arange(horizon) / seasons[0])
        members[COMBINATION] = fresh * members[COMBINATION] + (1 - fresh) * members["weekly profile"]
        sparse &= grids.mean(zeros) > 0.8
    if effects:
        members = {name: effects.pattern.restored(ahead) for name, ahead in members.items()}
        spread *= effects.pattern.factor[:, -horizon:]
    baselines = _baselines(values, rhythm, horizon)
    means = {name: np.maximum(ahead, floor) for name, ahead in members.items()}
    means |= {name: own[0] for name, own in baselines.items()}
    spreads = {COMBINATION: spread} | {name: own[1] for name, own in baselines.items()}
    return Outlook(means, spreads, sparse, recent, floor, effects, lags)


def _members(adjusted: Floats, sparse: Mask, horizon: int, lags: Ints) -> tuple[dict[str, Floats], Floats]:
    """Each method's forecast of the adjusted series, and the standard error."""
    # Fitting in each series' own units makes the result the same in cents as in millions.
    unit = grids.mean(np.abs(adjusted))[:, None]
    scaled = adjusted / np.where(unit > 0, unit, 1)
    smoothed = smooth(scaled, horizon)
    members = {"exponential smoothing": smoothed.damped, "Theta": smoothed.theta}
    mean = (smoothed.damped + smoothed.theta) / 2
    if pooled := pooled_forecast(scaled[~sparse], horizon, lags[~sparse]):
        members["pooled regression"] = shared = smoothed.level.copy()
        weight = np.zeros_like(unit)
        shared[~sparse], weight[~sparse] = pooled
        mean = (2 * mean + weight * shared) / (2 + weight)
    # A trend or a median would take a mostly-zero series to nothing, though it keeps selling.
    members = {COMBINATION: np.where(sparse[:, None], smoothed.level, mean), **members}
    # Very few values say nothing of their scatter.
    spread = np.maximum(smoothed.spread, 0.3 * (grids.known(adjusted)[:, None] < FEWEST_FOR_SPREAD))
    return {name: ahead * unit for name, ahead in members.items()}, spread * unit


def _swell(adjusted: Floats, ahead: Floats, floor: Floats) -> Floats:
    """A series that has grown has larger errors than it had on average, and one that has shrunk has smaller."""
    growth = grids.ratio(ahead[:, :1], grids.mean(adjusted)[:, None], 1)
    return np.where(floor == 0, np.sqrt(np.clip(growth, 0.5, 4)), 1)


def _power(recent: Floats) -> Floats:
    """The scatter of small counts grows as the root of their season, and that of amounts in step with it."""
    level = grids.mean(recent)[:, None]
    return np.where(grids.mean((recent - level) ** 2)[:, None] > level**2 / 10, 0.5, 1)


def _baselines(values: Floats, rhythm: Rhythm, horizon: int) -> dict[str, tuple[Floats, Floats]]:
    filled, steps = grids.bridged(values), np.arange(horizon)

    def repeat(season: int) -> tuple[Floats, Floats]:
        cycle = grids.by_position(filled, season)[:, -1]
        scatter = np.sqrt(grids.mean((values[:, season:] - values[:, :-season]) ** 2))[:, None]
        ahead = grids.repeated(np.where(np.isnan(cycle), filled[:, -1:], cycle), 0, horizon)
        return ahead, scatter * np.sqrt(steps // season + 1)

    level, flat = grids.mean(values)[:, None], np.ones(horizon)
    average = level * flat, np.sqrt(grids.mean((values - level) ** 2))[:, None] * flat
    seasonal = {REPEAT: repeat(rhythm.main(values.shape[1]))} if rhythm.seasons else {}
    return {PERSISTENCE: repeat(1), **seasonal, AVERAGE: average}
