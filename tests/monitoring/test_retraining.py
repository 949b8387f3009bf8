import msgspec
import numpy as np
import polars as pl
import pytest
from samples import MONEY, customers, figure, findings, left, roles

import payoff

OPTIONS = {"target": "left", "model": "linear", **MONEY}


@pytest.fixture(scope="module")
def old():
    return payoff.decide(customers(1000), **OPTIONS, ignore="plan", action="Call").model


def compared_rows(result):
    return result.tables["old_and_new"][0]["rows"]


def test_the_stored_options_give_the_same_decision(old, cli, tmp_path):
    payoff.Result("", model=old).save(tmp_path / "old")
    customers(900, 1).write_csv(tmp_path / "new.csv")
    again = cli("decide", "new.csv", "--like", "old/model.payoff", "--json").json()
    plain = payoff.decide(tmp_path / "new.csv", **OPTIONS, ignore="plan", action="Call").to_dict()
    assert plain["figures"].items() < again["figures"].items()
    assert again["headline"].startswith("Call")
    assert cli("decide", "new.csv", "--like", "old", "--out", "old").status == 2
    assert "It is assumed" in str(again["findings"])


def test_options_given_now_replace_or_add_to_the_stored_ones(old):
    result = payoff.decide(customers(600, 1), like=old, ignore="months", tp=100, fp=-5)
    assert roles(result)["plan"] == roles(result)["months"] == "ignored"
    assert result.model.policy.stakes.amounts == {"tp": "100", "fp": "-5", "cost": "30"}
    assert set(result.model.recipe.options["ignore"]) == {"plan", "months"}


def test_no_path_is_stored_or_obeyed(old, tmp_path):
    customers(100, 2).write_csv(tmp_path / "list.csv")
    made = payoff.decide(customers(300), **OPTIONS, capacity=10, apply=tmp_path / "list.csv", out=tmp_path / "out")
    assert made.model.recipe.options.keys() == {*OPTIONS, "capacity", "positive", "population"}
    assert figure(payoff.decide(customers(600, 1), like=made.model), "rows") == 100
    recipe = msgspec.structs.replace(old.recipe, options={**old.recipe.options, "apply": str(tmp_path / "list.csv")})
    result = payoff.decide(customers(300, 1), like=msgspec.structs.replace(old, recipe=recipe))
    assert len(result.provenance["inputs"]) == 1


def test_outcomes_that_acting_changed_are_left_out(old):
    scored = payoff.score(old, customers(8000, 1), holdout="30%").rows
    table = scored.with_columns(left=pl.when(pl.col("act") == 1).then(pl.lit("No")).otherwise("left"))
    result = payoff.decide(table, like=old)
    assert figure(result, "base_rate") == pytest.approx(left(scored).mean(), abs=0.015)
    assert {roles(result)[name] for name in ("act", "arm", "probability", "expected_value")} == {"ignored"}
    assert f"{scored['act'].sum():,} rows" in findings(result, "acted-rows")[0].message
    assert "weight" not in result.model.recipe.options


def test_the_old_history_is_recognised_and_not_compared_on(old):
    history = customers(1000).sample(fraction=1, shuffle=True, seed=0)
    assert compared_rows(payoff.decide(pl.concat([customers(400, 1), history, customers(300, 2)]), like=old)) == 700
    assert "not compared" in findings(payoff.decide(history, like=old), "not-checked")[0].message


def test_with_time_only_later_rows_are_compared():
    table = customers(1500).with_columns(week=np.arange(1500) // 10)
    first = payoff.decide(table[:1000], **OPTIONS, time="week").model
    assert compared_rows(payoff.decide(table[200:], like=first)) == 500


def test_a_changed_world_favours_the_new_model(old):
    result = payoff.decide(customers(2000, 1).with_columns(-pl.col("usage")), like=old)
    assert result.headline.endswith("The new model pays better than the old.")
    assert result.figures["profit_per_row_change"].low > 0 > result.figures["log_loss_change"].high


def test_a_model_with_no_options_is_refused():
    with pytest.raises(payoff.InputError, match="made by `payoff decide`"):
        payoff.decide(customers(300), like=payoff.train(customers(300), target="left", model="linear").model)
