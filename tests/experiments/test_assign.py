import hashlib
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import customers, figure
from statsmodels.stats.power import TTestIndPower
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

import payoff


def arms(table, **options):
    return dict(payoff.assign(table, id="customer_id", **options).rows.select("customer_id", "arm").iter_rows())


def test_the_arm_follows_from_the_documented_hash():
    spelt = {"007": "7", "7.0": "7", " Ab-1": "ab-1", **{f"{n}": f"{n}" for n in range(100, 140)}}
    first_bytes = [hashlib.sha256(f"spring:{key}".encode()).digest()[0] for key in spelt.values()]
    result = payoff.assign(pl.DataFrame({"id": list(spelt)}), id="id", name="spring", arm=["offer", "control=25%"])
    assert result.rows["arm"].to_list() == ["control" if byte < 64 else "offer" for byte in first_bytes]
    assert set(result.rows["propensity"]) == {0.25, 0.75}


@settings(max_examples=8)
@given(st.integers(1, 199), st.integers(0, 99))
def test_a_longer_or_reordered_list_moves_nobody(rows, seed):
    table = customers(200)
    assert arms(table.sample(rows, shuffle=True, seed=seed)).items() <= arms(table).items()


def test_a_longer_list_moves_nobody_under_strata():
    table = customers()
    assert arms(table.sample(400, shuffle=True, seed=1), strata="plan").items() <= arms(table, strata="plan").items()
    result = payoff.assign(table, id="customer_id", strata="plan")
    counted = {(plan, arm): rows for plan, arm, rows in result.rows.group_by("plan", "arm").len().iter_rows()}
    assert {(line["stratum"], line["arm"]): line["rows"] for line in result.tables["strata"]} == counted
    assert "--covariate plan" in result.next_step


def test_a_long_list_gives_the_arms_of_its_parts():
    table = pl.DataFrame({"customer_id": range(45_000)})
    assert arms(table.tail(9)).items() | arms(table[19_995:20_005]).items() <= arms(table).items()


def test_stores_are_read_back_as_groups():
    stores = pl.DataFrame({"store": [*"abcdefgh" * 5, None]})
    result = payoff.assign(stores, id="store")
    assert result.rows.n_unique() == 9 and result.rows["arm"].null_count() == 1
    assert "--group store --id PERSON" in result.next_step


def test_a_plan_refuses_what_it_would_not_use():
    with pytest.raises(payoff.InputError, match="--strata is for assigning"):
        payoff.assign(base_rate=0.05, effect=0.01, strata="plan")


def test_exact_strata_hold_the_shares_and_previous_keeps_everyone():
    table = customers()
    first = payoff.assign(table.head(500), id="customer_id", strata="plan", exact=True).rows
    for part in first.partition_by("plan"):
        assert abs((part["arm"] == "control").sum() - len(part) / 2) <= 0.5
    before = dict(first.select("customer_id", "arm").iter_rows())
    assert arms(table.head(500).reverse(), strata="plan", exact=True) == before
    assert before.items() <= arms(table, strata="plan", exact=True, previous=first).items()


def test_history_shifts_the_shares_and_experiment_undoes_the_shift():
    random, table = np.random.default_rng(0), customers(6000).select("customer_id")

    def observed(rows, rate):
        return rows.with_columns(y=random.random(len(rows)) < rate + 0.1 * (rows["arm"] == "treated").to_numpy())

    first = observed(payoff.assign(table.head(3000), id="customer_id").rows, 0.1)
    second = payoff.assign(table, id="customer_id", history=first, target="y").rows
    assert second.head(3000).equals(first.drop("y"))
    assert sorted(set(second.tail(3000)["propensity"])) == pytest.approx([0.1, 0.9])
    result = payoff.experiment(pl.concat([first, observed(second.tail(3000), 0.6)]), target="y", treatment="arm")
    assert result.figures["effect"].low < 0.1 < result.figures["effect"].high < 0.2
    with_new = payoff.assign(history=first, target="y", value=-1, arm=["new", "control", "treated"])
    assert [arm["share"] for arm in with_new.tables["arms"]] == pytest.approx([1 / 3, 0.5667, 0.1], abs=0.001)


def test_sample_sizes_agree_with_statsmodels():
    rate = samplesize_proportions_2indep_onetail(0.005, 0.05, 0.8)
    assert figure(payoff.assign(base_rate="5%", effect="10%"), "sample_per_arm") == pytest.approx(rate, abs=1)
    number = TTestIndPower().solve_power(0.25, alpha=0.05, power=0.9)
    assert figure(payoff.assign(deviation=8, effect=2, power=0.9), "sample_per_arm") == pytest.approx(number, abs=1)


def test_a_plan_counts_its_gain_in_cases_for_a_rate():
    assert "138 more cases" in payoff.assign(base_rate="5%", effect="10%", population=100_000).headline


def test_the_best_test_size_earns_most_in_simulation():
    plan, random = payoff.assign(deviation=10, effect=1, population=20_000), np.random.default_rng(0)
    gap, noise = random.normal(size=(2, 400_000))

    def gain(rows):
        return (20_000 - rows) * np.mean(np.sign(gap + noise * 20 / np.sqrt(rows)) * gap / 2)

    best = figure(plan, "best_test_size")
    assert gain(best / 1.5) < gain(best) > gain(best * 1.5)
    assert figure(plan, "expected_gain") == pytest.approx(gain(best), rel=0.02)


@pytest.mark.parametrize("arm", [["a=60%", "b=60%"], ["a", "A"], ["a=0", "b"], ["only"]])
def test_impossible_arms_are_refused(arm):
    with pytest.raises(payoff.InputError, match="--arm"):
        arms(customers(), arm=arm)


def test_no_training_library_is_loaded():
    script = (
        "import sys, payoff, polars as pl;"
        "rows = payoff.assign(pl.DataFrame({'id': range(50), 'y': range(50)}), id='id').rows;"
        "assert 'scipy' not in sys.modules;"
        "payoff.experiment(rows, target='y', treatment='arm');"
        "sys.exit(bool({'catboost', 'sklearn', 'statsmodels', 'scipy.stats'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
