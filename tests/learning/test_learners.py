from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge

from payoff.learning.blend import fit_blend
from payoff.learning.learners import boosting, piecewise
from payoff.learning.lessons import Examples, Lesson
from payoff.learning.newton import Newton
from payoff.learning.tasks import Binary, Multinomial, Regression
from payoff.measures.probabilities import sigmoid
from payoff.models.predictors import average


def lesson(task, rows=600):
    random = np.random.default_rng(0)
    features = np.asfortranarray(random.normal(size=(rows, 4)), np.float32)
    features[:, 3] = features[:, 3] > 0
    raw = features[:, 0] + np.abs(features[:, 1]) - features[:, 3]
    truth = (random.random(rows) < sigmoid(raw)) if isinstance(task, Binary) else raw + random.normal(size=rows)
    truth = np.digitize(truth, [0, 1]) if task.shape else truth
    examples = Examples(features, truth.astype(float), random.uniform(0.5, 2, rows))
    return Lesson(task, examples.take(np.arange(200, rows)), examples.take(np.arange(200)), None, rows, 0)


@pytest.mark.parametrize("task", [Binary(), Regression()])
def test_saved_trees_give_catboosts_own_scores_also_on_a_split(task):
    booster = boosting.fit_booster(taught := lesson(task))
    trees, features = boosting.as_arrays(booster)[0], taught.held_out.features.copy()
    splits = min(len(trees.split_features), len(features))
    features[np.arange(splits), trees.split_features[:splits]] = trees.split_borders[:splits]
    np.testing.assert_allclose(trees.predict(features), booster.predict(features, "RawFormulaVal"), atol=1e-6)


@pytest.mark.parametrize("task", [Binary(), Regression(), Multinomial(3)])
@pytest.mark.parametrize("learner", [boosting, piecewise])
def test_each_step_has_the_loss_that_its_path_reports(task, learner):
    path = learner.fit(taught := lesson(task))
    for step in (0, 2, len(path.losses) - 1):
        assert taught.loss(path.at(step).predict(taught.held_out.features)) == pytest.approx(
            path.losses[step], rel=1e-4
        )


@pytest.mark.parametrize(
    ("task", "peer"), [(Binary(), LogisticRegression(C=1 / 5, tol=1e-10)), (Regression(), Ridge(5))]
)
def test_newton_agrees_with_scikit_learn(task, peer):
    train = lesson(task).train
    design = np.column_stack([np.ones(len(train)), train.features])
    ours = Newton(design, train.truth, train.weights, task, 1e-14).solve(np.zeros(5), np.array([0, 5, 5, 5, 5.0]))
    peer.fit(design[:, 1:], train.truth, sample_weight=train.weights)
    np.testing.assert_allclose(ours, np.append(peer.intercept_, peer.coef_), atol=1e-4)


def test_the_blend_calibrates_and_takes_no_negative_weight():
    random = np.random.default_rng(0)
    log_odds = random.normal(size=40_000)
    raw = np.column_stack([2 * log_odds + 1, random.normal(size=40_000) - log_odds])
    mix, intercept = fit_blend(raw, 1.0 * (random.random(40_000) < sigmoid(log_odds)), np.ones(40_000), Binary())
    assert mix.min() >= 0
    assert [*mix, intercept] == pytest.approx([0.5, 0, -0.5], abs=0.04)


def test_the_folds_lines_merge_into_one_with_the_same_scores():
    taught = lesson(Binary())
    folds = [piecewise.fit(replace(taught, train=taught.train.at_most(200, seed))).at(3) for seed in range(3)]
    features = 2 * taught.held_out.features
    np.testing.assert_allclose(
        average(folds).predict(features), np.mean([fold.predict(features) for fold in folds], 0), atol=1e-6
    )
