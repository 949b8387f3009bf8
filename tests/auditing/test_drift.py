import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from payoff.measures import drift
from payoff.methods.auditing.shift import population_shift
from payoff.tables.read import read_table


def population(rows, seed):
    random = np.random.default_rng(seed)
    return pl.DataFrame(
        {
            "normal": random.normal(size=rows),
            "sparse": np.where(random.random(rows) < 0.03, random.lognormal(size=rows), 0),
            "patchy": np.where(random.random(rows) < 0.3, np.nan, random.normal(size=rows)),
            "plan": random.choice(["basic", "plus", "gold"], rows, p=[0.8, 0.19, 0.01]),
            "town": [f"town {level}" for level in random.integers(150, size=rows)],
        }
    )


def shift(history, other, weights=None):
    history, other = read_table(history, {}), read_table(other, {})
    return population_shift(history, other, [field.column for field in history.fields()], 0, weights)


def differing(*tables, **weights):
    return {name for finding in shift(*tables, **weights).findings for name in finding.columns}


@given(st.integers(1, 400), st.integers(1, 60), st.floats(0, 1))
def test_the_p_value_is_never_too_small_too_often(first, second, share):
    inside = round(share * (first + second))
    possible = np.arange(max(inside - first, 0), min(inside, second) + 1)
    p_values = drift.chance_of_gap(drift.split_counts(inside - possible, first), drift.split_counts(possible, second))
    chances = stats.hypergeom.pmf(possible, first + second, inside, second)
    for level in (0.05, 0.005, 1e-4):
        assert chances[p_values <= level].sum() <= level


def test_large_samples_get_about_fishers_p_value():
    (ours,) = drift.chance_of_gap(np.array([[500, 500]]), np.array([[570, 430]]))
    assert 1 <= ours / stats.fisher_exact([[500, 500], [570, 430]]).pvalue < 1.5


def test_the_gap_between_ordered_bins_is_kolmogorov_and_smirnovs():
    random = np.random.default_rng(0)
    samples = random.binomial(12, 0.4, 500), random.binomial(12, 0.5, 300)
    gap = drift.widest_gap(*(drift.cumulative_parts(np.bincount(sample, minlength=13)) for sample in samples))
    assert gap.first - gap.second == pytest.approx(stats.ks_2samp(*samples).statistic)


def test_the_stability_index_of_a_worked_case():
    assert drift.stability_index(np.array([50, 50]), np.array([20, 80])) == pytest.approx(0.3 * np.log(4))


@pytest.mark.parametrize("rows", [1, 4, 30, 400])
def test_fresh_samples_seldom_raise_an_alarm(rows):
    whole = read_table(population(40 * (300 + rows), rows), {})
    columns = [field.column for field in whole.fields()]
    parts = np.arange(len(whole)).reshape(40, -1)
    alarms = [population_shift(whole.take(part[:300]), whole.take(part[300:]), columns, 0).findings for part in parts]
    assert sum(map(bool, alarms)) <= 2


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("normal", pl.col("normal") + 0.5),
        ("normal", pl.col("normal") * 2),
        ("normal", pl.when(pl.col("normal").abs() > 0.15).then("normal")),
        ("patchy", pl.lit(None, pl.Float64)),
        ("plan", pl.col("plan").replace("plus", "premium")),
        ("town", pl.col("town").str.replace(r"([0-4])$", "${1} north")),
    ],
)
def test_only_the_changed_column_is_named(name, change):
    assert differing(population(2000, 0), population(1000, 1).with_columns(change.alias(name))) == {name}


def test_a_certain_but_tiny_shift_is_not_reported():
    found = shift(population(30_000, 0), population(30_000, 1).with_columns(pl.col("normal") + 0.1))
    assert found.findings == []
    assert min(record["p_value"] for record in found.records) < 1e-3


def test_another_spelling_or_order_is_no_shift():
    other = population(500, 1).select(pl.col("plan").str.to_uppercase().alias("PLAN"), "normal")
    found = shift(population(500, 0), other)
    assert (found.findings, found.absent) == ([], ["sparse", "patchy", "town"])


def test_constant_and_empty_columns_give_no_nan():
    flat = pl.DataFrame({"one": [1] * 50, "word": ["a"] * 50, "empty": pl.Series([None] * 50, dtype=pl.String)})
    changed = flat.with_columns(one=None, word=pl.lit("b"), empty=pl.lit("x"))
    for other, names in ((flat, set()), (flat.head(1), set()), (changed, set(flat.columns))):
        json.dumps(shift(flat, other).records, allow_nan=False)
        assert differing(flat, other) == names


def test_weights_undo_oversampling():
    def drawn(rate, seed):
        positive = np.random.default_rng(seed + 10).random(3000) < rate
        return population(3000, seed).with_columns(pl.col("normal") + 2 * positive), positive

    (history, positive), (other, _) = drawn(0.5, 0), drawn(0.05, 1)
    assert differing(history, other) == {"normal"}
    assert differing(history, other, weights=np.where(positive, 0.1, 1.9)) == set()
