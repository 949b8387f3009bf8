import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from estimator_checks import EXCUSED
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_classifiers_one_label_sample_weights,
    check_classifiers_train,
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from payoff.estimators import Classifier, Regressor


@parametrize_with_checks([Classifier("piecewise"), Regressor()], expected_failed_checks=lambda _: EXCUSED)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("check", [check_classifiers_train, check_classifiers_one_label_sample_weights])
def test_the_default_classifier_passes_the_checks_that_turn_on_the_learner(check):
    check("Classifier", Classifier())


def test_column_names_are_checked_as_scikit_learn_does():
    check_dataframe_column_names_consistency("Regressor", Regressor("piecewise"))


def raw_columns(rows=500):
    random = np.random.default_rng(0)
    plan, spend = random.choice(["basic", "plus", None], rows), random.uniform(0, 2000, rows)
    columns = {
        "customer_id": [f"C{row:05}" for row in range(rows)],
        "plan": plan.tolist(),
        "spend": [f"${amount:,.2f}" if row % 20 else None for row, amount in enumerate(spend)],
    }
    return columns, 2 * (plan == "plus") + spend / 500 + random.normal(0, 0.3, rows)


def test_raw_frames_of_either_library_give_the_same_model():
    columns, amount = raw_columns()
    labels = np.where(amount > 2.5, "left", "stayed")
    frames = pd.DataFrame(columns).rename_axis("row"), pl.DataFrame(columns)
    fits = [make_pipeline(Classifier("piecewise")).fit(frame[:350], labels[:350]) for frame in frames]
    one, other = (fit.predict_proba(frame[350:]) for fit, frame in zip(fits, frames, strict=True))
    np.testing.assert_array_equal(one, other)
    assert roc_auc_score(labels[350:] == "left", one[:, 0]) > 0.95
    assert fits[0][-1].left_out_ == ["customer_id"]
    np.testing.assert_allclose(fits[1].predict_proba(frames[1][350:351]), one[:1], atol=1e-6)


def test_an_array_of_objects_is_read_like_its_frame():
    columns, amount = raw_columns()
    frame = pd.DataFrame(columns).drop(columns="customer_id")
    one, other = (Regressor("piecewise").fit(X, amount).predict(X) for X in (frame, frame.to_numpy()))
    np.testing.assert_allclose(one, other)
    assert np.corrcoef(one, amount)[0, 1] > 0.9


def test_weights_set_the_rate():
    X, y = np.random.default_rng(0).normal(size=(400, 2)), np.arange(400) % 2
    fit = Classifier().fit(X, y, sample_weight=1 + 3 * y)
    assert fit.predict_proba(X)[:, 1].mean() == pytest.approx(0.8, abs=0.02)


def test_scikit_learn_loads_only_when_an_estimator_is_asked_for():
    code = "import sys, payoff.cli.app; assert 'sklearn' not in sys.modules; print(payoff.Classifier())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "Classifier()\n"
