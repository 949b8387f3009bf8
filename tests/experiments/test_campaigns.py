import numpy as np
import polars as pl
import pytest
from samples import findings

import payoff

IDS = [f"{row:03}" for row in range(12)]
LIST = pl.DataFrame({"id": IDS, "arm": ["treated"] * 6 + ["control"] * 4 + [None] * 2, "spend": [999] * 12})


def read(ids, spend, listed=LIST, **options):
    outcomes = pl.DataFrame({"id": ids, "spend": spend})
    return payoff.experiment(listed, treatment="arm", outcomes=outcomes, id="id", target="spend", **options)


def means(result):
    return [arm["mean"] for arm in result.tables["arms"]]


def test_orders_are_added_up_however_the_identifier_is_spelt():
    result = read(["0", " 000", "1.0", "006", "011", "77"], [10, 20, 30, 8, 500, 500], absent="zero", cost=2)
    assert means(result) == [2, 10]
    assert result.figures["profit"].value == pytest.approx(6 * (10 - 2 - 2))
    assert all(findings(result, code) for code in ("repeated-id", "respelt-id", "unlisted-id", "blank-arm"))


def test_a_file_of_buyers_makes_the_others_zero_and_a_file_of_everyone_leaves_them_unknown():
    assert means(read(["000", "001", "002", "006"], ["yes"] * 4)) == [0.25, 0.5]
    result = read(["000", "001", "006", "007"], [0, 8, 0, 2], cost=1)
    assert (means(result), result.figures["profit"].value) == ([1, 4], 6 * 2)
    assert findings(result, "missing-outcome")


def test_a_row_exported_twice_counts_once():
    assert means(read(["000", "001", "001", "006", "007"], [0, 8, 8, 0, 2])) == [1, 4]


def test_people_in_two_arms_are_left_out():
    listed = pl.concat([LIST, LIST.head(1).with_columns(arm=pl.lit("control"))])
    assert [arm["rows"] for arm in read(IDS, list(range(12)), listed).tables["arms"]] == [4, 5]


@pytest.mark.parametrize(
    ("ids", "spend", "remedy"),
    [
        (["000", "001", "006"], [3, 5, 4], "--absent"),
        (["x", "y"], [0, 1], "no identifier"),
        (["1.2E+15", "000"], [0, 1], "rounded"),
    ],
)
def test_doubtful_outcomes_are_refused(ids, spend, remedy):
    with pytest.raises(payoff.InputError, match=remedy):
        read(ids, spend)


def test_outcomes_for_the_treated_alone_are_refused():
    listed = pl.DataFrame({"id": range(200), "arm": ["treated", "control"] * 100})
    with pytest.raises(payoff.InputError, match="every row of control"):
        read(list(range(0, 100, 2)), [1] * 50, listed)


def test_the_loop_from_assignment_to_profit_covers_the_truth():
    people, random, covered = pl.DataFrame({"id": range(2000)}), np.random.default_rng(0), 0
    for campaign in range(30):
        listed = payoff.assign(people, id="id", name=campaign, arm=["control=20%", "treated"]).rows
        treated = (listed["arm"] == "treated").to_numpy()
        buyers = people.filter(random.random(2000) < 0.1 + 0.1 * treated)
        orders = buyers.with_columns(bought=True, margin=random.uniform(20, 80, len(buyers)))
        profit = payoff.experiment(
            listed, treatment="arm", outcomes=orders, id="id", target="bought", value="margin", cost=2
        ).figures["profit"]
        covered += 0 < profit.high - profit.low < 8000 and profit.low < treated.sum() * (0.1 * 50 - 2) < profit.high
    assert covered >= 26
