from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import payoff
from payoff.methods.forecasting.backtest import backtest, quantile
from payoff.methods.forecasting.panel import build_panel
from payoff.methods.forecasting.records import Request, read_records
from payoff.progress import silent
from payoff.tables.read import read_table

MONDAY = date(2024, 1, 1)


def days(count, step=1):
    return [MONDAY + timedelta(step * day) for day in range(count)]


def ask(times, values=None, **options):
    values = 100.0 + np.arange(len(times)) % 3 if values is None else values
    return payoff.forecast(pl.DataFrame({"t": times, "y": values}), target="y", time="t", **options)


def codes(result):
    return {finding.code for finding in result.findings}


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (days(30), "2024-01-31"),
        (days(10, 7), "2024-03-11"),
        (days(8, 28), "2024-08-12"),
        ([day for day in days(26) if day.weekday() < 5], "2024-01-29"),
        ([date(2023, month, 1) - timedelta(1) for month in range(2, 13)], "2023-12-31"),
        ([f"{year}-01-01" for year in range(2010, 2020)], "2020-01-01"),
        ([f"Q{quarter} {year}" for year in (2022, 2023) for quarter in range(1, 5)], "2024-01-01"),
        (list(range(202301, 202313)), "2024-01-01"),
        ([f"2023-W{week}" for week in range(40, 53)], "2024-01-01"),
        (list(range(1990, 2025, 5)), "2025"),
        ([45292, 45323, 45352, 45383], "2024-05-01"),
        ([datetime(2024, 1, day, hour) for day in range(1, 6) for hour in range(9, 17)], "2024-01-06 09:00:00"),
    ],
)
def test_the_next_period_follows_the_calendar(times, following):
    result = ask(times)
    assert str(result.rows["t"][0]) == following
    assert "gaps" not in codes(result)


@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%m/%d/%Y"])
def test_firsts_of_months_are_read_without_a_warning(layout):
    months = [date(year, month, 1) for year in (1991, 1992) for month in range(1, 13)]
    result = ask([month.strftime(layout) for month in months])
    assert result.rows["t"][0] == date(1993, 1, 1)
    assert "ambiguous-date" not in codes(result)
    one_year = read_table(pl.DataFrame({"t": [month.strftime(layout) for month in months[:12]]}), {})
    assert [finding.code for finding in one_year.typed("t").findings] == ["ambiguous-date"]


def test_each_series_goes_on_from_its_own_last_date_in_any_row_order():
    table = pl.DataFrame({"shop": ["007"] * 30 + ["b"] * 20, "t": days(30) + days(20), "y": [5] * 30 + [9] * 20})
    result = payoff.forecast(table.sample(fraction=1, shuffle=True, seed=0), target="y", group="shop", horizon=1)
    assert result.rows.select("shop", "t").rows() == [("007", date(2024, 1, 31)), ("b", date(2024, 1, 21))]
    assert result.rows.select("forecast", "low", "high").to_numpy() == pytest.approx(np.array([[5] * 3, [9] * 3]))
    assert {"constant", "ends-early"} <= codes(result)


def test_an_event_log_gives_what_its_daily_counts_give():
    counts = np.r_[2, np.random.default_rng(0).poisson(2, 60), 3]
    log = pl.DataFrame({"t": [day for day, count in zip(days(62), counts, strict=True) for _ in range(count)]})
    result = payoff.forecast(log, more_than=3)
    assert result.rows.equals(ask(days(62), counts, more_than=3).rows)
    assert result.figures["poisson_fits"].value == 1


def test_a_last_day_or_month_that_is_cut_short_is_not_taken_for_a_slump():
    moments = [datetime(2024, 1, 1) + timedelta(seconds=1201 * step) for step in range(72 * 30 + 20)]
    assert payoff.forecast(pl.DataFrame({"t": moments})).rows["forecast"].mean() == pytest.approx(72, abs=1)
    result = ask(days(130), [10] * 130, every="month")
    assert (result.rows["t"][0], "part-period" in codes(result)) == (date(2024, 5, 1), True)
    assert result.rows["forecast"][0] == pytest.approx(303, abs=8)


def test_a_gap_is_unknown_in_a_level_and_zero_in_sparse_sales():
    kept = [day for at, day in enumerate(days(99)) if at % 5 not in (1, 2)]
    level = ask(kept)
    assert (level.rows["forecast"].mean(), "gaps" in codes(level)) == (pytest.approx(101, abs=1), True)
    assert ask(kept, 1 + np.arange(len(kept)) % 3).rows["forecast"].mean() == pytest.approx(1.2, abs=0.2)
    assert ask(kept, gaps="zero").rows["forecast"].mean() == pytest.approx(61, abs=5)


def test_a_row_pasted_twice_counts_once():
    result = ask([*days(30), days(30)[-1]], [50] * 31)
    assert (result.rows["forecast"][0], "repeated-period" in codes(result)) == (pytest.approx(50), True)


def test_a_day_that_always_sells_nothing_is_forecast_as_nothing():
    sales = np.random.default_rng(0).poisson(50, 70) * (np.arange(70) % 7 < 6)
    ahead = ask(days(70), sales, horizon=7).rows["forecast"]
    assert (ahead[6], ahead[:6].mean()) == (0, pytest.approx(50, abs=4))


def test_hours_in_a_column_of_their_own_keep_the_daily_and_weekly_shape():
    slots = [(day, hour) for day in days(35) for hour in range(8, 20)]
    rates = np.array([(40 if hour == 12 else 10) * (1 + (day.weekday() == 5)) for day, hour in slots])
    table = pl.DataFrame([(day, f"{hour}:00") for day, hour in slots], ["day", "clock"], orient="row")
    result = payoff.forecast(table.with_columns(y=np.random.default_rng(0).poisson(rates)), target="y", horizon=84)
    assert np.abs(result.rows["forecast"].to_numpy() / rates[:84] - 1).mean() < 0.13


def promoted():
    chance = np.random.default_rng(0)
    offer = np.r_[chance.random(140) < 0.2, False, True, False]
    sales = (100 * np.where(offer, 1.5, 1) * chance.lognormal(0, 0.04, 143)).tolist()
    return pl.DataFrame({"t": days(143), "y": [*sales[:140], None, None, None], "offer": np.where(offer, "yes", "no")})


def test_a_known_promotion_lifts_its_day():
    result = payoff.forecast(promoted(), target="y", known="offer")
    assert result.rows["forecast"].to_list() == pytest.approx([100, 150, 100], rel=0.04)
    assert result.tables["effects"][0]["effect"] == pytest.approx(0.5, abs=0.03)
    without = payoff.forecast(promoted(), target="y")
    assert "unused-columns" in codes(without)
    assert result.figures["mase"].value < without.figures["mase"].value / 2


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"known": "offer", "horizon": 4}, "no value for 2024-05-23"),
        ({"under": 3}, "both --under and --over"),
        ({"under": -3, "over": -1}, "above zero"),
        ({"horizon": 0}, "whole number"),
        ({"every": "hour"}, "longer one"),
        ({"every": "fortnight"}, "week"),
        ({"more_than": 3}, "for counts"),
        ({"target": "offer"}, "does not hold numbers"),
        ({"time": "offer"}, "must hold dates"),
        ({"group": "y"}, "named twice"),
        ({"target": None}, "nothing to count"),
    ],
)
def test_bad_input_names_its_remedy(options, remedy):
    with pytest.raises(payoff.InputError, match=remedy):
        payoff.forecast(promoted(), **{"target": "y", **options})


def test_series_of_different_frequencies_are_refused():
    table = pl.DataFrame({"s": ["a"] * 30 + ["b"] * 10, "t": days(30) + days(10, 7), "y": range(100, 140)})
    with pytest.raises(payoff.InputError, match="less often"):
        payoff.forecast(table, target="y", group="s")


def test_a_column_called_forecast_is_not_overwritten():
    table = pl.DataFrame({"^t$": days(9), "forecast": ["a"] * 9, "y": range(9)})
    assert payoff.forecast(table, target="y", group="forecast").rows.columns[:3] == [
        "forecast",
        "^t$",
        "payoff_forecast",
    ]


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 40), st.none() | st.integers(-1, 9)), min_size=2),
    st.sampled_from([{}, {"every": "week"}, {"gaps": "unknown"}, {"season": 7, "horizon": 9}]),
)
def test_any_table_is_refused_or_gets_ordered_bounds(rows, options):
    table = pl.DataFrame([(s, MONDAY + timedelta(t), y) for s, t, y in rows], ["s", "t", "y"], orient="row")
    try:
        result = payoff.forecast(table, target="y", time="t", group="s", under=3, over=1, **options)
    except payoff.InputError:
        return
    ahead = result.rows
    assert np.isfinite(ahead.select("low", "forecast", "high", "stock").to_numpy()).all()
    assert ((ahead["low"] <= ahead["forecast"]) & (ahead["forecast"] <= ahead["high"]) & (ahead["stock"] >= 0)).all()
    assert "nan" not in str(result).split() and result.page().lead


def shops(values):
    count, length = values.shape
    return pl.DataFrame(
        {"shop": np.repeat(np.arange(count), length), "t": days(length) * count, "y": values.ravel()}
    ).fill_nan(None)


@pytest.mark.parametrize("waiting", [0, 5])
def test_a_blank_on_the_last_day_is_a_gap_and_does_not_set_the_horizon(waiting):
    values = np.pad(np.random.default_rng(0).normal(50, 3, (3, 40)), ((0, 0), (0, waiting)), constant_values=np.nan)
    values[1, 39] = np.nan
    frame = shops(values).with_columns(offer=pl.int_range(pl.len()) % 4)
    result = payoff.forecast(frame, target="y", time="t", group="shop", known="offer" if waiting else None)
    assert result.rows["t"].to_list() == days(40 + (waiting or 14))[40:] * 3
    assert "gaps" in codes(result)


def test_a_backtest_sees_no_later_date_of_another_series():
    def first_shops_backtest(values):
        request = Request("t", "y", ("shop",), horizon=4, season=1)
        table = read_table(shops(values).filter((pl.col("shop") > 0) | (pl.col("t") < days(80)[60])), {})
        trials = backtest(build_panel(read_records(table, request), request), silent)
        last = trials[-1]
        assert last.back == 4 and "pooled regression" in last.outlook.means
        return [quantile(share, last.outlook, trials, last.back, np.zeros(8, bool))[0] for share in (0.5, 0.9)]

    random = np.random.default_rng(0)
    values = 100 + random.normal(size=(8, 80)).cumsum(axis=1)
    before = first_shops_backtest(values)
    values[1:, 56:] += random.normal(size=(7, 24)).cumsum(axis=1)
    np.testing.assert_allclose(first_shops_backtest(values), before, rtol=1e-5)
    values[1:, 30:56] += random.normal(0, 3, (7, 26))
    assert not np.allclose(first_shops_backtest(values), before, rtol=1e-5)
