import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.metrics import ndcg_score

from payoff.measures.ranked_lists import ndcg, recall, tail_coverage
from payoff.methods.recommending.linking import Linker
from payoff.methods.recommending.race import hold_out
from payoff.models.patterns import item_lists, products, runs
from payoff.models.patterns.histories import gather
from payoff.models.patterns.ratings import best_terms

seeds = st.integers(0, 10**6)


def random_histories(seed, users=40, items=15, moments=6):
    random = np.random.default_rng(seed)
    user, item, time = (random.integers(0, size, users * 7) for size in (users, items, moments))
    return gather((users, items), user, item, time.astype(float), None)


def dense(histories):
    return histories.matrix(np.ones(len(histories.user))).toarray()


@given(seeds, st.integers(1, 12))
def test_ndcg_is_scikit_learns(seed, top):
    random = np.random.default_rng(seed)
    wanted, scores = random.random((5, 12)) < 0.3, random.random((5, 12))
    wanted[:, 0] = True
    hits = np.take_along_axis(wanted, np.argsort(-scores)[:, :top], 1)
    assert ndcg(hits, wanted.sum(1)).mean() == pytest.approx(ndcg_score(wanted, scores, k=top))


def test_recall_and_coverage_by_hand():
    assert recall(np.array([[True, False], [True, True]]), np.array([4, 2])).tolist() == [0.25, 1]
    assert tail_coverage(np.array([[1, 0], [1, -1]]), np.array([3, 9, 2, 1, 1])) == 0.25


def test_a_repeat_keeps_its_first_time_and_last_rating_and_ties_share_an_age():
    found = gather((1, 4), np.zeros(5, int), np.array([0, 1, 2, 3, 0]), np.array([1.0, 2, 2, 3, 9]), np.arange(5.0))
    assert (found.item.tolist(), found.age.tolist(), found.rating.tolist()) == (
        [3, 1, 2, 0],
        [0, 1, 1, 3],
        [3, 1, 2, 4],
    )


@given(seeds, st.integers(1, 15))
def test_lists_and_reasons_equal_brute_force_in_blocks_of_any_size(seed, top):
    histories, random = random_histories(seed), np.random.default_rng(seed)
    links = (random.random((15, 15)) * (random.random((15, 15)) < 0.2)).astype(np.float32)
    popularity, weights = histories.popularity(), item_lists.interests(histories).toarray()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runs, "CELLS_AT_ONCE", 10 + seed % 500)
        patch.setattr(products, "_CELLS_A_TERM", seed % 3)
        lists = item_lists.best_items(histories, csr_array(links), popularity, top)
        user, rank = np.nonzero(lists >= 0)
        causes = item_lists.causes(histories, csr_array(links), user, lists[user, rank])
    for listed, seen, scores in zip(lists, dense(histories), weights @ links, strict=True):
        ranked = sorted(np.flatnonzero(seen == 0), key=lambda item: (-scores[item], -popularity[item]))
        assert listed[listed >= 0].tolist() == ranked[:top]
    shares = weights[user] * links[:, lists[user, rank]].T
    assert causes.tolist() == np.where(shares.any(1), shares.argmax(1), -1).tolist()


@given(seeds)
def test_held_out_events_are_strictly_later_and_none_is_lost(seed):
    histories = random_histories(seed)
    trial = hold_out(histories, seed)
    assert trial.is_by_time
    assert len(trial.earlier.user) + len(trial.held.user) == len(histories.user)
    assert not (dense(trial.known) * dense(trial.held)).any()
    for user, held in enumerate(trial.held.lengths()):
        assert trial.held.age[trial.held.user == user].max() < held + trial.known.age[trial.known.user == user].min()
        assert trial.known.age[trial.known.user == user].min() == 0


def test_the_ridge_links_are_a_regression_of_each_item_on_the_others():
    histories = random_histories(1, moments=1)
    taken, links = dense(histories), Linker(histories, None, 0).links("ridge").toarray()
    for item in range(15):
        others = np.arange(15) != item
        fit = Ridge(200, fit_intercept=False).fit(taken[:, others], taken[:, item])
        assert links[others, item] == pytest.approx(fit.coef_.clip(0), abs=1e-5)
    assert not links.diagonal().any()


@given(seeds, st.integers(1, 20))
def test_the_leading_cells_hold_each_rows_largest(seed, most):
    cells = np.random.default_rng(seed).normal(-2, 1, (4, 1 + seed % 2000)).round(1)
    kept = products.leading(cells, most).toarray()
    assert (np.sort(kept)[:, -most:] == np.sort(cells.clip(0))[:, -most:]).all()


@pytest.mark.parametrize("cells_a_term", [0, 0.15, 16])
def test_neighbours_are_shrunk_cosines_by_sparse_or_dense_products(cells_a_term, monkeypatch):
    monkeypatch.setattr(products, "_CELLS_A_TERM", cells_a_term)
    histories = random_histories(2, moments=1)
    shared = dense(histories).T @ dense(histories)
    wanted = shared / (np.sqrt(np.outer(shared.diagonal(), shared.diagonal())) + 20) * (1 - np.eye(15))
    assert Linker(histories, None, 0).links("neighbours").toarray() == pytest.approx(wanted, abs=1e-6)


def test_factors_are_the_leading_singular_vectors():
    histories = random_histories(3, moments=1)
    leading = np.linalg.svd(dense(histories))[2][0]
    wanted = np.outer(leading, leading) * (1 - np.eye(15))
    assert Linker(histories, None, 0).links("factors").toarray() == pytest.approx(wanted, abs=1e-4)


def test_a_users_terms_are_a_ridge_fit():
    random = np.random.default_rng(0)
    ratings, items = random.normal(size=(1, 30)), random.normal(size=(30, 3))
    scales = np.sqrt([5, 12, 12])
    basis = np.column_stack([np.ones(30), items[:, 1:]]) / scales
    fit = Ridge(1, fit_intercept=False).fit(basis, ratings[0] - items[:, 0])
    assert best_terms(csr_array(ratings), items)[0] == pytest.approx(fit.coef_ / scales)
