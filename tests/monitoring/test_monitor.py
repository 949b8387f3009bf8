import datetime as dt
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import MONEY, by_name, customers, figure, findings, left
from scipy import stats

import payoff
from payoff.methods.monitoring.restoring import restored
from payoff.models.profile import summaries
from payoff.tables.column import Column, Field


def wide(rows, seed):
    random = np.random.default_rng([seed, 1])
    return customers(rows, seed).with_columns(
        noise=random.normal(size=rows).round(3), shop=pl.Series([f"s{n}" for n in random.integers(700, size=rows)])
    )


@pytest.fixture(scope="module")
def model():
    return payoff.decide(wide(3000, 0), target="left", ignore="charge", keep="shop", **MONEY).model


def fresh(rows=2000, seed=1):
    return wide(rows, seed).drop("left")


def drifted(result):
    return [name for finding in findings(result, "drift") for name in finding.columns]


def campaign(model, effect, rows=12000):
    scored = payoff.score(model, wide(rows, 5), holdout="20%").rows
    saved = (scored["act"] == 1) & pl.Series(np.random.default_rng(0).random(rows) < effect)
    return scored, scored.with_columns(left=pl.when(saved).then(pl.lit("No")).otherwise("left"))


def test_fresh_samples_seldom_raise_an_alarm(model):
    sizes = [500] * 12 + [3000] * 6 + [40000] * 2
    assert sum(figure(payoff.monitor(model, wide(rows, seed)), "alarms") > 0 for seed, rows in enumerate(sizes, 1)) <= 1


@pytest.mark.parametrize("learner", ["forest", "tree", "neighbours", "majority"])
def test_a_learner_that_memorises_raises_no_alarm_in_its_scores(learner):
    trained = payoff.train(customers(800), target="left", model=learner).model
    assert figure(payoff.monitor(trained, customers(8000, 1).drop("left")), "alarms") == 0


@pytest.mark.parametrize(
    "change",
    [
        pl.col("usage") + 0.5,
        pl.col("charge") * 100,
        pl.col("plan").replace("basic", "starter"),
        pl.when(pl.int_range(pl.len()) % 2 == 0).then("usage").alias("usage"),
        pl.lit(None).alias("months"),
        pl.lit(3).alias("months"),
    ],
)
def test_a_harmful_shift_is_named_first(model, change):
    for seed in range(1, 4):
        result = payoff.monitor(model, fresh(500, seed).with_columns(change))
        assert drifted(result)[0] == result.tables["columns"][0]["name"] == change.meta.output_name()
    assert "nan" not in str(result).lower()


def test_a_tiny_or_harmless_shift_is_no_alarm(model):
    result = payoff.monitor(model, fresh(30000).with_columns(pl.col("usage") + 0.03, pl.col("noise") + 0.3))
    assert figure(result, "alarms") == 0
    assert findings(result, "harmless-shift")[0].columns == ("noise",)


def test_the_money_is_what_scoring_both_tables_shows(model):
    clean = fresh(4000)
    shifted = clean.with_columns(pl.col("usage") - 0.8)
    before, after = (payoff.score(model, table).rows for table in (clean, shifted))
    usage = by_name(payoff.monitor(model, shifted).tables["columns"])["usage"]
    former = (before["expected_value"] * before["act"]).sum()
    assert usage["profit_change"] == pytest.approx((after["expected_value"] * after["act"]).sum() - former, rel=0.12)
    assert usage["misspent"] == pytest.approx(former - (before["expected_value"] * after["act"]).sum(), rel=0.2)
    assert usage["changed_actions"] == pytest.approx((before["act"] != after["act"]).mean(), abs=0.02)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.floats(-3, 3), st.floats(0, 0.6), st.integers(0, 3))
def test_restored_values_are_spread_like_the_history(seed, shift, blanks, digits):
    random = np.random.default_rng(seed)
    history, new = random.normal(size=(2, 3000)).round(digits)
    new = np.where(random.random(3000) < blanks, np.nan, 2 * new + shift)
    then, now = (Field(Column("x", "number"), pl.Series(values, nan_to_null=True)) for values in (history, new))
    back = restored(summaries([then], np.ones(3000), 0)[0], now, random).to_numpy()
    assert stats.ks_2samp(history, back, method="asymp").statistic < 0.05


def test_a_missing_column_is_a_finding(model):
    result = payoff.monitor(model, wide(500, 1).drop("usage", "charge"))
    assert set(findings(result, "missing-column")[0].columns) == {"usage", "charge"}
    assert figure(result, "alarms") == 2
    with pytest.raises(payoff.InputError, match="none of the model's columns"):
        payoff.monitor(model, pl.DataFrame({"a": [1, 2]}))


def test_outcomes_that_no_longer_follow_call_for_retraining(model):
    table = wide(3000, 1)
    assert figure(payoff.monitor(model, table), "retrain") == 0
    result = payoff.monitor(model, table.with_columns(pl.col("left").shuffle(0)))
    assert result.headline.startswith("Retrain")
    assert figure(result, "observed") == pytest.approx(left(table).mean())
    assert "cannot be measured" in findings(result, "no-holdout")[0].message


@pytest.mark.parametrize("spelling", [{"Yes": "1", "No": "0"}, {"Yes": "YES ", "No": "no"}])
def test_outcomes_may_be_spelt_another_way(model, spelling):
    table = wide(500, 1)
    result = payoff.monitor(model, table.with_columns(pl.col("left").replace(spelling)))
    assert figure(result, "observed") == pytest.approx(left(table).mean())


def test_a_campaign_that_worked_is_not_mistaken_for_drift_and_is_priced_as_by_experiment(model):
    _, table = campaign(model, 0.7)
    result = payoff.monitor(model, table, value="-3 * charge")
    assert figure(result, "alarms") == 0
    arms = table.filter(pl.col("arm").is_not_null()).with_columns(
        net=-3 * pl.col("charge") * (pl.col("left") == "Yes") - 30 * pl.col("act")
    )
    treated, control = (arms.filter(arm=arm)["net"] for arm in ("treated", "control"))
    low, high = stats.ttest_ind(treated, control, equal_var=False).confidence_interval()
    profit = result.figures["profit"]
    assert (profit.low, profit.high) == pytest.approx((low * len(treated), high * len(treated)))
    assert "profit" not in payoff.monitor(model, table).figures


def test_a_campaign_that_did_nothing_loses_money(model):
    result = payoff.monitor(model, campaign(model, 0)[1])
    assert result.headline.startswith("Acting lost money")


def test_the_trend_shows_when_drift_began(model):
    table = fresh(12000).with_columns(
        day=pl.Series([dt.date(2024, 1, 1) + dt.timedelta(n // 33) for n in range(12000)])
    )
    late = pl.col("day").dt.month() == 12
    result = payoff.monitor(model, table.with_columns(pl.col("usage") + 0.6 * late), time="day")
    assert {period["label"]: period["drifted"] for period in result.tables["trend"] if period["drifted"]} == {
        "2024-12": ["usage"]
    }
    assert drifted(result) == ["usage"]


def test_dates_that_only_moved_on_are_no_drift():
    def rows(seed, first, days):
        day = pl.Series([dt.date(2024, 1, 1) + dt.timedelta(first + n % days) for n in range(1400)])
        return customers(1400, seed).with_columns(
            day=day, charge=pl.col("charge") + 40 * (day.dt.weekday() > 5).cast(int)
        )

    model = payoff.train(rows(0, 0, 350), target="charge", model="boosting").model
    later = payoff.monitor(model, rows(1, 350, 26))
    assert not drifted(later)
    assert by_name(later.tables["columns"])["day"]["status"] == "later"
    emptied = rows(1, 350, 26).with_columns(day=pl.when(pl.col("usage") > 0).then("day"))
    assert drifted(payoff.monitor(model, emptied)) == drifted(payoff.monitor(model, rows(1, -900, 26))) == ["day"]
    filled = rows(1, 0, 350).with_columns(day=pl.when(pl.col("usage") > 0).then("day").otherwise(dt.date(2025, 6, 1)))
    assert "day" in drifted(payoff.monitor(model, filled))
    assert "day" in drifted(payoff.monitor(model, rows(1, 9000, 26)))


@pytest.mark.parametrize("target", ["charge", "plan"])
def test_a_number_or_many_classes_can_be_watched(target):
    def rows(seed):
        return customers(1500, seed).with_columns(
            pl.col("charge") + 20 * pl.col("usage"),
            plan=pl.when(pl.col("usage") > 0.5).then(pl.lit("gold")).otherwise("plan"),
        )

    trained = payoff.train(rows(0), target=target, model="linear").model
    assert figure(payoff.monitor(trained, rows(1), time="months"), "alarms") == 0
    assert drifted(payoff.monitor(trained, rows(1).with_columns(pl.col("usage") + 2)))[0] == "usage"


def test_fail_on_drift_writes_the_outputs_first(decision, cli, tmp_path):
    decision.save(tmp_path / "model")
    customers(600, 1).write_csv(tmp_path / "same.csv")
    customers(600, 1).with_columns(pl.col("usage") + 1).write_csv(tmp_path / "moved.csv")
    assert cli("monitor", "model", "same.csv", "--fail-on-drift").status == 0
    assert cli("monitor", "model", "moved.csv").status == 0
    assert cli("monitor", "model", "moved.csv", "--fail-on-drift", "--out", "out").status == 3
    assert (tmp_path / "out/report.html").exists()
    check = "import payoff, sys; payoff.monitor('model', 'moved.csv');"
    check += "sys.exit(bool({'catboost', 'sklearn'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_an_outcome_that_needs_the_action_does_not_call_for_retraining(model):
    scored, _ = campaign(model, 0, rows=3000)
    mailed = scored.drop("arm").with_columns(left=pl.when(pl.col("act") == 1).then("left").otherwise(pl.lit("No")))
    result = payoff.monitor(model, mailed)
    assert "Retrain" not in result.headline
    assert any("were not checked" in finding.message for finding in result.findings)


def test_the_rows_that_a_model_learned_from_are_no_test_of_it(model):
    own = payoff.monitor(model, wide(3000, 0))
    assert "retrain" not in own.figures
    assert "learned from 3,000 of these rows" in findings(own, "not-checked")[0].message
    longer = payoff.monitor(model, pl.concat([wide(3000, 0), wide(500, 1)]))
    assert sum(band["rows"] for band in longer.tables["calibration"]) == 500
