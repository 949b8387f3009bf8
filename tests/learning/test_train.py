import numpy as np
import polars as pl
import pytest
from samples import by_name, customers, figure, findings
from sklearn import metrics

import payoff


def houses(rows, seed):
    random = np.random.default_rng(seed)
    size, noisy = random.uniform(0, 10, rows), random.random(rows) < 0.3
    price = 50 + 5 * size + random.normal(size=rows) * np.where(noisy, 10, 2)
    return pl.DataFrame({"size": size, "noisy": noisy, "other": random.normal(size=rows), "price": price})


def graded(rows, seed):
    table = customers(rows, seed)
    level = table["usage"].to_numpy() + np.random.default_rng(seed + 9).normal(0, 0.5, rows)
    return table.with_columns(grade=np.array(["low", "mid", "top"])[np.digitize(level, [-0.5, 0.8])])


def test_a_number_gets_intervals_that_cover_and_follow_the_noise(tmp_path):
    result = payoff.train(houses(2000, 0), target="price", out=tmp_path)
    rows = result.rows
    assert figure(result, "rmse") == pytest.approx(metrics.root_mean_squared_error(rows["price"], rows["prediction"]))
    assert figure(result, "mae") == pytest.approx(metrics.mean_absolute_error(rows["price"], rows["prediction"]))
    new = payoff.score(tmp_path, houses(4000, 1)).rows.with_columns(width=pl.col("high") - pl.col("low"))
    assert 0.93 < new.select(pl.col("price").is_between("low", "high").mean()).item() < 0.97
    assert new.filter("noisy")["width"].mean() > 3 * new.filter(~pl.col("noisy"))["width"].mean()
    far = payoff.score(tmp_path, new.head(1).select("noisy", "other", size=40)).rows
    assert (far["high"] - far["low"]).item() > 2 * new["width"][0]


def test_many_classes(tmp_path):
    table = graded(900, 0)
    table[0, "grade"] = "unique"
    result = payoff.train(table, target="grade", out=tmp_path)
    rows, each = result.rows, [f"probability_{label}" for label in ("low", "mid", "top", "unique")]
    assert figure(result, "log_loss") == pytest.approx(metrics.log_loss(rows["grade"], rows.select(each)))
    assert figure(result, "accuracy") == pytest.approx((rows["grade"] == rows["prediction"]).mean())
    new = payoff.score(tmp_path, graded(500, 1)).rows
    assert (new["grade"] == new["prediction"]).mean() > 0.65


@pytest.mark.parametrize(("values", "task"), [(2, "two classes"), (5, "many classes"), (40, "number")])
def test_the_task_is_told_from_the_target(values, task):
    table = customers(200).with_columns(y=pl.int_range(200) % values)
    assert payoff.train(table, target="y", model="piecewise").provenance["task"] == task


def test_models_are_compared_on_the_same_folds():
    table = customers().with_columns(left=(pl.col("usage") * (pl.col("months") - 30) > 0))
    result = payoff.train(table, target="left", model=["piecewise", "boosting"])
    models = by_name(result.tables["models"])
    assert models["boosting"]["chosen"]
    assert 0 < models["piecewise"]["low"] < models["piecewise"]["log_loss"] - models["boosting"]["log_loss"]


@pytest.mark.parametrize(("validation", "measured"), [("25%", 30), (10, 120), ("loo", 120)])
def test_ways_to_validate(validation, measured):
    result = payoff.train(houses(120, 0), target="price", model="piecewise", validation=validation)
    assert result.rows["prediction"].count() == measured
    assert figure(result, "r2") > 0.6


@pytest.mark.parametrize("target", ["other", "plan"])
def test_noise_is_called_noise(target):
    table = houses(800, 0).with_columns(plan=customers(seed=5)["plan"])
    assert findings(payoff.train(table, target=target), "no-signal")


def test_decide_acts_where_value_times_the_prediction_exceeds_the_cost(tmp_path):
    result = payoff.decide(houses(1000, 0), target="price", value=2, cost=150, out=tmp_path)
    rows = result.rows
    assert rows["act"].to_list() == (2 * rows["prediction"] > 150).cast(int).to_list()
    assert figure(result, "profit") == pytest.approx((rows["act"] * (2 * rows["price"] - 150)).sum())
    assert payoff.score(tmp_path, houses(400, 1)).rows["act"].mean() == pytest.approx(0.5, abs=0.08)


def test_decide_needs_one_of_many_classes_named():
    with pytest.raises(payoff.InputError, match="--positive"):
        payoff.decide(graded(300, 0), target="grade")
    assert "low and mid" in findings(payoff.decide(graded(300, 0), target="grade", positive="top"), "pooled-classes")[
        0
    ].message.replace("mid and low", "low and mid")


def test_an_ordered_target_keeps_its_order_and_loses_no_cell():
    frame = pl.DataFrame({"size": ["small", "medium", "large"] * 30, "x": np.arange(90) % 7})
    result = payoff.train(frame, target="size", order="size=small,medium,large", model="majority")
    assert result.model.outcome.labels == ("small", "medium", "large")
    assert not findings(result, "read-as-blank")


def test_chance_is_an_auc_of_one_half_forward_in_time_too():
    frame = customers(300).with_columns(day=pl.int_range(300).cast(pl.Date))
    assert "against 0.5 for chance" in payoff.train(frame, target="left", time="day", model="stump").headline
