import io
import subprocess
import sys
import zipfile

import numpy as np
import polars as pl
import pytest
from samples import MONEY, by_name, customers, figure, findings, left
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import payoff
from payoff.learning.learners import contestants, rows_borne
from payoff.learning.tasks import Binary
from payoff.models.bayes import NaiveBayes
from payoff.models.counted import counted_rows
from payoff.models.predictors import forms_in
from payoff.models.recipe import row_hashes

HISTORY, NEW = customers(300), customers(200, seed=1)


@pytest.mark.parametrize("name", ["tree", "rf", "L1", "svm", "kernel_svm", "mlp", "knn", "Naive Bayes"])
def test_a_learner_decides_is_calibrated_and_is_saved_whole(name, tmp_path):
    result = payoff.decide(HISTORY, target="left", model=name, validation=2, **MONEY)
    scored = payoff.score(result.save(tmp_path), NEW).rows
    assert scored.equals(payoff.score(result.model, NEW).rows)
    assert roc_auc_score(left(scored), scored["probability"]) > 0.65
    assert scored["probability"].mean() == pytest.approx(left(NEW).mean(), abs=0.08)
    assert bool(findings(result, "holds-rows")) == (name in ("knn", "kernel_svm"))


def test_scoring_a_forest_loads_no_training_library(tmp_path):
    payoff.train(HISTORY, target="left", model="bagging", validation=2, out=tmp_path)
    code = "import payoff, sys; payoff.score(*sys.argv[1:]); sys.exit('sklearn' in sys.modules)"
    NEW.write_csv(tmp_path / "new.csv")
    assert subprocess.run([sys.executable, "-c", code, tmp_path, tmp_path / "new.csv"]).returncode == 0


@pytest.mark.parametrize(
    ("target", "model", "message"),
    [
        ("charge", "bayes", "is for classes.*absolute"),
        ("charge", "logistic", "is for classes.*linear"),
        ("left", "absolute", "is for numbers.*bayes"),
        ("left", "forrest", 'Did you mean "forest"'),
        ("left", Ridge(), "not a classifier"),
        ("left", LogisticRegression, "estimator object"),
    ],
)
def test_a_learner_that_does_not_apply_is_refused(target, model, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.train(HISTORY, target=target, model=model)


def test_learners_that_compare_rows_take_a_sample_of_a_large_table():
    knn, kernel, bayes = contestants(["knn", "kernel-svm", "bayes", "neighbors"], Binary())
    assert rows_borne(knn, 10**6, 20) < rows_borne(kernel, 10**6, 20) < rows_borne(bayes, 10**6, 20) == 10**6
    assert rows_borne(knn, 5000, 20) == 5000


@pytest.mark.parametrize("damage", [lambda children: children[::-1], np.zeros_like, lambda children: children + 1])
def test_a_tree_whose_branches_loop_is_refused(damage, tmp_path):
    saved = payoff.train(HISTORY, target="left", model="tree").save(tmp_path) / "model.payoff"
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "damaged.payoff", "w") as new:
        for name in old.namelist():
            content = io.BytesIO(old.read(name))
            if name.endswith("npy") and (array := np.load(content)).ndim == 2 and array.dtype.kind == "i":
                np.save(content := io.BytesIO(), damage(array))
            new.writestr(name, content.getvalue())
    with pytest.raises(payoff.InputError, match="branches loop"):
        payoff.score(tmp_path / "damaged.payoff", NEW)


def test_estimators_are_cloned_and_compared_but_never_saved(tmp_path):
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    models = [pipeline, "stump", LinearSVC(), RandomForestClassifier(5), RandomForestClassifier(3)]
    result = payoff.train(HISTORY, target="left", model=models, apply=NEW, out=tmp_path)
    compared = by_name(result.tables["models"])
    assert compared["Pipeline"]["log_loss"] < compared["stump"]["log_loss"]
    assert "RandomForestClassifier 2" in compared
    assert not hasattr(pipeline[-1], "coef_")
    assert roc_auc_score(left(NEW), result.rows["probability"]) > 0.75
    assert findings(result, "unsaved-model")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["report.html", "result.json", "rows.csv"]


def test_an_estimator_may_not_ignore_row_weights():
    with pytest.raises(payoff.InputError, match="takes no row weights"):
        payoff.train(HISTORY, target="left", weight="charge", model=KNeighborsClassifier())


def counts_of(model):
    return next(form for form in forms_in(model.predictor) if isinstance(form, NaiveBayes))


@pytest.mark.parametrize("target", ["left", "plan"])
def test_an_update_counts_as_training_on_all_rows_does(target, tmp_path):
    first = payoff.train(HISTORY, target=target, model="bayes", out=tmp_path / "first")
    updated = payoff.train(NEW, update=tmp_path / "first", out=tmp_path / "second")
    whole = payoff.train(pl.concat([HISTORY, NEW]), target=target, model="bayes")
    for name in ("counts", "means", "variances"):
        np.testing.assert_allclose(getattr(counts_of(updated.model), name), getattr(counts_of(whole.model), name))
    before = payoff.score(first.model, NEW).rows
    assert updated.rows.equals(before)
    assert figure(updated, "accuracy") == pytest.approx((before["prediction"] == NEW[target]).mean())
    assert figure(updated, "total_rows") == 500
    assert not payoff.score(tmp_path / "second", NEW).rows.equals(before)


def test_an_update_refuses_rows_that_it_has_counted(tmp_path):
    payoff.train(NEW, update=payoff.train(HISTORY, target="left", model="bayes").model, out=tmp_path)
    later = customers(100, seed=2)
    for again in (HISTORY, NEW, HISTORY[100:200].reverse(), HISTORY.tail(2), NEW.head(3)):
        with pytest.raises(payoff.InputError, match="count twice"):
            payoff.train(pl.concat([later, again]), update=tmp_path)
    assert figure(payoff.train(later, update=tmp_path), "total_rows") == 600


@pytest.mark.parametrize("switches", [2, 6, 9, 12, 16, 30])
def test_rows_alike_by_chance_are_not_taken_for_the_counted_ones(switches):
    random = np.random.default_rng(switches)
    for size, more in random.choice([1, 30, 300, 3000], (30, 2)):
        old, new = (1.0 * (random.random((rows, switches)) < 0.3) for rows in (size, more))
        counted = counted_rows(old)
        assert not counted.is_among(row_hashes(new))
        assert size < 50 or counted.is_among(row_hashes(np.vstack([new, old, new])))


def test_the_base_rate_ranks_nothing_forward_in_time():
    frame = HISTORY.with_columns(day=pl.int_range(pl.len()))
    assert (
        by_name(payoff.train(frame, target="left", time="day", model="linear").tables["models"])["base rate"]["auc"]
        == 0.5
    )


def test_a_column_with_no_heading_is_not_called_by_a_bare_number():
    result = payoff.train(HISTORY.with_columns(pl.lit("same").alias("1")), target="left", model="majority")
    assert "Left out column 1 as constant" in result.to_json()


def test_an_update_takes_one_row_and_refuses_what_it_cannot_count(decision):
    model = payoff.train(HISTORY, target="left", model="bayes").model
    assert "too few" in payoff.train(NEW.head(1), update=model, target="left", model="naive-bayes").headline
    for table, options, message in [
        (NEW, {"update": decision.model}, "has none"),
        (NEW.drop("left"), {}, "lacks left"),
        (NEW.with_columns(left=pl.lit("Maybe")), {}, "a class that the model lacks"),
        (NEW, {"target": "plan"}, "Drop --target"),
        (NEW, {"model": "forest"}, "Drop --model"),
        (NEW, {"validation": 3}, "Drop --validation"),
    ]:
        with pytest.raises(payoff.InputError, match=message):
            payoff.train(table, **{"update": model, **options})
