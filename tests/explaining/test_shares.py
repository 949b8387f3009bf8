from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from payoff.models.bayes import NaiveBayes
from payoff.models.branching import Trees
from payoff.models.linear import Linear, Network
from payoff.models.predictors import LogOdds
from payoff.models.reasons.forms import share_out
from payoff.models.reasons.shares import Setting
from payoff.models.stored_rows import Kernel, Neighbours, Scaling
from payoff.models.trees import SymmetricTrees

COLUMN_OF = np.array([0, 1, 1, 2])
PLAIN = Scaling(np.zeros(4), np.ones(4))


def rows(seed, count):
    return np.random.default_rng(seed).normal(size=(count, 4)).astype(np.float32)


def shared(predictor, features, usual):
    sharing = share_out(predictor, Setting(COLUMN_OF, 3, usual))
    return sharing.start, sharing.shares(features, 3)


def shapley(predictor, row, usual):
    """By the definition: every order of the columns, and every training row."""
    values = np.zeros(3)
    for order in permutations(range(3)):
        mixed = usual.copy()
        for column in order:
            before = predictor.predict(mixed).mean()
            mixed[:, column == COLUMN_OF] = row[column == COLUMN_OF]
            values[column] += (predictor.predict(mixed).mean() - before) / 6
    return values


@given(st.integers(0, 1000), st.integers(1, 6))
def test_symmetric_trees_give_exact_shapley_values(seed, depth):
    random, usual, row = np.random.default_rng(seed), rows(seed, 50), rows(seed + 1, 1)
    asked, borders = random.integers(4, size=9), random.normal(size=9).astype(np.float32)
    questions = random.integers(9, size=(3, depth))
    leaf = (usual[:, asked] > borders)[:, questions] @ 2 ** np.arange(depth)
    covers = np.array([np.bincount(each, minlength=2**depth) for each in leaf.T], np.float32)
    trees = SymmetricTrees(asked, borders, questions, random.normal(size=covers.shape), covers, 0.3)
    start, shares = shared(trees, row, usual)
    np.testing.assert_allclose(shares[0, :, 0], shapley(trees, row[0], usual), atol=1e-10)
    assert start[0] == pytest.approx(trees.predict(usual).mean())


class Unheard:
    def predict(self, features):
        return 2.0 * features[:, 0] + np.tanh(features[:, 1].astype(float) * features[:, 2])


@pytest.mark.parametrize("predictor", [Linear(np.array([2.0, -1, 3, 0]), 1.0), Unheard()])
def test_sums_of_columns_give_exact_shapley_values(predictor):
    usual, row = rows(0, 200), rows(1, 1)
    np.testing.assert_allclose(shared(predictor, row, usual)[1][0, :, 0], shapley(predictor, row[0], usual), atol=1e-6)


def test_a_path_credits_each_split_with_its_change():
    children = np.array([[1, 2], [1, 1], [3, 4], [3, 3], [4, 4]])
    values = np.array([10.0, 4, 16, 11, 21])
    tree = Trees(np.array([0]), np.array([0, 0, 3, 0, 0]), np.zeros(5), children, values, np.ones(5))
    start, shares = shared(tree, np.array([[1, 0, 0, -1], [-1, 0, 0, 1]], np.float32), rows(0, 9))
    assert (start[0], shares[0].T.tolist()) == (10, [[6, 0, -5], [-6, 0, 0]])


def forms(seed, outputs):
    random, stored = np.random.default_rng(seed), PLAIN.placed(rows(seed, 60))
    shape, classes = () if outputs == 1 else (outputs,), random.integers(max(outputs, 2), size=60)
    votes = np.eye(outputs)[classes] if shape else 1.0 * classes
    hidden = [Linear(random.normal(size=(width, 5)), tuple(random.normal(size=5))) for width in (4, 5)]
    yield Network((*hidden, Linear(random.normal(size=(5, *shape)), 0.5)))
    yield Kernel(PLAIN, stored, 0.3, random.normal(size=(60, *shape)), 0.5)
    yield LogOdds(Neighbours(PLAIN, stored, votes, np.ones(60), 7), (0.02,) * max(outputs, 2))
    means = random.random((max(outputs, 2), 4))
    yield NaiveBayes("mixed", np.array([1]), np.zeros(4), np.arange(len(means)) + 9.0, means, means + 1)


@given(st.integers(0, 1000), st.sampled_from([1, 3]))
def test_shares_add_up_to_the_raw_score(seed, outputs):
    features = rows(seed + 1, 20)
    for form in forms(seed, outputs):
        start, shares = shared(form, features, rows(seed + 2, 30))
        gap = start + shares.sum(axis=1).T - form.predict(features).reshape(20, -1)
        # Many classes' raw scores mean the same with any constant added.
        np.testing.assert_allclose(gap - gap[:, :1] * (outputs > 1), 0, atol=1e-7)


def test_neighbours_credit_the_column_that_decides_the_vote():
    stored, features = PLAIN.placed(rows(0, 800)), rows(1, 100)
    _, shares = shared(Neighbours(PLAIN, stored, 1.0 * (stored[:, 3] > 0), np.ones(800), 15), features, stored)
    assert np.abs(shares[0, 2]).mean() > 5 * np.abs(shares[0, :2]).mean()
    assert np.corrcoef(shares[0, 2], features[:, 3])[0, 1] > 0.85
