import numpy as np
import polars as pl
import pytest
from samples import MONEY, customers, figure, findings

import payoff
from payoff.learning.efforts import Effort, read_effort
from payoff.learning.learners.forest import fit_forest
from payoff.learning.lessons import Examples, Lesson
from payoff.learning.tasks import Binary
from payoff.models.predictors import forms_in
from payoff.models.trees import SymmetricTrees


def rounds(result):
    return max(len(form.leaves) for form in forms_in(result.model.predictor) if isinstance(form, SymmetricTrees))


def test_each_effort_finds_the_signal_and_more_effort_does_more(tmp_path):
    quick, thorough = (payoff.train(customers(), target="left", effort=level) for level in ("quick", "Thorough"))
    assert min(figure(quick, "auc"), figure(thorough, "auc")) > 0.78
    assert len(thorough.tables["models"]) > len(quick.tables["models"])
    new = customers(50, 1)
    assert payoff.score(thorough.save(tmp_path), new).rows.equals(payoff.score(thorough.model, new).rows)


@pytest.mark.parametrize(
    ("seconds", "rows", "level", "is_sampled"),
    [(120, 10_000, "thorough", False), (5, 10_000, "normal", False), ("10s", 10**6, "quick", True)],
)
def test_a_time_limit_alone_picks_the_effort_by_size(seconds, rows, level, is_sampled):
    effort = read_effort({"time_limit": seconds}, rows, 20)
    assert (effort.level, effort.most_rows is not None) == (level, is_sampled)


def test_with_no_time_left_each_fit_stops_at_its_first_step_and_a_sample_is_reported():
    result = payoff.train(customers(6000), target="left", model="boosting", time_limit=1e-6)
    assert rounds(result) == 1
    assert "5,000 of the 6,000" in findings(result, "time-limit")[0].message


def test_a_limit_that_is_not_reached_changes_nothing():
    limited = payoff.decide(customers(), target="left", effort="normal", time_limit=600, **MONEY)
    assert limited.rows.equals(payoff.decide(customers(), target="left", **MONEY).rows)


@pytest.mark.parametrize("options", [{"effort": "best"}, {"time_limit": 0}, {"time_limit": "soon"}])
def test_a_bad_effort_or_limit_is_refused(options):
    with pytest.raises(payoff.InputError, match=r"--effort|--time-limit"):
        payoff.train(customers(), target="left", **options)


def test_a_short_limit_overrules_a_great_effort():
    assert read_effort({"effort": "thorough", "time_limit": 10}, 40_000, 20).level == "normal"


def test_a_sample_keeps_a_rare_class_and_its_share():
    classes = (np.arange(200_000) < 100).astype(int)
    weights = Effort("quick", 1, 10_000).sampled(np.ones(len(classes)), classes, seed=0)
    assert weights[:100].all()
    assert np.count_nonzero(weights) == pytest.approx(10_100, rel=0.03)
    assert np.average(classes, weights=weights) == pytest.approx(100 / 200_000, rel=0.03)


def test_thorough_takes_as_few_groups_as_normal_does():
    table = customers(300).with_columns(region=pl.Series(list("abcde") * 60))
    result = payoff.train(table, target="left", group="region", model="linear", effort="thorough")
    assert result.provenance["validation"].startswith("4-fold")


def test_a_forest_stops_when_time_is_up_and_is_otherwise_the_same():
    features = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    rows = Examples(features, 1.0 * (features[:, 0] > features[:, 1]), np.ones(200))
    free, watched, late = (
        fit_forest(Lesson(Binary(), rows, None, 0, 200, 0, settings={"trees": 10}, deadline=deadline))
        for deadline in (np.inf, 1e18, 0)
    )
    assert len(late.estimators_) < len(free.estimators_) == 10
    assert (watched.predict_proba(features) == free.predict_proba(features)).all()
