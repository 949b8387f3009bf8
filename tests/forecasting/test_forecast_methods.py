import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import payoff
from payoff.measures.forecasts import smape_terms, stock_costs
from payoff.methods.forecasting import grids, smoothing
from payoff.methods.forecasting.arrivals import chance_of_more
from payoff.methods.forecasting.backtest import backtest, quantile
from payoff.methods.forecasting.combining import COMBINATION, look_ahead
from payoff.methods.forecasting.panel import build_panel
from payoff.methods.forecasting.records import Request, read_records
from payoff.methods.forecasting.seasons import Rhythm, centred_average, find_season
from payoff.progress import silent
from payoff.tables.read import read_table


def walk(size=60, seed=0):
    chance = np.random.default_rng(seed)
    return 100 + np.cumsum(chance.normal(1, 1, size)) + chance.normal(0, 2, size)


def long(grid):
    series, times = np.indices(grid.shape).reshape(2, -1)
    return pl.DataFrame({"s": series, "t": times, "y": grid.ravel()})


def test_damped_smoothing_agrees_with_statsmodels_whatever_the_other_series():
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    grid = np.array([np.r_[np.full(20, np.nan), walk(40)], walk(60, 1)])
    ours = smoothing.fit(grid, np.array([[0.3, 0.1, 0.9]]))
    for row, values in enumerate(grid):
        model = ETSModel(values[~np.isnan(values)], trend="add", damped_trend=True)
        theirs = model.fit_constrained({"smoothing_level": 0.3, "smoothing_trend": 0.03, "damping_trend": 0.9}, disp=0)
        assert ours.squares[row, 0] == pytest.approx(theirs.sse, rel=1e-5)
        assert ours.level[row, 0] + 0.9 * ours.trend[row, 0] == pytest.approx(theirs.forecast(1)[0], rel=1e-5)


def test_theta_agrees_with_statsmodels():
    from statsmodels.tsa.forecasting.theta import ThetaModel

    theirs = ThetaModel(walk(), deseasonalize=False).fit().forecast(8).to_numpy()
    ours = smoothing.smooth(walk()[None], 8).theta[0]
    assert np.diff(ours) == pytest.approx(np.diff(theirs))
    assert ours == pytest.approx(theirs, rel=0.003)


@pytest.mark.parametrize("season", [4, 7])
def test_the_trend_and_autocorrelations_agree_with_statsmodels(season):
    from statsmodels.tsa.seasonal import seasonal_decompose
    from statsmodels.tsa.stattools import acf

    np.testing.assert_allclose(
        centred_average(walk()[None], season)[0], seasonal_decompose(walk(), period=season).trend
    )
    np.testing.assert_allclose(grids.autocorrelations(walk()[None], season)[0], acf(walk(), nlags=season))


def test_worked_errors_and_costs():
    assert smape_terms(np.array([100.0, 0]), np.array([150.0, 0])).tolist() == [40, 0]
    assert stock_costs(np.array([10, 4]), np.array([7, 7]), 4, 1).tolist() == [12, 3]


def test_chances_agree_with_scipy():
    chances = chance_of_more(5, np.array([3.0, 3, 0]), np.array([3.0, 12, 4]))
    assert chances == pytest.approx([stats.poisson.sf(5, 3), stats.nbinom.sf(5, 1, 0.25), 0])


def test_the_poisson_test_is_pearsons():
    counts = np.random.default_rng(0).poisson(6, (1, 80))
    rate = payoff.forecast(long(counts), target="y", time="t", season=1, more_than=9).tables["rates"][0]
    assert rate["p_value"] == pytest.approx(stats.chisquare(counts[0]).pvalue)
    assert rate["chance_of_more"] == pytest.approx(stats.poisson.sf(9, counts.mean()))


def test_baselines_are_scored_as_worked_by_hand():
    result = payoff.forecast(long(np.arange(40.0)[None] * 2), target="y", time="t", horizon=4, season=5)
    scores = {each["name"]: (each["mae"], each["mase"]) for each in result.tables["baselines"]}
    assert scores["persistence"] == pytest.approx((5, 0.5))
    assert scores["seasonal repeat"] == pytest.approx((10, 1))


def test_a_season_is_found_only_where_there_is_one():
    assert find_season((walk(120) + 8 * np.sin(np.arange(120) * np.pi / 3))[None]) == (6,)
    assert [find_season(walk(120, seed)[None]) for seed in range(10)] == [()] * 10


def test_a_backtest_and_its_intervals_see_nothing_after_their_origin():
    request = Request("t", "y", ("s",), horizon=6, season=4)
    grid = np.array([walk(60, seed) for seed in range(30)])
    seen = []
    for values in (grid, grid * np.where(np.arange(60) >= 48, 3, 1)):
        trials = backtest(build_panel(read_records(read_table(long(values), {}), request), request), silent)
        trial = next(trial for trial in trials if trial.back == 12)
        assert "pooled regression" in trial.outlook.means
        seen.append(quantile(0.9, trial.outlook, trials, 12, np.zeros(30, bool)))
    np.testing.assert_array_equal(*seen)


@pytest.mark.parametrize("world", ["walks", "counts", "mostly zero"])
def test_intervals_and_stock_hold_on_a_future_that_was_kept_back(world):
    chance, shape = np.random.default_rng(1), (200, 86)
    grid = {
        "walks": np.array([walk(86, seed) for seed in range(200)]),
        "counts": chance.poisson(20 + 10 * (np.arange(86) % 7 == 0), shape),
        "mostly zero": chance.poisson(3, shape) * (chance.random(shape) < 0.3),
    }[world]
    result = payoff.forecast(long(grid[:, :80]), target="y", time="t", group="s", horizon=6, under=9, over=1)
    rows, future = result.rows.sort("s", "t"), grid[:, 80:].ravel()
    assert 0.93 < np.mean((rows["low"].to_numpy() <= future) & (future <= rows["high"].to_numpy())) < 0.995
    assert 0.86 < np.mean(future <= rows["stock"].to_numpy()) < 0.95
    assert rows["forecast"].mean() == pytest.approx(future.mean(), rel=0.1)
    paid = stock_costs(future, rows["stock"].to_numpy(), 9, 1).mean()
    assert result.tables["models"][0]["stock_cost"] == pytest.approx(paid, rel=0.15)


@given(st.lists(st.none() | st.integers(-3, 50), min_size=1, max_size=40), st.sampled_from([(), (4,), (3, 9)]))
def test_any_series_gets_a_finite_forecast_in_its_own_units(values, seasons):
    grid = np.array([[7, *values]], float)
    ours, larger = (look_ahead(grid * scale, [], Rhythm(seasons), 5) for scale in (1, 1024))
    assert np.isfinite([ours.means[COMBINATION], ours.spreads[COMBINATION]]).all()
    np.testing.assert_allclose(larger.means[COMBINATION], 1024 * ours.means[COMBINATION], atol=1e-6)
