"""The forecast with its intervals and stock levels, and what the backtests say of each."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Mask
from payoff.measures.forecasts import smape_terms, stock_costs
from payoff.measures.intervals import Estimate, Sampling
from payoff.methods.forecasting import grids
from payoff.methods.forecasting.backtest import Trial, backtest, quantile
from payoff.methods.forecasting.combining import BASELINES, COMBINATION, Outlook, look_ahead
from payoff.methods.forecasting.panel import Panel
from payoff.progress import Progress

_ENOUGH_SERIES = 10


@dataclass(frozen=True)
class Accuracy:
    mase: Estimate | None
    mae: float
    smape: float


@dataclass(frozen=True)
class Stocking:
    """Costs are those of one series in one period of the backtests."""

    under: float
    over: float
    levels: Floats
    costs: dict[str, float]
    rival: str | None
    saving: Estimate | None


@dataclass(frozen=True)
class Forecast:
    panel: Panel
    outlook: Outlook
    low: Floats
    high: Floats
    trials: list[Trial]
    accuracy: dict[str, Accuracy]
    # The best baseline, and by how much its MASE exceeds the combination's.
    rival: str | None
    lead: Estimate | None
    coverage: Estimate | None
    stocking: Stocking | None

    @property
    def mean(self) -> Floats:
        return self.outlook.means[COMBINATION]


def make_forecast(panel: Panel, costs: tuple[float, float] | None, progress: Progress) -> Forecast:
    trials = backtest(panel, progress)
    progress("Forecasting", len(trials) / (len(trials) + 1))
    outlook = look_ahead(panel.values, list(panel.known.values()), panel.rhythm, panel.horizon)
    whole = grids.never(panel.values % 1 > 0)

    def bounds(seen: Outlook, back: int, whole: Mask) -> tuple[Floats, Floats]:
        low, high = (quantile(share, seen, trials, back, whole) for share in (0.025, 0.975))
        mean = seen.means[COMBINATION]
        near = np.round(mean, 9)
        least, most = (np.where(whole[:, None], rounded(near), mean) for rounded in (np.floor, np.ceil))
        return np.minimum(low, np.minimum(least, mean)), np.maximum(high, np.maximum(most, mean))

    def covered(trial: Trial) -> Floats:
        low, high = bounds(trial.outlook, trial.back, whole[trial.series])
        slack = 1e-9 * np.abs(trial.actual)
        return np.where(np.isnan(trial.actual), np.nan, (low - slack <= trial.actual) & (trial.actual <= high + slack))

    methods = [name for name in outlook.means if trials and all(name in trial.outlook.means for trial in trials)]
    accuracy = {name: _accuracy(trials, name) for name in methods}
    scaled = {name: each.mase.value for name, each in accuracy.items() if each.mase and name in BASELINES}
    rival = min(scaled, key=scaled.__getitem__, default=None)
    lead = _mean(trials, (_scaled(each, rival) - _scaled(each, COMBINATION) for each in trials)) if rival else None
    coverage = _mean(trials, map(covered, trials))
    stocking = _stocking(outlook, trials, whole, *costs) if costs else None
    low, high = bounds(outlook, 0, whole)
    return Forecast(
        panel, outlook, low, high, trials, accuracy, rival, lead, coverage and coverage.within(0, 1), stocking
    )


def _scaled(trial: Trial, method: str) -> Floats:
    return grids.ratio(np.abs(trial.actual - trial.outlook.means[method]), trial.scale, np.nan)


def _accuracy(trials: list[Trial], method: str) -> Accuracy:
    actual = np.vstack([trial.actual for trial in trials])
    forecast = np.vstack([trial.outlook.means[method] for trial in trials])
    mase = _mean(trials, (_scaled(trial, method) for trial in trials))
    errors = float(np.nanmean(np.abs(actual - forecast))), float(np.nanmean(smape_terms(actual, forecast)))
    return Accuracy(mase and mase.within(0), *errors)


def _mean(trials: list[Trial], measured: Iterable[Floats]) -> Estimate | None:
    """The mean over all backtest periods. Its interval resamples series or, where they are few, origins."""
    if not trials:
        return None
    values = np.vstack(list(measured))
    units = np.concatenate([trial.series for trial in trials])
    if len(np.unique(units)) < _ENOUGH_SERIES:
        units = np.repeat(np.arange(len(trials)), [len(trial.series) for trial in trials])
    rows, columns = np.nonzero(~np.isnan(values))
    if len(np.unique(units[rows])) < 2:
        return Estimate(float(np.nanmean(values))) if len(rows) else None
    return Sampling(np.ones(len(rows)), units[rows], groups_only_widen=True).mean_interval(values[rows, columns])


def _stocking(outlook: Outlook, trials: list[Trial], whole: Mask, under: float, over: float) -> Stocking:
    """Each baseline gets a safety stock of its own by the same rule, so that the saving is that of forecasting."""
    share = under / (under + over)

    def cost(trial: Trial, method: str) -> Floats:
        stock = quantile(share, trial.outlook, trials, trial.back, whole[trial.series], method)
        return stock_costs(trial.actual, np.maximum(stock, 0), under, over)

    paid = {name: [cost(trial, name) for trial in trials] for name in outlook.spreads if trials}
    costs = {name: float(np.nanmean(np.vstack(each))) for name, each in paid.items()}
    rival = min((name for name in costs if name in BASELINES), key=costs.__getitem__, default=None)
    saving = _mean(trials, map(np.subtract, paid[rival], paid[COMBINATION])) if rival else None
    return Stocking(under, over, np.maximum(quantile(share, outlook, trials, 0, whole), 0), costs, rival, saving)
