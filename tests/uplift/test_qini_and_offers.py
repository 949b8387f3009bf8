import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from payoff.measures.intervals import Sampling
from payoff.measures.qini import qini, qini_curve
from payoff.models.limits import Limits
from payoff.models.offers import Offers, find_rule, of_arms

SEEDS = st.integers(0, 10_000)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_curve_is_right_for_arms_of_90_and_10_percent(sign):
    # Two groups of 100. Treated rates are 50% and 20%, and the control's is 10% in both.
    treated = np.tile(np.arange(100) < 90, 2)
    outcome = np.concatenate([np.arange(size) < ones for size, ones in ((90, 45), (10, 1), (90, 18), (10, 1))])
    scores, ranking = sign * outcome * np.where(treated, 1 / 0.9, -1 / 0.1), sign * np.repeat([2.0, 1.0], 100)
    shares, gained = qini_curve(ranking, scores, np.ones(200))
    assert shares == pytest.approx([0, 0.5, 1])
    assert gained == pytest.approx([0, 0.2, 0.25] if sign > 0 else [0, -0.05, -0.25])
    assert qini(ranking, scores, Sampling(np.ones(200))).value == pytest.approx(0.0375)


@given(SEEDS)
def test_the_figure_is_the_area_over_the_chord_in_any_row_order(seed):
    random = np.random.default_rng(seed)
    ranking, scores, weights = 1.0 * random.integers(5, size=50), random.normal(size=50), random.uniform(1, 3, 50)
    shares, gained = qini_curve(ranking, scores, weights)
    area = qini(ranking[::-1], scores[::-1], Sampling(weights[::-1])).value
    assert area == pytest.approx(np.trapezoid(gained, shares) - gained[-1] / 2)


@given(SEEDS, st.integers(20, 400), st.none() | st.integers(20, 200))
def test_a_rule_keeps_its_limits_and_earns_nearly_what_a_linear_program_does(seed, budget, capacity):
    random, rows = np.random.default_rng(seed), 200
    effects, costs = random.normal([2, 5], 2, (rows, 2)), np.tile([1.0, 3.0], (rows, 1))
    ones = np.ones(rows)
    offers = Offers(effects, ones, costs, ones > 0, ones, ones, lambda some: some / rows)
    arms, act = find_rule(offers, Limits(budget, capacity)).chosen(offers)
    assert of_arms(costs, arms)[act].sum() <= budget
    assert act.sum() <= (capacity or rows)
    bounds = np.vstack([costs.ravel(), np.ones(2 * rows), np.repeat(np.eye(rows), 2, axis=1)])
    best = -linprog(-offers.expected_values.ravel(), bounds, [budget, capacity or rows, *ones]).fun
    assert of_arms(offers.expected_values, arms)[act].sum() > 0.98 * best - offers.expected_values.max()
