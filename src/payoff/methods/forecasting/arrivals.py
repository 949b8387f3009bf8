"""Counts of arrivals: a Poisson rate for each period of the season, a test of it, and the chance of a rush."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.errors import InputError
from payoff.methods.forecasting import grids
from payoff.methods.forecasting.combining import COMBINATION
from payoff.methods.forecasting.judging import Forecast

_SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Arrivals:
    # Series by place in the season, starting from the first period ahead.
    rates: Floats
    # For each series: the variance over what Poisson allows, and Pearson's test of that.
    dispersion: Floats
    p_values: Floats
    more_than: int | None
    # The chance of more than that: at each of the rates, and in each period ahead.
    usual_chances: Floats | None
    chances: Floats | None

    @property
    def fits(self) -> Mask:
        return self.p_values >= _SIGNIFICANCE


def fit_arrivals(forecast: Forecast, more_than: int | None) -> Arrivals:
    from scipy.special import chdtrc

    panel = forecast.panel
    if ((panel.values % 1 > 0) | (panel.values < 0)).any():
        raise InputError("--more-than is for counts, and the target has fractions or negative values. Drop it.")
    counts = grids.by_position(panel.values, panel.rhythm.main(panel.values.shape[1], cycles=3))
    rates = grids.mean(counts)
    pearson = np.nansum(grids.ratio((counts - rates[:, None]) ** 2, rates[:, None]), axis=(1, 2))
    freedom = np.sum((grids.known(counts) - 1) * (rates > 0), axis=1)
    dispersion, p_values = grids.ratio(pearson, freedom, 1), np.where(freedom > 0, chdtrc(freedom, pearson), 1)
    if more_than is None:
        return Arrivals(rates, dispersion, p_values, None, None, None)
    fits = (p_values >= _SIGNIFICANCE)[:, None]
    usual = chance_of_more(more_than, rates, rates * np.where(fits, 1, dispersion[:, None]))
    ahead = chance_of_more(more_than, forecast.mean, np.where(fits, 0, forecast.outlook.spreads[COMBINATION] ** 2))
    return Arrivals(rates, dispersion, p_values, more_than, usual, ahead)


def chance_of_more(count: int, mean: Floats, variance: Floats) -> Floats:
    """By Poisson, or by the negative binomial where the variance is the greater."""
    from scipy.special import betainc, pdtrc

    excess = np.clip(1 - grids.ratio(mean, variance, 1), 0, 1)
    wide = betainc(count + 1, grids.ratio(mean * (1 - excess), excess, 1), excess)
    return np.where((excess > 1e-6) & (mean > 0), wide, pdtrc(count, mean))
