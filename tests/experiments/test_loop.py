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
