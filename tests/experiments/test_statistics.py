import experiments as simulated
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from samples import findings
from statsmodels.stats.oneway import anova_oneway
from statsmodels.stats.weightstats import CompareMeans

import payoff
from payoff.measures.arm_means import Design, arm_means
from payoff.measures.contrasts import Caution, contrast


def trial(rows=90, arms=("control", "offer")):
    random = np.random.default_rng(1)
    arm, before = random.integers(0, len(arms), rows), random.normal(size=rows)
    y = 10 + arm + 2 * before + random.normal(size=rows) * (1 + arm)
    return pl.DataFrame(
        {"arm": np.array(arms)[arm], "before": before, "y": y, "zone": random.choice(list("abc"), rows)}
    )


def read(table, **options):
    return payoff.experiment(table, **{"target": "y", "treatment": "arm", **options})


def effect(table, **options):
    return read(table, **options).tables["effects"][0]


def fitted(formula, table, **options):
    return smf.wls(formula, pd.DataFrame(table.to_dict(as_series=False)), **options)


@pytest.mark.parametrize("arms", [("control", "offer"), ("control", "offer", "phone")])
def test_effects_are_welchs_with_bonferronis_correction(arms):
    table = trial(arms=arms)
    theirs = CompareMeans.from_data(*(table.filter(arm=arm)["y"].to_numpy() for arm in ("offer", "control")))
    ours, comparisons = effect(table), len(arms) - 1
    assert ours["standard_error"] == pytest.approx(theirs.std_meandiff_separatevar)
    assert (ours["low"], ours["high"]) == pytest.approx(theirs.tconfint_diff(0.05 / comparisons, usevar="unequal"))
    assert ours["p_value"] == pytest.approx(min(comparisons * theirs.ttest_ind(usevar="unequal")[1], 1))


def test_covariates_and_propensities_agree_with_least_squares():
    table = trial(arms=("control", "offer", "phone")).with_columns(chance=np.resize([0.2, 0.3, 0.5], 90))
    ours = effect(table, covariate=["before", "zone"], propensity="chance")
    theirs = fitted("y ~ arm + before + zone", table, weights=1 / table["chance"].to_numpy()).fit(cov_type="HC2")
    assert (ours["effect"], ours["standard_error"]) == pytest.approx(
        (theirs.params["arm[T.offer]"], theirs.bse["arm[T.offer]"])
    )
    assert ours["standard_error"] < effect(table, propensity="chance")["standard_error"]


def test_equal_groups_are_as_good_as_their_means_and_a_repeated_person_is_a_group():
    people = trial().with_columns(customer_id=pl.format("c{}", pl.int_range(90)))
    visits = pl.concat([people.with_columns(y=pl.col("y") + shift) for shift in (-1, 0, 1)])
    assert effect(visits, group="customer_id") == pytest.approx(effect(people))
    assert effect(visits) == pytest.approx(effect(people))


def test_groups_in_both_arms_agree_with_clustered_errors():
    table = trial(900).with_columns(store=np.arange(900) % 60).with_columns(y=pl.col("y") + pl.col("store"))
    theirs = fitted("y ~ arm", table).fit(cov_type="cluster", cov_kwds={"groups": table["store"].to_numpy()})
    assert effect(table, group="store")["standard_error"] == pytest.approx(theirs.bse.iloc[1], rel=0.03)


def test_groups_differ_by_welchs_analysis_of_variance():
    table = trial()
    result = payoff.experiment(table, target="y", by="zone")
    assert result.figures["p_value"].value == pytest.approx(
        anova_oneway(table["y"].to_numpy(), table["zone"].to_numpy()).pvalue
    )
    assert "does not show" in result.tables["assumptions"][0]["assumption"]


def test_subgroups_are_corrected_for_their_number():
    table = trial(300)
    first, alone = read(table, by="zone").tables["subgroups"][0], effect(table.filter(zone="a"))
    assert (first["effect"], first["p_value"]) == pytest.approx((alone["effect"], min(3 * alone["p_value"], 1)))
    varied = table.with_columns(y=pl.col("y") + 5 * ((pl.col("arm") == "offer") & (pl.col("zone") == "a")))
    assert read(varied, by="zone").tables["variation"][0]["p_value"] < 0.001


def test_a_covariate_that_the_treatment_changed_is_left_out():
    table = trial(400).with_columns(opened=pl.col("before") + 3 * (pl.col("arm") == "offer"))
    result = read(table, covariate="opened")
    assert result.tables["effects"][0] == effect(table)
    assert findings(result, "imbalance")[0].columns == findings(result, "covariate-left-out")[0].columns == ("opened",)


@pytest.mark.parametrize(
    ("share", "alarms"), [("control=25%", 0), ("0.75", 0), ("25/75", 0), (["control=1", "offer=1"], 1), (None, 0)]
)
def test_the_split_is_checked_against_the_share(share, alarms):
    table = trial(400).with_columns(arm=np.resize(["control", "offer", "offer", "offer"], 400))
    assert len(findings(read(table, share=share), "sample-ratio")) == alarms


def test_an_inconclusive_test_says_what_it_rules_out():
    table = pl.DataFrame({"arm": ["A", "B"] * 200, "y": ["yes", "Yes ", "no", "no"] * 100})
    assert "rule out a rise of more than 9.85 points" in read(table).headline


def test_money_counts_each_arms_cost():
    table = pl.DataFrame({"arm": ["none", "a", "b"] * 4, "y": [1, 2, 5, 3, 4, 7] * 2})
    result = read(table, value=10, cost=[3, "b=15"])
    assert [each["profit_per_row"] for each in result.tables["effects"]] == pytest.approx([7, 25])
    assert result.figures["profit"].value == pytest.approx(4 * 7 + 4 * 25)


@given(st.integers(0, 10**6), st.integers(1, 4), st.none() | st.floats(0.01, 100))
def test_the_p_value_and_both_intervals_tell_one_story(seed, comparisons, progress):
    random, arm = np.random.default_rng(seed), np.arange(80) % 2
    means = arm_means(10 + 0.7 * arm + random.normal(size=80), Design(arm, 2))
    found = contrast(means, 1, Caution(comparisons, progress))
    assert found.is_clear == (found.low > 0 or found.high < 0)
    assert found.relative.low is None or (found.relative.low > 0) == (found.low > 0)


@pytest.mark.parametrize("world", simulated.WORLDS)
def test_identical_arms_are_seldom_called_different(world):
    assert simulated.false_alarms(simulated.WORLDS[world], tests=100) <= 0.1


@pytest.mark.parametrize("rare", ["offer", "phone"])
def test_a_long_table_has_the_same_arms_however_they_are_spelt(rare):
    spelt = np.resize(["offer", "Control", "offer ", None, "n/a", "Control", "offer"], 140_000)
    spelt[2] = rare
    table = pl.DataFrame({"arm": spelt.tolist(), "y": np.arange(140_000) % 3})
    result = read(pl.concat([table, table[2]]))
    assert [(arm["arm"], arm["rows"]) for arm in result.tables["arms"]][:2] == [
        ("Control", 40_000),
        ("offer", 60_001 if rare == "offer" else 59_999),
    ]


@pytest.mark.parametrize(("gap", "verdict"), [(0.1, "No clear"), (0.32, "seems to differ"), (0.5, "really differs")])
def test_groups_really_differ_only_on_strong_evidence(gap, verdict):
    table = pl.DataFrame({"g": ["a"] * 100 + ["b"] * 100, "y": np.tile([-1, 1], 100) + np.repeat([0, gap], 100)})
    assert verdict in payoff.experiment(table, target="y", by="g").headline


def test_quarters_of_a_number_are_cut_at_short_values():
    table = pl.DataFrame({"x": np.arange(400) / 7, "y": np.arange(400) % 5})
    groups = {line["group"]: line["rows"] for line in payoff.experiment(table, target="y", by="x").tables["groups"]}
    assert groups["up to 14.1"] == (table["x"] <= 14.1).sum()
    with pytest.raises(payoff.InputError, match="both --target and --by"):
        payoff.experiment(table, target="x", by="x")


def test_arms_saved_as_decimals_are_named_with_their_column():
    assert "arm = 1.0 raises y" in read(trial(300, ("0.0", "1.0"))).headline


def test_groups_that_hold_both_arms_are_not_said_to_be_randomised():
    assert read(trial(), group="zone").tables["assumptions"][0]["assumption"].startswith("Each row got its arm")


def test_a_condition_as_the_treatment_gets_a_remedy_that_works():
    with pytest.raises(payoff.InputError, match="--derive 'marked=before > 0' --treatment marked"):
        read(trial(), treatment="before > 0")
    assert effect(trial(), derive="marked=before > 0", treatment="marked")["low"] > 0


def test_a_long_trial_is_summed_whole():
    outcome, arm = np.random.default_rng(0).exponential(size=70_001), np.arange(70_001) % 2
    quick, general = (arm_means(outcome, Design(arm, 2, weights)) for weights in (None, np.ones(len(arm))))
    assert (*quick.variance, quick.skew) == pytest.approx((*general.variance, general.skew))
