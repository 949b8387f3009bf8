import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import MONEY, by_name, customers, figure, findings, left
from scipy.optimize import isotonic_regression
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import payoff
from payoff.methods.evaluating.chances import falling_steps

STAKES = {"benefit": 10, "cost": 3}


def scored(rows=600, seed=0):
    random = np.random.default_rng(seed)
    chance = random.beta(2, 4, rows).round(2).clip(0.01, 0.99)
    columns = {"y": 1 * (random.random(rows) < chance), "p": chance, "noise": random.normal(size=rows)}
    return pl.DataFrame({**columns, "w": random.uniform(0.2, 3, rows), "vendor": 300 + 550 * chance})


def judge(table, score="p", **options):
    return payoff.evaluate(table, **{"target": "y", "score": score, **options})


@given(st.integers(0, 10**6), st.booleans())
def test_figures_agree_with_scikit_learn(seed, weighted):
    table = scored(150, seed)
    result = judge(table, cutoff=0.3, weight="w" if weighted else None)
    y, p, weights = table["y"].to_numpy(), table["p"].to_numpy(), table["w"].to_numpy() if weighted else None
    of_scores = {"auc": metrics.roc_auc_score, "log_loss": metrics.log_loss, "brier": metrics.brier_score_loss}
    of_choices = {name: getattr(metrics, f"{name}_score") for name in ("accuracy", "precision", "recall", "f1")}
    for measures, predicted in ((of_scores, p), (of_choices, p >= 0.3)):
        for name, measure in measures.items():
            assert figure(result, name) == pytest.approx(measure(y, predicted, sample_weight=weights))


@pytest.mark.parametrize("labels", [(1, 0), ("Yes", "no"), ("churn", "stay")])
def test_the_worked_confusion_matrix_comes_out_of_the_command(cli, labels):
    truth = np.repeat(["churn", "stay", "churn", "stay"], [56, 7, 5, 42])
    pl.DataFrame({"y": truth, "said": np.repeat(labels, [63, 47])}).write_csv("t.csv")
    command = "evaluate t.csv --target y --positive churn --score said --tp 99 --fp -1 --json"
    done = cli(*command.split())
    figures, record = done.json()["figures"], done.json()["tables"]["scores"][0]
    assert [record[cell] for cell in ("tp", "fp", "fn", "tn")] == [56, 7, 5, 42]
    assert figures["profit_per_row"]["value"] == pytest.approx(50.336, abs=5e-4)
    assert figures["specificity"]["value"] == pytest.approx(42 / 49)
    wilson = proportion_confint(56, 61, method="wilson")
    assert list(figures["recall"].values()) == pytest.approx([56 / 61, *wilson], abs=2e-3)


def test_a_cut_off_on_noise_claims_no_profit():
    """At break-even the true profit of any list is 0, though the curve's peak is well above it."""
    profits, peaks = [], []
    for seed in range(60):
        table = scored(300, seed)
        result = judge(table, "noise", benefit=3, cost=1)
        profits.append(figure(result, "profit"))
        peaks.append(max(tenth["cumulative_profit"] for tenth in result.tables["deciles"]))
    assert abs(np.mean(profits)) < 6 < 12 < np.mean(peaks)


def test_a_ranking_earns_about_what_its_probability_does():
    table = scored(6000)
    scores = by_name(judge(table, ["p", "vendor"], **STAKES).tables["scores"])
    assert scores["p"]["profit"] == pytest.approx((10 * table.filter(pl.col("p") > 0.3)["y"] - 3).sum(), rel=0.02)
    assert scores["vendor"]["profit"] == pytest.approx(scores["p"]["profit"], rel=0.05)
    assert "log_loss" not in scores["vendor"]


@given(st.lists(st.tuples(st.sampled_from([0, 0.25, 0.5, 1]), st.integers(1, 9)), min_size=1, max_size=40))
def test_isotonic_regression_agrees_with_scipy(cells):
    rates, sizes = np.array(cells, float).T
    firsts, fitted = falling_steps(rates * sizes, sizes)
    expected = isotonic_regression(rates, weights=sizes, increasing=False).x
    assert np.repeat(fitted, np.diff(firsts, append=len(cells))) == pytest.approx(expected)


def test_row_order_changes_nothing():
    one, other = (judge(table, "vendor", capacity=75, **STAKES) for table in (scored(), scored().sort("y")))
    assert figure(one, "profit") == pytest.approx(figure(other, "profit"))
    assert one.tables["deciles"] == [pytest.approx(tenth) for tenth in other.tables["deciles"]]


@pytest.mark.parametrize(("limit", "rows"), [({"capacity": "10%"}, 60), ({"budget": 100}, 33), ({"capacity": 0}, 0)])
def test_limits_hold(limit, rows):
    result = judge(scored(), ["vendor", "p > 0.2"], **STAKES, **limit)
    assert [each["targeted"] for each in result.tables["scores"]] == [rows, rows]


def test_it_repeats_the_profit_of_decide(decision):
    result = payoff.evaluate(decision.rows, target="left", score="probability", **MONEY)
    assert figure(result, "profit") == pytest.approx(figure(decision, "profit"))


def test_a_gift_never_helps_to_choose():
    table = scored(2000).with_columns(gift=pl.col("y") * 5 * pl.col("w"))
    result = judge(table, "noise", benefit="gift", cost=2)
    assert findings(result, "estimated-amount")
    assert figure(result, "precision") < 0.4


def test_base_rate_reweights_and_shows_up_the_probabilities():
    result = judge(scored(3000), base_rate=0.02, benefit=50, cost=1)
    assert np.mean([tenth["rate"] for tenth in result.tables["deciles"]]) == pytest.approx(0.02)
    assert findings(result, "miscalibrated") and figure(result, "profit") > 0
    odds = pl.col("p") / (1 - pl.col("p")) * 2 * 0.02 / 0.98
    assert not findings(judge(scored(3000).with_columns(p=odds / (1 + odds)), base_rate=0.02), "miscalibrated")


def test_a_score_that_runs_the_wrong_way_is_named_with_its_remedy():
    table = scored().with_columns(fico=1150 - pl.col("vendor"))
    result = judge(table, "fico")
    assert "--score -fico" in findings(result, "wrong-way")[0].message
    assert figure(judge(table, "-fico"), "auc") == pytest.approx(1 - figure(result, "auc"))


def test_scores_with_blanks_are_compared_on_the_same_rows():
    table = scored().with_columns(vendor=pl.when(pl.col("noise") > 0).then("vendor"))
    result = judge(table, ["p", "vendor"])
    assert findings(result, "blank-score")[0].columns == ("vendor",) and "Only" in result.headline
    assert result.tables["scores"][0]["auc"] == pytest.approx(result.tables["scores"][1]["auc"])


def test_each_score_wins_where_it_is_the_better():
    kind = np.repeat([0, 1, 2, 3], [100, 400, 400, 1100])
    table = pl.DataFrame({"y": 1 * (kind < 2), "sure": 1 * (kind == 0), "wide": 1 * (kind < 3)})
    tables = judge(table, ["sure", "wide"]).tables
    assert [each["winner"] for each in tables["budgets"]] == ["sure"] * 4 + ["wide"] * 3
    assert [each["winner"] for each in tables["ranges"]] == ["wide", "sure"]
    # They cost the same at a break-even of 400 / (400 + 400).
    assert tables["ranges"][0]["break_even_to"] <= 0.5 <= tables["ranges"][1]["break_even_from"]


def test_a_perfect_ranking_of_a_few_rows_is_not_certain():
    result = judge(pl.DataFrame({"y": [0, 0, 1, 1], "p": [2, 3, 5, 7]}))
    assert figure(result, "auc") == 1 and findings(result, "no-signal")


def test_where_doing_nothing_has_a_price_it_leads_with_the_gain_over_the_better_blanket():
    table = scored()
    result = judge(table, fn=-5, fp=-1, cutoff=0.17)
    spared = (1 - 6 * table.filter(pl.col("p") < 0.17)["y"]).sum()
    assert f"earned {spared} (" in result.headline and "more than acting on everybody" in result.headline
    assert figure(result, "payoff_per_row") == pytest.approx((spared - (table["y"] == 0).sum()) / 600)


def test_numbers():
    table = scored()
    result = judge(table, "vendor + 20 * noise", target="vendor_real", derive="vendor_real=vendor + w", by="y")
    real, said = (table["vendor"] + table["w"]).to_numpy(), (table["vendor"] + 20 * table["noise"]).to_numpy()
    assert figure(result, "rmse") == pytest.approx(metrics.root_mean_squared_error(real, said))
    assert figure(result, "mae") == pytest.approx(metrics.mean_absolute_error(real, said))
    assert result.tables["groups"][1]["mae"] == pytest.approx(np.abs(real - said)[table["y"] == 1].mean())
    assert "Residuals" in result.to_html()


def test_groups_are_counted_as_by_hand():
    table = customers()
    result = payoff.evaluate(table, target="left", score="plan = 'basic' or usage > 1", by="plan", **STAKES)
    act = ((table["plan"] == "basic") | (table["usage"] > 1)).to_numpy()
    for group in result.tables["groups"]:
        inside = (table["plan"] == group["group"]).to_numpy()
        assert group["selection_rate"] == pytest.approx(act[inside].mean())
        assert group["false_negative_rate"] == pytest.approx(1 - act[inside & left(table)].mean())
        assert group["profit"] == pytest.approx((10 * left(table) - 3)[inside & act].sum())
    assert len(result.tables["groups"]) == 3 and findings(result, "unequal-treatment")


def test_decide_prices_leaving_the_column_out():
    result = payoff.decide(customers(), target="left", by="plan", **MONEY)
    without = payoff.decide(customers(), target="left", ignore="plan", **MONEY)
    price = next(each for each in result.tables["leaving_out"] if each["measure"] == "profit")
    assert price["value"] == pytest.approx(figure(result, "profit") - figure(without, "profit"))
    assert sum(group["profit"] for group in result.tables["groups"]) == pytest.approx(figure(result, "profit"))
    assert "Deciding without plan" in result.to_html()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "--score"),
        ({"score": "usge"}, "usage"),
        ({"score": "plan"}, "holds text"),
        ({"score": "left"}, "the outcome itself"),
        ({"score": "usage", "cutoff": [1, 2]}, "once for each"),
        ({"score": "usage", "by": "region"}, "--by"),
    ],
)
def test_refusals(options, said):
    with pytest.raises(payoff.InputError, match=said):
        payoff.evaluate(customers(100), target="left", **options)


def test_no_training_library_is_loaded(tmp_path):
    scored().write_csv(tmp_path / "t.csv")
    code = (
        "import sys, payoff; payoff.evaluate('t.csv', target='y', score='vendor', benefit=9, cost=3, out='o');"
        "assert not {'catboost', 'sklearn'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
