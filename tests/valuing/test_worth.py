import data_worth
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import payoff
from payoff.methods.valuing.sources import named_sources
from payoff.tables.read import read_table

QUICK = {"target": "y", "model": "piecewise"}
MONEY = {"benefit": 100, "cost": 30}


def prices(table, **options):
    return {source["name"]: source for source in payoff.worth(table, **QUICK, **options).tables["sources"]}


def with_gifts(rows=1200):
    """`size` says nothing of the outcome, and nearly all about the gift."""
    random = np.random.default_rng(1)
    size = random.choice([10.0, 190.0], rows) + random.random(rows)
    table = data_worth.draw(rows, 1).with_columns(size=size)
    return table.with_columns(gift=table["y"] * size * random.uniform(0.9, 1.1, rows))


def test_noise_is_worth_nothing_and_intervals_hold_the_known_value():
    trials = [data_worth.trial(seed, 1500, model="piecewise") for seed in range(6)]
    counts = {claim: sum(trial[claim] for trial in trials) for claim in trials[0]}
    assert counts["The most to pay for noise is 0"] == 6
    assert min(counts.values()) >= 5


def test_a_copy_helps_alone_but_adds_nothing():
    table = data_worth.draw(1200, 0).with_columns(copy=2 * pl.col("bought"))
    result = payoff.worth(table, **QUICK, **MONEY, source=["bought", "copy"])
    assert all(source["alone_low"] > 0 and source["most_to_pay"] == 0 for source in result.tables["sources"])
    assert "overlapping-sources" in [finding.code for finding in result.findings]


def test_a_derived_column_leaves_with_its_source():
    found = prices(data_worth.draw(1200, 0), **MONEY, source="bought", derive="twice=2 * bought")
    assert found["bought"]["most_to_pay"] > 0


@pytest.mark.parametrize("money", [{"benefit": "size", "ignore": "gift"}, {"benefit": "gift", "after": "gift"}])
def test_a_source_that_only_tells_the_amount_has_worth(money):
    found = prices(with_gifts(), **money, cost=30, source=["size", "hiss"])
    assert found["size"]["low"] > 0
    assert found["hiss"]["most_to_pay"] == 0


def test_prices_follow_the_population_and_the_profit_follows_decide():
    table, options = data_worth.draw(1000, 0), {**QUICK, **MONEY, "capacity": "10%"}
    small, large = (payoff.worth(table, **options, source="bought", population=rows) for rows in (1000, 5000))
    assert large.tables["sources"][0]["value"] == pytest.approx(5 * small.tables["sources"][0]["value"], rel=0.03)
    assert small.figures["profit"].value == pytest.approx(payoff.decide(table, **options).figures["profit"].value, 0.1)
    assert [step["rows"] for step in small.tables["learning_curve"]] == [125, 250, 500, 1000]


def test_with_no_money_each_column_is_priced_in_log_loss():
    result = payoff.worth(data_worth.draw(800, 0), **QUICK)
    assert [source["name"] for source in result.tables["sources"]][:2] == ["bought", "own"]
    assert result.tables["sources"][0]["most_to_pay"] is None
    assert "log loss" in result.headline
    assert "--benefit" in result.next_step


def test_a_source_that_the_undecided_rows_lack_is_still_priced():
    table = data_worth.draw(800, 0)
    waiting = table.head(100).with_columns(y=None, bought=None)
    assert prices(pl.concat([table, waiting]), **MONEY, source="bought") == prices(table, **MONEY, source="bought")


@pytest.mark.parametrize(
    ("source", "message"),
    [("a=bougth", "Did you mean"), ("a=y", "is the outcome"), ("a=", "NAME=COL,COL"), (["a=own", "a=hiss"], "two")],
)
def test_a_bad_source_is_refused(source, message):
    with pytest.raises(payoff.InputError, match=message):
        prices(data_worth.draw(100, 0), source=source)


@given(st.lists(st.sampled_from(["a,b", "c d", "e=f", "^g$"]), min_size=1, unique=True))
def test_awkward_names_can_be_listed(columns):
    table = read_table(pl.DataFrame({name: [1] for name in ("a,b", "c d", "e=f", "^g$")}), {})
    assert named_sources([f"all={','.join(columns)}"], table, "y")[0].columns == tuple(columns)


def test_no_source_alone_is_worth_much_more_than_all_the_data():
    result = payoff.worth(
        with_gifts(), **QUICK, benefit="size", ignore="gift", cost=30, source=["size", "a=own,bought"]
    )
    assert all(source["alone"] < result.figures["all_data"].value for source in result.tables["sources"])


def test_two_copies_are_not_called_useless():
    frame = pl.DataFrame(
        {"a": np.arange(200) % 17, "y": np.arange(200) % 17 + np.random.default_rng(0).normal(0, 9, 200)}
    )
    result = payoff.worth(frame.with_columns(b="a"), target="y", model="linear", source=["A=a", "B=b"])
    assert result.headline.startswith("Neither source adds")
    assert "would help alone" in result.headline
