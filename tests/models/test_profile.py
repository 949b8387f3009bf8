import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import customers

import payoff
from payoff.models.profile import make_profile
from payoff.tables.column import Column, Field


def profiled(kind, values, weights):
    field = Field(Column("x", kind), pl.Series(values, nan_to_null=True))
    return field, make_profile([field], weights, np.zeros(len(weights)), 0).columns[0]


@given(st.integers(0, 1000), st.integers(1, 400), st.integers(-1, 9))
def test_shares_are_those_of_the_rows_in_each_bin(seed, rows, digits):
    random = np.random.default_rng(seed)
    values = np.where(random.random(rows) < 0.1, np.nan, random.lognormal(2, 2, rows).round(digits))
    weights = random.random(rows) + 0.1
    field, summary = profiled("number", values, weights)
    up_to = [weights[values <= edge].sum() / weights.sum() for edge in summary.edges]
    np.testing.assert_allclose(np.cumsum(summary.shares)[:-2], up_to, atol=1e-7)
    binned = np.bincount(summary.places(field), weights, len(summary.shares))
    np.testing.assert_allclose(binned / weights.sum(), summary.shares, atol=1e-8)


def test_no_extreme_or_rare_level_is_kept():
    values = np.random.default_rng(0).lognormal(10, 1, 300)
    edges = profiled("number", values, np.ones(300))[1].edges
    assert values.min() < edges[0] < edges[-1] < values.max()
    assert not set(edges) & set(values)
    field, summary = profiled("category", ["b"] * 5 + ["a"] * 10 + ["Ann Lee"] * 4 + [None], np.ones(20))
    assert (summary.levels, summary.shares) == (("a", "b"), (0.5, 0.25, 0.2, 0.05))
    assert np.bincount(summary.places(field)).tolist() == [10, 5, 4, 1]


def test_an_oversampled_history_is_weighted_to_the_true_population():
    table = customers(400)
    profile = payoff.train(table, target="left", base_rate=0.02).model.profile
    left, basic = (table["left"] == "Yes").to_numpy(), (table["plan"] == "basic").to_numpy()
    plan = next(summary for summary in profile.columns if summary.name == "plan")
    true_share = 0.02 * basic[left].mean() + 0.98 * basic[~left].mean()
    assert plan.shares[plan.levels.index("basic")] == pytest.approx(true_share)
    assert profile.effective_rows < profile.rows == 400
    assert np.dot(profile.scores[0].edges, profile.scores[0].shares[:-2]) == pytest.approx(0.02, abs=0.01)
