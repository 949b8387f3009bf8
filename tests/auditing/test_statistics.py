import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.metrics.cluster import contingency_matrix, expected_mutual_information

from payoff.measures import association, information
from payoff.measures.spread import far_apart, spread_of
from payoff.methods.auditing.blank_codes import number_codes


def test_the_spread_matches_numpy_and_scipy():
    values = np.sort(np.random.default_rng(0).lognormal(size=999))
    spread, (q1, median, q3) = spread_of(values), np.quantile(values, [0.25, 0.5, 0.75])
    inside = values[values <= q3 + 1.5 * (q3 - q1)]
    assert list(vars(spread.box).values()) == pytest.approx([values[0], q1, median, q3, inside[-1]])
    assert (spread.mean, spread.deviation) == pytest.approx((values.mean(), values.std(ddof=1)))
    assert (spread.skew, spread.outliers) == (pytest.approx(stats.skew(values)), len(values) - len(inside))
    assert spread.counts.tolist() == np.histogram(values, spread.edges)[0].tolist()


@given(st.lists(st.floats(-1e150, 1e150) | st.integers(-5, 5).map(float), min_size=1, max_size=60))
def test_any_numbers_give_a_small_histogram_of_nearly_all_of_them(values):
    spread = spread_of(np.sort(values))
    assert len(spread.counts) <= 33
    assert spread.off_scale <= 2
    assert np.isfinite([spread.skew, spread.deviation, *spread.edges]).all()


@pytest.mark.parametrize("rows", [20, 199, 200])
def test_one_wild_value_does_not_flatten_the_histogram(rows):
    spread = spread_of(np.append(np.linspace(0, 1, rows - 1), 1e6))
    assert (spread.off_scale, spread.outliers, spread.highest) == (1, 1, 1e6)


def test_only_values_beyond_a_wide_gap_are_far_apart():
    values = np.sort(np.random.default_rng(0).lognormal(size=2000))
    assert far_apart(values).tolist() == []
    assert far_apart(np.sort([*values, -900, 5000, 5001])).tolist() == [-900, 5000, 5001]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*range(18, 80)] + [999] * 3, {"999": 3}),
        ([*range(18, 80)] + [-1] * 9 + [9999] * 4, {"-1": 9, "9999": 4}),
        ([1, 2, 3, 4, 5] * 20 + [99] * 5, {"99": 5}),
        ([*range(18, 80)] * 3 + [0] * 6, {"0": 6}),
        ([*range(-5000, 5000, 7)] + [-999] * 50, {"-999": 50}),
        ([*range(100)] * 5, {}),
        ([*range(-20, 20)] * 5, {}),
        ([-1, 0, 1] * 30, {}),
        ([*range(10, 2000, 7)] + [99] * 80, {}),
    ],
)
def test_codes_for_blanks_are_told_from_values(values, codes):
    assert number_codes(*np.unique(np.array(values, float), return_counts=True)) == codes


def test_rank_correlations_match_pandas():
    random = np.random.default_rng(0)
    columns = (random.normal(size=(4, 200)) + random.normal(size=200)).round(1)
    ranked = np.array([association.ranks(column) for column in columns])
    assert association.correlations(ranked, 20) == pytest.approx(pd.DataFrame(columns.T).corr("spearman").to_numpy())
    columns[random.random(columns.shape) < 0.2] = np.nan
    assert association.correlations(columns, 20) == pytest.approx(pd.DataFrame(columns.T).corr().to_numpy())


def test_shared_information_and_chance_gain_match_scikit_learn():
    random = np.random.default_rng(0)
    levels = random.integers(40, size=300)
    classes = (levels + random.integers(2, size=300)) % 3
    expected = metrics.normalized_mutual_info_score(levels, classes, average_method="max")
    assert association.shared_information(levels, classes) == pytest.approx(expected)
    chance = information.chance_gain(levels, np.array([random.permutation(classes) for _ in range(200)]))
    exact = expected_mutual_information(contingency_matrix(levels, classes, sparse=True), 300) / np.log(2)
    assert chance == pytest.approx(exact, rel=0.04)


def test_excess_over_chance_follows_chi_squared():
    gain, chance = (value / (2 * np.log(2) * 500) for value in (30, 10))
    assert information.excess_over_chance(gain, chance, 500) == pytest.approx(
        stats.norm.isf(stats.chi2.sf(30, 10)), abs=0.03
    )
