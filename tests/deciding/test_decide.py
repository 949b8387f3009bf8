import numpy as np
import polars as pl
import pytest
from honesty import summary, trial
from samples import MONEY, by_name, customers, figure, findings, left, roles
from sklearn.metrics import log_loss, roc_auc_score
from worlds import WORLDS

import payoff

TABLE = customers()
ROW = pl.int_range(pl.len())


def decide(table=TABLE, **options):
    return payoff.decide(table, target="left", **options)


def earned(rows):
    return float(rows["act"].to_numpy() @ (2 * rows["charge"].to_numpy() * left(rows) - 30))


def test_a_backtests_figures_follow_from_its_rows(decision):
    rows = decision.rows
    np.testing.assert_allclose(rows["expected_value"], rows["probability"] * 2 * rows["charge"] - 30, atol=1e-9)
    assert rows["act"].to_list() == (rows["expected_value"] > 0).cast(int).to_list()
    assert rows["expected_value"].is_sorted(descending=True)
    expected = {
        "profit": earned(rows),
        "profit_per_row": earned(rows) / 800,
        "targeted": rows["act"].sum(),
        "spend": 30 * rows["act"].sum(),
        "auc": roc_auc_score(left(rows), rows["probability"]),
        "log_loss": log_loss(left(rows), rows["probability"]),
        "base_rate": left(rows).mean(),
    }
    assert {name: figure(decision, name) for name in expected} == pytest.approx(expected)
    assert "would have earned" in decision.headline
    assert "--apply" in decision.headline


def test_baselines_are_what_they_say():
    result = decide(**MONEY, baseline="months < 20 and plan = 'basic'")
    everybody, base_rate = earned(TABLE.with_columns(act=1)), left(TABLE).mean()
    expected = {
        "nobody": 0,
        "everybody": everybody,
        "at random": everybody * figure(result, "targeted") / 800,
        "amounts alone": earned(TABLE.with_columns(act=base_rate * 2 * pl.col("charge") > 30)),
        "rule of thumb": earned(TABLE.with_columns(act=(pl.col("months") < 20) & (pl.col("plan") == "basic"))),
    }
    baselines = by_name(result.tables["baselines"])
    assert {name: baselines[name]["profit"] for name in expected} == pytest.approx(expected)


def test_the_headline_admits_when_one_column_does_as_well():
    result = decide(TABLE.select("usage", "left"), benefit=100, cost=30)
    assert "does not clearly beat the best one-column rule (usage > " in result.headline


def test_new_rows_earn_about_what_was_promised():
    new = customers(20_000, seed=1)
    result = decide(**MONEY, budget=90_000, apply=new)
    assert (figure(result, "targeted"), figure(result, "spend"), len(result.rows)) == (3000, 90_000, 20_000)
    assert result.figures["profit"].low < earned(result.rows) < result.figures["profit"].high


def test_the_expected_profit_follows_the_table_that_is_decided():
    new = customers(2000, seed=1)
    risky, safe = (decide(**MONEY, apply=new.filter(side)) for side in (pl.col("usage") > 0, pl.col("usage") < 0))
    assert figure(risky, "profit_per_row") > 3 * figure(safe, "profit_per_row")


def test_a_population_scales_the_limits_and_the_totals():
    small, large = decide(**MONEY, budget=3000), decide(**MONEY, budget=300_000, population=80_000)
    assert figure(large, "targeted") == 10_000
    assert figure(large, "profit") == pytest.approx(100 * figure(small, "profit"))


def test_with_no_money_rows_are_ranked():
    result = decide()
    assert result.rows.columns == [*TABLE.columns, "probability"]
    assert result.rows["probability"].is_sorted(descending=True)
    assert "lift of" in result.headline
    assert "--benefit" in result.headline
    assert decide(capacity=50).rows["act"].to_list() == [1] * 50 + [0] * 750


def test_a_lenders_matrix_leads_with_the_gain_over_refusing_everybody():
    result = decide(fn=-5, fp=-1, action="Refuse")
    refused, bad = result.rows["act"].to_numpy() == 1, left(result.rows)
    assert (refused == (result.rows["probability"].to_numpy() > 1 / 6)).all()
    assert figure(result, "payoff_per_row") == pytest.approx(-np.mean(5 * (bad & ~refused) + (~bad & refused)))
    assert result.headline.startswith(f"Refuse {refused.sum()} of 800")
    assert 'more than "refuse everybody"' in result.headline


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"fn": 5, "fp": 1}, "--fp -1 --fn -5"),
        ({"benefit": 10, "cost": 40}, "never pays"),
        ({"benefit": 10, "cost": -4}, "0 or more"),
        ({"benefit": 10, "tp": 4}, "twice"),
        ({"cost": 4}, "Add --benefit"),
        ({"benefit": 10, "budget": 100}, "no --cost"),
        ({"capacity": "0.1"}, "10%"),
        ({"base_rate": 5}, "between 0 and 1"),
        ({"benefit": "2 * chrage"}, 'Did you mean "charge"'),
        ({"population": 9, "apply": TABLE}, "Drop --population"),
        ({"time": "plan"}, "neither dates nor numbers"),
        ({"keep": "plan", "ignore": "plan"}, "Drop one"),
    ],
)
def test_senseless_options_are_refused(options, remedy):
    with pytest.raises(payoff.InputError, match=remedy):
        decide(**options)


def test_noise_is_called_noise_and_decided_on_the_amounts():
    result = decide(customers(strength=0), **MONEY)
    assert findings(result, "no-signal")
    assert result.rows["probability"].n_unique() == 1
    assert figure(result, "profit") == pytest.approx(by_name(result.tables["baselines"])["amounts alone"]["profit"])
    assert "does not" in result.headline


def test_ties_in_a_file_sorted_by_target_earn_no_more_than_chance():
    table = customers(strength=0).sort("left", descending=True).select("plan", "left")
    result = decide(table, benefit=100, cost=1, capacity=200)
    assert figure(result, "auc") == 0.5
    assert result.rows["act"].sum() == 200
    assert left(result.rows.filter(act=1)).mean() < 0.4


def test_a_balanced_history_gives_the_true_populations_numbers():
    world = WORLDS["2% base rate"]
    everyone, _ = world.draw(60_000, 0)
    positives, true_rate = everyone.filter(y=1), everyone["y"].mean()
    history = pl.concat([positives, everyone.filter(y=0).head(len(positives))])
    result = payoff.decide(history, target="y", benefit="amount", cost=3, base_rate=true_rate)
    fresh, probability = world.draw(60_000, 1)
    scored = payoff.score(result.model, fresh).rows
    assert scored["probability"].mean() == pytest.approx(true_rate, rel=0.1)
    assert figure(result, "targeted") / len(history) == pytest.approx(scored["act"].mean(), abs=0.04)
    truth = (scored["act"] * (probability * fresh["amount"] - 3)).mean()
    assert result.figures["profit_per_row"].low < truth < result.figures["profit_per_row"].high


def test_weights_reach_the_probabilities_and_the_profit():
    result = decide(TABLE.with_columns(w=1 + 2 * left(TABLE)), **MONEY, weight="w")
    rows = result.rows
    gains = rows["act"].to_numpy() * (2 * rows["charge"].to_numpy() * left(rows) - 30)
    assert figure(result, "profit_per_row") == pytest.approx(np.average(gains, weights=rows["w"]))
    assert np.average(rows["probability"], weights=rows["w"]) == pytest.approx(figure(result, "base_rate"), abs=0.02)
    assert roles(result)["w"] == "weight"


def test_repeating_every_row_does_not_narrow_the_interval(decision):
    once, thrice = decision.figures["profit_per_row"], decide(pl.concat([TABLE] * 3), **MONEY).figures["profit_per_row"]
    assert thrice.high - thrice.low == pytest.approx(once.high - once.low, rel=0.15)


def test_under_time_later_outcomes_change_no_earlier_probability():
    timed = customers(1500).with_columns(week=ROW // 30)
    flipped = timed.with_columns(left=pl.when(pl.col("week") < 47).then("left").otherwise(pl.col("left").reverse()))
    one, other = (decide(table, **MONEY, time="week").rows.sort("customer_id") for table in (timed, flipped))
    assert one["probability"].equals(other["probability"])
    assert one.filter(pl.col("probability").is_null())["week"].max() < one.drop_nulls()["week"].min()


def test_a_stray_blank_target_is_reported_and_every_row_decided():
    result = decide(TABLE.with_columns(left=pl.when(ROW != 5).then("left")), **MONEY)
    assert findings(result, "blank-target")
    assert result.rows["probability"].count() == 800


def test_unusable_amounts_are_counted_and_never_acted_on():
    table = TABLE.with_columns(TABLE["charge"].clone().scatter([0, 1, 2], [None, np.inf, -5]))
    result = decide(table, **MONEY)
    assert "3 rows" in findings(result, "unusable-amount")[0].message
    assert result.rows.sort("customer_id")["act"].head(3).sum() == 0
    assert np.isfinite(result.rows["expected_value"].to_numpy()).all()


def test_a_gift_is_estimated_to_decide_and_counted_to_measure():
    table = TABLE.with_columns(
        gift=pl.when((pl.col("left") == "Yes") | (ROW < 3)).then(2 * pl.col("charge")).otherwise(0)
    )
    result = decide(table, benefit="gift", cost=30)
    assert roles(result)["gift"] == "ignored"
    assert findings(result, "estimated-amount")
    assert figure(result, "profit") == pytest.approx(earned(result.rows))
    assert result.rows.filter(left="No")["act"].sum() > 50
    scored = payoff.score(result.model, TABLE).rows
    assert np.corrcoef((scored["expected_value"] + 30) / scored["probability"], TABLE["charge"])[0, 1] > 0.98


@pytest.mark.parametrize(
    ("table", "options", "why"),
    [
        (TABLE, {"capacity": 20}, "were positive"),
        (
            TABLE.with_columns(charge=pl.when(ROW.eq(int(left(TABLE).argmax()))).then(1e5).otherwise("charge")),
            {},
            "far larger",
        ),
    ],
)
def test_a_thin_interval_is_widened_and_says_why(table, options, why):
    assert why in findings(decide(table, **MONEY, **options), "wide-interval")[0].message


def test_a_category_with_many_levels_teaches_without_leaking():
    random = np.random.default_rng(0)
    shop, effect = random.integers(300, size=4000), random.normal(0, 1.5, 300)
    table = pl.DataFrame({"shop": [f"s{each}" for each in shop], "noise": random.normal(size=4000)})
    real = table.with_columns(left=random.random(4000) < 1 / (1 + np.exp(-effect[shop])))
    assert figure(decide(real), "auc") > 0.75
    assert findings(decide(table.with_columns(left=random.random(4000) < 0.4)), "no-signal")


@pytest.mark.parametrize("table", [TABLE.select("customer_id", "left"), TABLE.head(40)], ids=["no predictor", "tiny"])
def test_the_least_that_can_be_decided(table):
    result = decide(table, benefit=100, cost=10)
    assert len(payoff.score(result.model, table).rows) == len(table)
    assert "Profit curve" in result.to_html()


def test_intervals_cover_the_true_profit():
    found = summary([trial(world, seed, population=20_000) for world in WORLDS.values() for seed in range(1000, 1004)])
    assert found["covered"] >= 18
    assert found["bias"] < 0.5


def test_a_gift_that_few_positives_gave_is_still_not_read_from_the_row():
    gave = (pl.col("left") == "Yes") & (ROW % 12 == 0)
    zeros, blanks = (
        decide(TABLE.with_columns(gift=pl.when(gave).then("charge").otherwise(none)), benefit="gift", cost=1)
        for none in (0, None)
    )
    assert zeros.rows.filter(left="No")["act"].sum() > 50
    assert figure(blanks, "profit") == pytest.approx(figure(zeros, "profit"))


def test_a_backtest_in_time_scales_its_limits_to_the_rows_that_it_measures():
    result = decide(customers(1500).with_columns(day=ROW // 10), **MONEY, time="day", capacity=150)
    assert figure(result, "targeted") == pytest.approx(150, abs=2)
    assert result.rows["act"].sum() == pytest.approx(0.1 * result.rows["probability"].count(), abs=1)


def test_a_rule_that_clearly_wins_is_said_to():
    table = TABLE.with_columns(tip=left(TABLE) ^ (np.arange(800) % 12 == 0))
    assert (
        "does not beat your rule of thumb (tip = 'true'), which earns"
        in decide(table, **MONEY, ignore="tip", baseline="tip = 'true'").headline
    )


def test_a_table_unlike_the_history_is_reported():
    new = customers(2000, seed=1)
    assert not findings(decide(apply=new), "drift")
    assert [finding.columns for finding in findings(decide(apply=new.filter(pl.col("usage") > 0)), "drift")] == [
        ("usage",)
    ]


def test_an_ordered_column_is_compared_and_worded_by_its_levels():
    result = decide(
        TABLE.select("plan", "left"), benefit=100, cost=30, order="plan=basic,plus,gold", baseline="plan < 'plus'"
    )
    baselines = by_name(result.tables["baselines"])
    assert baselines["best one-column rule"]["rule"] == "plan <= basic"
    assert baselines["rule of thumb"]["targeted"] == (TABLE["plan"] == "basic").sum()


def test_reasons_add_up_to_the_probability_in_the_list():
    rows = decide(**MONEY, reasons=2).rows
    total = rows.select(pl.sum_horizontal("starting_point", "contribution_1", "contribution_2", "remainder"))
    np.testing.assert_allclose(total.to_series(), rows["probability"])


@pytest.mark.parametrize("options", [{"model": "stump"}, {"ignore": ["usage", "months", "charge"]}])
def test_a_stored_limit_holds_where_many_rows_share_a_prediction(options):
    result = decide(benefit=100, cost=5, capacity=80, **options)
    assert figure(payoff.score(result.model, TABLE), "targeted") == 80
