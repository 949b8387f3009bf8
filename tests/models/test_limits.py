import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from payoff.models.limits import Candidates, Limits, find_cutoff


def candidates(worth, cost):
    worth, cost = np.broadcast_arrays(np.array(worth, float), np.array(cost, float))
    draws = np.random.default_rng(0).random(len(worth))
    return Candidates(worth, cost, np.ones(len(worth), bool), np.ones(len(worth)), lambda rows: draws[rows])


def chosen(rows, **limits):
    return find_cutoff(rows, Limits(**limits)).chosen(rows)


def test_a_budget_of_40000_at_5_reaches_the_top_8_percent():
    act = chosen(candidates(np.arange(1, 100_001), 5), budget=40_000)
    assert act.sum() == 8000
    assert act[-8000:].all()


def test_a_budget_ranks_by_value_for_money_and_a_capacity_by_value():
    rows = candidates([100, 60, 60, 1, -1], [10, 5, 5, 0, 0])
    assert chosen(rows, budget=10).tolist() == [False, True, True, True, False]
    assert chosen(rows, capacity=1).tolist() == [True, False, False, False, False]


def test_a_row_dearer_than_the_budget_blocks_nobody():
    assert chosen(candidates([9000, 5], [1000, 10]), budget=50).tolist() == [False, True]


def test_ties_fill_the_limit_without_following_row_order():
    act = chosen(candidates(np.ones(1000), 1), capacity=0.1, capacity_is_share=True)
    assert act.sum() == 100
    assert 30 < act[:500].sum() < 70


@given(st.integers(0, 10**6), st.floats(0, 2000), st.integers(0, 300))
def test_both_limits_hold_and_earn_nearly_the_linear_programs_best(seed, budget, capacity):
    random = np.random.default_rng(seed)
    rows = candidates(random.normal(5, 10, 400).round(), random.integers(0, 12, 400))
    act = chosen(rows, budget=budget, capacity=capacity)
    assert act.sum() <= capacity
    assert rows.cost[act].sum() <= budget + 1e-6
    best = -linprog(-rows.worth, [rows.cost, np.ones(400)], [budget, capacity], bounds=(0, 1)).fun
    assert rows.worth[act].sum() == pytest.approx(best, rel=0.06, abs=2 * rows.worth.max())


def test_a_dear_row_that_does_not_fit_holds_up_no_cheaper_ones():
    rows = candidates([*[90] * 13, 4000, *[20] * 200], [*[10] * 13, 900, *[10] * 200])
    assert rows.cost[chosen(rows, budget=1000)].sum() == 1000


def test_no_capacity_admits_nobody_later_either():
    assert not find_cutoff(candidates([1, 2], 1), Limits(capacity=0)).chosen(candidates([99], 1)).any()
