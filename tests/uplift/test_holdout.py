import numpy as np
import polars as pl
import pytest
from samples import MONEY, by_name, customers, figure, left

import payoff
from payoff.models.file import as_model


def arms(rows):
    return dict(rows.select("customer_id", "arm").iter_rows())


def test_the_control_group_is_drawn_from_the_chosen_and_never_acted_on(decision):
    new = customers(5000, seed=1)
    whole, held = payoff.score(decision.model, new), payoff.score(decision.model, new, holdout="20%")
    rows = held.rows
    assert rows["arm"].is_not_null().to_list() == (whole.rows["act"] == 1).to_list()
    assert rows["arm"].eq_missing("treated").to_list() == (rows["act"] == 1).to_list()
    assert (rows["arm"] == "control").mean() == pytest.approx(0.2, abs=0.03)
    assert figure(held, "spend") == 30 * rows["act"].sum()
    assert figure(held, "expected_value") == pytest.approx(rows.filter(act=1)["expected_value"].sum())


def test_a_customer_keeps_an_arm_in_any_batch_and_on_every_row(decision):
    new = customers(600, seed=1)
    whole = arms(payoff.score(decision.model, new, holdout=0.5).rows)
    again = payoff.score(decision.model, pl.concat([new[::-3], new[::-3]]), holdout=0.5).rows
    assert again["arm"].to_list() == [whole[name] for name in again["customer_id"]]


def test_rows_tied_at_a_limit_are_still_split_fairly(decision):
    alike = customers(1, seed=1).drop("customer_id").with_columns(usage=3.0, charge=100.0)[np.zeros(3000, int)]
    rows = payoff.score(decision.model, alike, capacity="10%", holdout="20%").rows
    assert rows["arm"].count() == 300
    assert (rows["arm"] == "control").mean() == pytest.approx(0.2, abs=0.07)


def test_decide_counts_only_the_treated(decision):
    result = payoff.decide(customers(), target="left", **MONEY, holdout="25%")
    treated = result.rows.filter(act=1)
    assert result.rows["arm"].count() == figure(decision, "targeted") > len(treated) == figure(result, "targeted")
    assert figure(result, "profit") == pytest.approx((2 * treated["charge"].to_numpy() * left(treated) - 30).sum())
    assert result.rows.head(len(treated)).equals(treated)
    everybody = [by_name(each.tables["baselines"])["everybody"]["profit"] for each in (result, decision)]
    assert everybody[0] == pytest.approx(0.75 * everybody[1])


def test_decide_and_score_draw_the_same_arms(decision):
    new = customers(500, seed=2).drop("left")
    result = payoff.decide(customers(), target="left", **MONEY, apply=new, holdout="25%")
    assert arms(result.rows) == arms(payoff.score(result.model, new, holdout="25%").rows)
    with pytest.raises(payoff.InputError, match="none are chosen"):
        payoff.decide(customers(), target="left", holdout="25%")


def test_uplift_gives_the_control_group_the_control():
    history = customers(1500).with_columns(offer=customers(1500, seed=9)["plan"])
    history = history.with_columns(usage=pl.col("usage") + (pl.col("offer") != "basic")).drop("left")
    options = {"target": "usage", "treatment": "offer", "control": "basic", "cost": 0.1}
    result = payoff.uplift(history, **options, holdout="30%")
    assert set(result.rows.filter(arm="control").select("act", "action").iter_rows()) == {(0, "basic")}
    assert figure(result, "spend") == pytest.approx(0.1 * result.rows["act"].sum())
    assert figure(result, "profit") == pytest.approx(
        0.7 * figure(payoff.uplift(history, **options), "profit"), rel=0.06
    )
    assert payoff.score(result.model, history, holdout="30%").rows.equals(result.rows)
    with pytest.raises(payoff.InputError, match="made by uplift"):
        as_model(result.model)
