"""Each estimator against statsmodels or a worked value."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from effect_worlds import cut_off, nudged, panel
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from statsmodels.sandbox.regression.gmm import IV2SLS

import payoff
from payoff.measures import jumps
from payoff.measures.regression import Controls
from payoff.measures.reweighting import effective_rows, sensitivity, standardised_gap, tilted, weighted_gap
from payoff.methods.causal.effects.periods import in_order


def values(table, **options):
    return {name: figure.value for name, figure in payoff.effect(table, **options).figures.items()}


def frame(table):
    import pandas as pd

    return pd.DataFrame(table.to_dict(as_series=False))


def changes(table, start=5):
    """Each store's mean after the start less its mean before, and whether it was treated."""
    rows = frame(table)
    after, before = (rows[side].groupby("store").y.mean() for side in (rows.week >= start, rows.week < start))
    return after - before, sm.add_constant(rows.groupby("store").refit.max())


@pytest.mark.parametrize("clustered", [False, True])
def test_two_stage_least_squares_and_its_first_stage(clustered):
    table, options, _ = nudged(1)
    rows = frame(table := table.with_columns(town=pl.int_range(pl.len()) % 40))
    found = values(table, **options, adjust="age", group="town" if clustered else None)
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": rows.town}} if clustered else {"cov_type": "HC1"}
    theirs = IV2SLS(rows.y, *(sm.add_constant(rows[[name, "age"]]) for name in ("visits", "letter"))).fit()
    first = smf.ols("visits ~ letter + age", rows).fit(**errors)
    # The true residuals on the fitted treatment give the robust error of two-stage least squares.
    second = smf.ols("rest ~ moved + age", rows.assign(rest=theirs.resid, moved=first.fittedvalues)).fit(**errors)
    assert (found["effect"], found["standard_error"]) == approx((theirs.params["visits"], second.bse["moved"]))
    assert found["first_stage_f"] == approx(first.tvalues["letter"] ** 2)
    assert found["least_squares"] == approx(smf.ols("y ~ visits + age", rows).fit().params["visits"])


def test_several_instruments_and_a_category_among_the_controls():
    table, options, _ = nudged(2)
    table = table.with_columns(twice=pl.col("letter") * pl.col("age"), band=pl.Series(["x", "y", "z", "y"] * 250))
    rows = frame(table)
    design = [smf.ols(f"y ~ {terms} + age + band", rows).exog for terms in ("visits", "letter + twice")]
    found = values(table, **options | {"instrument": ["letter", "twice"]})
    assert found["effect"] == approx(IV2SLS(rows.y.to_numpy(), *design).fit().params[3])


def test_the_ends_of_the_weak_instrument_interval_are_just_rejected():
    table, options, _ = nudged(3)
    rows, found = frame(table), payoff.effect(table, **options).figures["anderson_rubin"]
    for end in (found.low, found.high):
        fit = smf.ols("rest ~ letter + age", rows.assign(rest=rows.y - end * rows.visits)).fit(
            cov_type="HC1", use_t=True
        )
        assert fit.pvalues["letter"] == approx(0.05)


def test_one_start_is_the_two_way_regression():
    table, options, _ = panel(0)
    found, rows = values(table, **options), frame(table)
    assert found["effect"] == approx(smf.ols("y ~ refit + store + C(week)", rows).fit().params["refit"])
    assert found["standard_error"] == approx(sm.OLS(*changes(table)).fit(cov_type="HC2").bse["refit"])
    assert found["earlier_trend"] == approx(
        sm.OLS(changes(table.filter(pl.col("week") < 5), 3)[0], changes(table)[1]).fit().params["refit"]
    )


def test_a_lone_treated_group_takes_its_noise_from_the_others():
    table, options, _ = panel(0, starts=(5,))
    result, theirs = payoff.effect(table, **options), sm.OLS(*changes(table)).fit()
    found = result.figures["effect"]
    assert (found.low, found.high) == approx(tuple(theirs.conf_int().loc["refit"]))
    assert all(step["high"] - step["low"] < 4 for step in result.tables["periods"])


def test_staggered_starts_with_gaps_and_a_control_learn_only_from_untreated_rows():
    table, options, _ = panel(1, starts=(2, 4, 6, 8) * 6, growth=0.5)
    table = table.with_columns(rain=np.random.default_rng(0).normal(size=len(table))).sample(fraction=0.95, seed=1)
    result, rows = payoff.effect(table, **options, adjust="rain"), frame(table)
    untreated, treated = smf.ols("y ~ rain + store + C(week)", rows[rows.refit == 0]).fit(), rows[rows.refit == 1]
    assert result.figures["effect"].value == approx((treated.y - untreated.predict(treated)).mean())
    two_way = smf.ols("y ~ refit + rain + store + C(week)", rows).fit().params["refit"]
    assert result.tables["estimates"][1]["effect"] == approx(two_way)
    assert two_way < result.figures["effect"].low


def test_a_sharp_jump_is_weighted_least_squares():
    table, options, _ = cut_off(0)
    found, rows = values(table, **options, bandwidth=30), frame(table.with_columns(x=pl.col("score") - 600))
    rows = rows[rows.x.abs() < 30]
    theirs = smf.wls("y ~ aid * x", rows, weights=1 - rows.x.abs() / 30).fit(cov_type="HC1")
    assert (found["effect"], found["standard_error"]) == approx((theirs.params["aid"], theirs.bse["aid"]))


def test_a_fuzzy_jump_is_the_ratio_of_two_sharp_ones():
    table, options, _ = cut_off(0, obeyed=0.7)
    sharp = options | {"treatment": "score < 600", "bandwidth": 30}
    ratio = values(table, **sharp)["effect"] / values(table, **sharp | {"target": "aid"})["effect"]
    assert values(table, **options, bandwidth=30)["effect"] == approx(ratio)


def test_the_bandwidth_nears_the_one_that_theory_gives():
    chance, rows = np.random.default_rng(0), 200_000
    place = chance.uniform(-1, 1, rows)
    outcome = np.where(place > 0, 3, -3) * place**2 + chance.normal(size=rows)
    best = 3.4375 * (2 / (0.5 * 12**2 * rows)) ** 0.2
    assert jumps.best_bandwidth(place, place > 0, outcome) == approx(best, rel=0.1)


def test_the_weighted_gap_and_its_robustness_are_those_of_a_weighted_regression():
    chance = np.random.default_rng(0)
    treated, weights = chance.random(200) < 0.3, chance.uniform(0.2, 3, 200)
    outcome = treated + chance.normal(size=200)
    weights /= np.bincount(treated, weights)[1 * treated]
    model = sm.WLS(outcome, sm.add_constant(1.0 * treated), weights)
    found, error = weighted_gap(outcome, treated, weights, None)
    assert (found.value, error) == approx(
        (model.fit().params[1], model.fit(cov_type="HC0").bse[1] * (200 / 199) ** 0.5)
    )
    f, hidden = model.fit().tvalues[1] / 198**0.5, sensitivity(outcome, treated, weights)
    assert hidden.share_to_move(found.value) == approx((np.sqrt(f**4 + 4 * f**2) - f**2) / 2)
    assert hidden.bias(hidden.share_to_move(0.3)) == approx(0.3)


def test_worked_values_of_balance():
    treated = np.array([True, True, False, False])
    assert standardised_gap(np.array([2.0, 4, 0, 2]), treated, np.array([1, 1, 1, 3])) == approx(1.5)
    assert effective_rows(np.array([1.0, 1, 2])) == approx(16 / 6)


def test_tilting_matches_several_means_by_an_exponential_factor():
    x, z = np.random.default_rng(0).normal(size=(2, 20_000))
    side, wanted = np.arange(len(x)) % 2, np.exp(0.5 * x - 0.3 * z)
    weights = tilted(1.0 * side, [1e6 + 1e3 * x, z, np.full(len(x), 0.1)], wanted)
    assert np.average([x, z], 1, weights) == approx(np.average([x, z], 1, wanted), abs=2e-3)
    assert np.corrcoef(np.log(weights[1::2]), np.log(wanted[1::2]))[0, 1] > 0.998
    assert not weights[::2].any()


def test_a_mean_out_of_reach_leaves_the_weights_spread():
    x, side = np.append(np.linspace(0, 1, 200), np.full(200, 5)), np.arange(400) < 200
    assert effective_rows(tilted(1.0 * side, [x], 1.0 * ~side)) > 150


@given(st.integers(0, 1000), st.floats(1e-6, 1e6), st.floats(-1e3, 1e3))
def test_a_slope_ignores_the_units_and_copies_of_its_controls(seed, scale, shift):
    outcome, cause, control = np.random.default_rng(seed).normal(size=(3, 30))
    plain = Controls(control[:, None]).slope(outcome, cause)
    other = Controls(np.column_stack([(control + shift) * scale, control, np.ones(30)])).slope(outcome, cause)
    assert (other.value, other.error) == approx((plain.value, plain.error), abs=1e-6)


ORDERS = [
    ("Q42010", "Q12011", "Q22011", "Q12012"),
    ("2010-Q4", "2011 q1", "2011Q2"),
    ("Q4 99", "Q1 00"),
    ("4Q23", "1Q24"),
    ("2023-W52", "2024-W2", "2024-W10"),
    ("week 2", "week 10", "week 11"),
    ("Before", "After"),
    ("Jan", "Feb", "Apr"),
]


@given(st.sampled_from(ORDERS), st.randoms())
def test_periods_are_put_in_order(order, chance):
    assert in_order(chance.sample(order, len(order))) == order
    assert in_order([*order, "launch"]) is None
