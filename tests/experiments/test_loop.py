"""Learn from a trial, hold some of the chosen out, and read what the campaign really earned."""

import numpy as np
import polars as pl
import pytest

import payoff


def people(rows, seed):
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {"customer_id": [f"C{seed}-{row}" for row in range(rows)], "x": random.normal(size=rows).round(3)}
    )


def effect(table):
    return np.where(table["x"].to_numpy() > 0, 0.2, 0.0)


def bought(table, treated, seed):
    chance = 0.1 + 0.1 * (table["x"].to_numpy() > 0) + effect(table) * treated
    return (np.random.default_rng([seed, 1]).random(len(table)) < chance).astype(int)


@pytest.mark.parametrize("command", ["uplift", "decide"])
def test_the_campaigns_real_profit_is_recovered(command, tmp_path):
    trial = payoff.assign(people(6000, 0), id="customer_id", arm=["control=0.5", "offer=0.5"]).rows
    trial = trial.with_columns(bought=bought(trial, trial["arm"].to_numpy() == "offer", 0))
    shared = {"target": "bought", "cost": 5, "apply": people(30_000, 1), "holdout": "20%", "out": tmp_path}
    if command == "uplift":
        listed = payoff.uplift(trial, treatment="arm", value=100, **shared).rows
    else:
        listed = payoff.decide(trial.drop("arm", "propensity"), benefit=25, **shared).rows
    treated = listed["act"].to_numpy() == 1
    results = listed.select("customer_id", bought=bought(listed, treated, 1)).sample(fraction=1, shuffle=True, seed=0)

    read = payoff.experiment(
        tmp_path / "rows.csv",
        treatment="arm",
        control="control",
        outcomes=results,
        id="customer_id",
        target="bought",
        value=100,
        cost=5,
    )
    assert 0 < read.figures["profit"].low < (100 * effect(listed) - 5)[treated].sum() < read.figures["profit"].high
    assert "imbalance" not in [finding.code for finding in read.findings]


def test_a_list_with_several_actions_takes_the_costs_that_made_it():
    actions = ["mail", "mail", "call", "none", "none", "none"] * 20
    arms = ["treated", "treated", "treated", "control", "control", None] * 20
    listed = pl.DataFrame(
        {"act": [1, 1, 1, 0, 0, 0] * 20, "action": actions, "arm": arms, "y": [9, 7, 8, 1, 3, 0] * 20}
    )
    read = payoff.experiment(listed, target="y", treatment="arm", cost=["mail=0.5", "call=4"])
    assert read.figures["profit"].value == pytest.approx(60 * (8 - 2) - 40 * 0.5 - 20 * 4)
    assert "4 in call" in str(read.tables["assumptions"])
