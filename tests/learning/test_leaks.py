from datetime import date

import numpy as np
import polars as pl
import pytest
from samples import MONEY, customers, figure, findings, left, roles

import payoff
from payoff.learning.leaks import find_leaks
from payoff.learning.target import read_target
from payoff.tables.read import read_table

TABLE = customers(2000)
LEFT, RANDOM = left(TABLE), np.random.default_rng(7)
NOISE = RANDOM.random(2000)
START = np.datetime64("2023-01-01") + RANDOM.integers(700, size=2000)
GAP = np.where(LEFT, -1, 1) * RANDOM.integers(1, 20, 2000)
PRICED = TABLE.with_columns(price=(500 + 60 * pl.col("usage") + 3 * pl.col("charge") + 20 * NOISE).round(2)).drop(
    "left"
)


def leaks(table, target):
    table = read_table(table, {})
    return list(find_leaks([field for field in table.fields() if field.name != target], read_target(table, target)))


@pytest.mark.parametrize(
    "planted",
    [
        np.where(LEFT, "closed", np.where(NOISE < 0.5, "active", "paused")),
        LEFT ^ (NOISE < 0.01),
        LEFT + NOISE / 2,
        np.where(LEFT & (NOISE < 0.4), 100 * NOISE, 0),
        np.where(LEFT & (NOISE < 0.6), 100 * NOISE, -1),
        pl.Series(START).set(pl.Series(~LEFT), None),
        np.where(LEFT, START, np.datetime64("2024-01-01")),
    ],
    ids=["recoding", "copy with slips", "shifted", "non-zero", "sentinel", "date filled", "date fixed"],
)
def test_a_leak_of_two_classes_is_caught_alone(planted):
    assert leaks(TABLE.with_columns(planted=planted), "left") == ["planted"]


def test_a_date_written_afterwards_is_caught_beside_a_date_in_three_columns():
    start = pl.Series(START)
    table = TABLE.with_columns(y=start.dt.year(), m=start.dt.strftime("%B"), d=start.dt.day(), status_date=START + GAP)
    assert leaks(table, "left") == ["status_date"]


def test_one_of_two_dates_that_give_it_away_is_left_out():
    assert len(leaks(TABLE.with_columns(start=START, end=START + GAP), "left")) == 1


@pytest.mark.parametrize(
    "planted",
    [
        {"taxed": pl.col("price") * 1.2},
        {"logged": pl.col("price").log().round(4)},
        {"band": (pl.col("price") // 100).cast(int).cast(str) + " hundreds"},
        {"deposit": (pl.col("price") * NOISE).round(2), "rest": pl.col("price") - (pl.col("price") * NOISE).round(2)},
        {"units": 1 + 9 * NOISE, "each": pl.col("price") / (1 + 9 * NOISE)},
    ],
    ids=lambda planted: next(iter(planted)),
)
def test_a_leak_of_a_number_is_caught(planted):
    assert leaks(PRICED.with_columns(**planted), "price") == list(planted)


def test_strong_honest_predictors_stay():
    assert leaks(TABLE.with_columns(strong=4 * LEFT + RANDOM.normal(size=2000), start=START), "left") == []
    assert leaks(PRICED.with_columns(size=pl.col("price") + RANDOM.normal(0, 5, 2000)), "price") == []


def test_a_column_that_carries_the_skill_is_priced_at_what_dropping_it_costs():
    table = TABLE.with_columns(minutes=2.5 * LEFT + np.random.default_rng(1).normal(size=2000))
    result, without = (payoff.decide(table, target="left", **MONEY, **more) for more in ({}, {"after": "minutes"}))
    share = 1 - figure(without, "profit") / figure(result, "profit")
    assert roles(result)["minutes"] == "predictor"
    assert f"{share:.0%} of this profit rests on minutes" in result.headline
    assert findings(result, "suspected-leak")[0].message.endswith("pass --after minutes.")
    assert not findings(payoff.decide(table, target="left", keep="minutes"), "suspected-leak")


def test_stacked_snapshots_learn_only_from_closed_horizons():
    months = np.repeat(np.arange(1, 9), 250)
    table = TABLE.rename({"left": "came_back"}).with_columns(
        as_of=pl.Series([date(2024, month, 1) for month in months]),
        outcome_known=pl.Series([date(2024, month + 2, 1) for month in months]),
        future_amount=NOISE,
    )
    # June's outcomes arrive on 1 August, too late for July's rows.
    changed = table.with_columns(
        came_back=pl.when(pl.Series(months == 6)).then(pl.col("came_back").reverse()).otherwise("came_back")
    )
    one, other = (payoff.decide(each, target="came_back") for each in (table, changed))
    assert roles(one)["future_amount"] == "ignored"
    july = [result.rows.filter(as_of=date(2024, 7, 1)).sort("customer_id")["probability"] for result in (one, other)]
    assert july[0].null_count() == 0
    assert july[0].equals(july[1])
