import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from payoff.measures.curves import auc_interval, calibration, rank
from payoff.measures.information import contingency, held_out_gain, information_gain
from payoff.measures.intervals import Sampling, interval, standard_error, t_quantile
from payoff.measures.probabilities import base_rate_weights, log_losses
from payoff.measures.profit import Payoffs, confusion

seeds = st.integers(0, 10**6)


def scored(seed, rows=120):
    random = np.random.default_rng(seed)
    truth = np.append([0.0, 1.0], random.integers(2, size=rows - 2))
    return truth, (0.1 + 0.2 * truth + 0.6 * random.random(rows)).round(1), random.uniform(0.2, 3, rows)


def payoffs(rows=1, **amounts):
    cells = {name: np.full(rows, float(amounts.get(name, 0))) for name in ("tp", "fp", "fn", "tn", "cost")}
    return Payoffs(**cells, usable=np.ones(rows, bool))


@given(seeds, st.booleans())
def test_measures_agree_with_scikit_learn_under_ties_and_weights(seed, are_equal):
    truth, scores, weights = scored(seed)
    weights = np.full(len(truth), 2.5) if are_equal else weights
    ranking = rank(truth, scores, weights)
    ours = [ranking.auc(), ranking.average_precision(), Sampling(weights).mean(log_losses(truth, scores))]
    theirs = (metrics.roc_auc_score, metrics.average_precision_score, metrics.log_loss)
    assert ours == pytest.approx([measure(truth, scores, sample_weight=weights) for measure in theirs])


@given(seeds)
def test_no_curve_depends_on_row_order(seed):
    columns = scored(seed)
    by_target = [column[np.argsort(columns[0])] for column in columns]
    shares = np.linspace(0, 1, 31)
    np.testing.assert_allclose(rank(*columns).recall_at(shares), rank(*by_target).recall_at(shares))


def test_a_perfect_ranking_of_half_positives_has_lift_2():
    truth = np.repeat([1.0, 0.0], 50)
    assert rank(truth, -np.arange(100.0), np.ones(100)).lift_at(0.5) == pytest.approx(2)


@pytest.mark.parametrize(("benefit", "probability"), [(100, 0.01), (10, 0.1)])
def test_break_even(benefit, probability):
    assert payoffs(tp=benefit, cost=1).break_even()[0] == pytest.approx(probability)


def test_the_worked_confusion_matrix_earns_50_336_a_case():
    truth, act = (np.repeat(column, [56, 7, 5, 42]) for column in ([1.0, 0, 1, 0], [1.0, 1, 0, 0]))
    cells = confusion(truth, act, np.ones(110), payoffs(110, tp=99, fp=-1))
    assert cells.rows == {"tp": 56, "fp": 7, "fn": 5, "tn": 42}
    assert sum(cells.money.values()) / 110 == pytest.approx(50.336, abs=5e-4)


def test_auc_interval_is_delongs():
    truth, scores, _ = scored(1, 2000)
    wins = np.sign(scores[truth == 1, None] - scores[truth == 0]) / 2 + 0.5
    error = np.sqrt(wins.mean(1).var(ddof=1) / wins.shape[0] + wins.mean(0).var(ddof=1) / wins.shape[1])
    found = auc_interval(truth, scores, Sampling(np.ones(2000)))
    assert found.high - found.value == pytest.approx(1.96 * error, rel=0.01)


def test_grouped_weighted_errors_agree_with_statsmodels():
    _, values, weights = scored(2)
    groups = np.arange(120) // 4
    fitted = sm.WLS(values, np.ones(120), weights).fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert standard_error(Sampling(weights, groups).deviations(values)) / weights.sum() == pytest.approx(fitted.bse[0])


@pytest.mark.parametrize("degrees", [1, 2, 3, 5, 30, 5000])
def test_t_quantile(degrees):
    assert t_quantile(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=2e-3)


def test_an_interval_leans_toward_a_long_tail():
    found = interval(0, np.append(np.full(99, -1.0), 99))
    assert found.high > -1.2 * found.low


def test_calibration_bins():
    predicted, observed, sizes = calibration(np.array([0, 0, 1, 0.0]), np.array([0.1, 0.1, 0.6, 0.8]), np.ones(4), 2)
    np.testing.assert_allclose([predicted, observed, sizes], [[0.1, 0.7], [0, 0.5], [2, 2]])


@given(seeds, st.floats(0.001, 0.999))
def test_reweighting_gives_the_base_rate(seed, base_rate):
    truth, _, weights = scored(seed)
    assert np.average(truth, weights=base_rate_weights(truth, weights, base_rate)) == pytest.approx(base_rate)


@given(seeds)
def test_information_gain_is_mutual_information(seed):
    truth, scores, _ = scored(seed)
    levels, classes = (10 * scores).round().astype(int), truth.astype(int)
    assert information_gain(contingency(levels, classes)) == pytest.approx(
        metrics.mutual_info_score(levels, classes) / np.log(2)
    )


def test_held_out_gain_gives_an_identifier_nothing():
    counts = contingency(np.arange(100), np.arange(100) % 2)
    assert (information_gain(counts), held_out_gain(counts)) == pytest.approx((1, 0))
