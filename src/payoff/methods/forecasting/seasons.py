"""Seasonal patterns: finding their length, and taking them out of a series."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.methods.forecasting import grids

_LONGEST_SOUGHT = 60
# Below this share of the usual, such as on a closed day, a value says little about the level.
_FAINT = 0.1
# Noise is taken to be a little more than it measures, since neighbouring values are not independent.
_CAUTION = 1.3
_NEARBY_WAVES = 6


@dataclass(frozen=True)
class Rhythm:
    seasons: tuple[int, ...]
    # The periods in a week, where a period is shorter than a day.
    week: int | None = None

    def main(self, past: int, cycles: int = 1) -> int:
        """The season to repeat: the week, for periods within a day, once there are this many whole weeks."""
        return self.week if self.week and past >= cycles * self.week else (*self.seasons, 1)[0]


@dataclass(frozen=True)
class Pattern:
    """A value is its adjusted value times `factor` plus `shift`. Both cover the past and the periods ahead."""

    factor: Floats
    shift: Floats

    def removed(self, values: Floats) -> Floats:
        factor, shift = self.factor[:, : values.shape[1]], self.shift[:, : values.shape[1]]
        adjusted = np.where(factor < _FAINT, np.nan, (values - shift) / np.maximum(factor, _FAINT))
        return grids.bridged(np.where(grids.known(adjusted)[:, None] > 0, adjusted, values))

    def restored(self, ahead: Floats) -> Floats:
        return ahead * self.factor[:, -ahead.shape[1] :] + self.shift[:, -ahead.shape[1] :]


def seasonal_pattern(values: Floats, seasons: tuple[int, ...], horizon: int) -> Pattern:
    """Classical decomposition, a season at a time, with each pattern shrunk by how much of it could be noise."""
    count, past = values.shape
    pattern = Pattern(np.ones((count, past + horizon)), np.zeros((count, past + horizon)))
    scales = grids.never(values < 0)[:, None]
    for season in seasons:
        if past >= 2 * season:
            adjusted = np.where(np.isnan(values), np.nan, pattern.removed(values))
            cycle = grids.repeated(_cycle(adjusted, season, scales), past, horizon)
            pattern = Pattern(pattern.factor * np.maximum(1 + cycle * scales, 0), pattern.shift + cycle * ~scales)
    return pattern


def centred_average(values: Floats, season: int) -> Floats:
    """The mean of the season around each period, or NaN near the ends."""
    padded = np.pad(values, ((0, 0), (season // 2 + 1, season // 2)), constant_values=np.nan)
    sums, blanks = np.nancumsum(padded, axis=1), np.cumsum(np.isnan(padded), axis=1)
    means = np.where(blanks[:, season:] == blanks[:, :-season], sums[:, season:] - sums[:, :-season], np.nan) / season
    return means if season % 2 else (means[:, 1:] + means[:, :-1]) / 2


def _cycle(values: Floats, season: int, scales: Mask) -> Floats:
    trend = centred_average(grids.bridged(values), season)
    # Holding the trend level near the ends lets the newest half season count.
    trend = grids.bridged(grids.bridged(trend)[:, ::-1])[:, ::-1]
    swings = grids.by_position(np.where(scales, grids.ratio(values, trend, np.nan) - 1, values - trend), season)
    # Patterns drift, and more from year to year than from week to week.
    ages = np.arange(swings.shape[1])[::-1, None]
    weights = ~np.isnan(swings) * (0.85 if season in (4, 12) else 0.95) ** ages
    cycle = grids.ratio(np.nansum(weights * swings, axis=1), weights.sum(axis=1))
    cycle -= cycle.mean(axis=1, keepdims=True)
    seen = grids.known(swings).sum(axis=1)
    noise = grids.ratio(np.nansum((swings - grids.mean(swings)[:, None]) ** 2, axis=(1, 2)), seen - season)
    doubt = noise * grids.ratio((weights**2).sum(axis=1), weights.sum(axis=1) ** 2).mean(axis=1)
    cycle = _denoised(cycle, doubt) * (seen >= 2 * season * 0.9)[:, None]
    zeros = np.where(np.isnan(swings), np.nan, swings == -1)
    by_luck = grids.mean(zeros.reshape(len(zeros), -1))[:, None] ** grids.known(zeros)
    return np.where(scales & (grids.mean(zeros) == 1) & (by_luck < 1e-3), -1, cycle)


def _denoised(cycle: Floats, doubt: Floats) -> Floats:
    """Shrinks each of the cycle's waves by the share of the power near it that noise would give."""
    season = cycle.shape[1]
    waves = np.fft.rfft(cycle)
    power = np.abs(waves) ** 2 / season
    places = np.arange(power.shape[1])
    near = (np.abs(places - places[:, None]) <= _NEARBY_WAVES) & (places[:, None] > 0)
    kept = 1 - _CAUTION * grids.ratio(doubt[:, None], power @ near / near.sum(axis=0), 1)
    return np.fft.irfft(waves * np.maximum(kept, 0), season)


def weekly_profile(values: Floats, day: int, week: int, horizon: int) -> tuple[Floats, Floats]:
    """For periods within a day: the mean of the same time in recent weeks, and the scatter around it."""
    season = week if values.shape[1] > week + day else day
    filled = grids.bridged(values)
    weeks = grids.by_position(filled, season)
    weights = ~np.isnan(weeks) * 0.85 ** np.arange(weeks.shape[1])[::-1, None]
    usual = grids.ratio(np.nansum(weights * weeks, axis=1), weights.sum(axis=1), np.nan)
    usual = np.where(np.isnan(usual), grids.mean(values)[:, None], usual)
    if weeks.shape[1] < 5 and day > 24:
        usual = (np.roll(usual, 1, axis=1) + 2 * usual + np.roll(usual, -1, axis=1)) / 4
    ahead, now, before = grids.repeated(usual, 0, horizon), values[:, season:], values[:, :-season]
    size = grids.mean(np.abs(values))[:, None]
    # As for counts, the variance grows with the mean.
    busyness = np.where(grids.never(values < 0)[:, None], grids.ratio(np.abs(ahead), size, 1), 1)
    return ahead, np.sqrt(0.6 * grids.mean((now - before) ** 2)[:, None] * (0.05 + busyness))


def find_season(values: Floats) -> tuple[int, ...]:
    """For periods that are only numbered: the shortest lag at which the changes clearly repeat."""
    changes = np.diff(values, axis=1)
    sizes = grids.known(changes)
    longest = min(_LONGEST_SOUGHT, int(np.median(sizes) + 1) // 3)
    if longest < 2:
        return ()
    echoes = grids.autocorrelations(changes, longest + 1).mean(axis=0)
    bar = max(3.3 / np.sqrt(sizes.sum()), 0.08, 0.75 * echoes[2:-1].max())
    peaks = (lag for lag in range(2, longest + 1) if echoes[lag] >= max(bar, echoes[lag - 1] + 0.02, echoes[lag + 1]))
    return tuple(peaks)[:1]
