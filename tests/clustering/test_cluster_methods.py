import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs

from payoff.methods.patterns.clustering import quality
from payoff.methods.patterns.clustering.density import density
from payoff.methods.patterns.clustering.hierarchy import ward
from payoff.methods.patterns.clustering.kmeans import kmeans, settled
from payoff.methods.patterns.clustering.valleys import real_groups
from payoff.models.patterns.clusters import nearest

SEEDS = st.integers(0, 10**6)


@given(SEEDS, st.integers(2, 6))
def test_silhouette_and_rand_are_scikit_learns(seed, k):
    random = np.random.default_rng(seed)
    rows, one, other = random.normal(size=(30, 3)), random.integers(k, size=30), random.integers(-1, k, size=30)
    distances, inside = quality.distances_between(rows), other >= 0
    assert quality.silhouette(distances, one) == pytest.approx(metrics.silhouette_score(rows, one))
    assert quality.silhouette(distances, other) == pytest.approx(metrics.silhouette_score(rows[inside], other[inside]))
    assert quality.adjusted_rand(one, other) == pytest.approx(metrics.adjusted_rand_score(one, other))


@given(SEEDS)
def test_nearest_is_brute_force(seed):
    rows, points = np.split(np.random.default_rng(seed).normal(size=(40, 3)), [33])
    squares = ((rows[:, None] - points) ** 2).sum(axis=2)
    places, least = nearest(rows, points)
    assert (places == squares.argmin(axis=1)).all()
    assert least == pytest.approx(squares.min(axis=1))


@given(SEEDS, st.floats(0.3, 1), st.integers(2, 6))
def test_dense_rows_and_outsiders_are_dbscans(seed, radius, min_rows):
    rows = np.random.default_rng(seed).normal(size=(80, 2))
    theirs = DBSCAN(radius, min_samples=min_rows).fit(rows)
    regions, dense = density(rows, min_rows).cut(radius), theirs.core_sample_indices_
    assert (regions is None) == (len(dense) == 0)
    if regions:
        ours = regions.assign(rows)
        assert ((ours < 0) == (theirs.labels_ < 0)).all()
        assert metrics.adjusted_rand_score(ours[dense], theirs.labels_[dense]) == 1


@pytest.mark.parametrize("k", [2, 5, 8])
def test_kmeans_is_as_tight_as_scikit_learns(k):
    rows = make_blobs(800, 4, centers=k, cluster_std=2, random_state=k)[0]
    labels = nearest(rows, settled(rows, kmeans(rows, k, 4, np.random.default_rng(0)).points))[0]
    theirs = KMeans(k, n_init=10, random_state=0).fit(rows).inertia_
    assert quality.squared_error(rows, labels) * len(rows) == pytest.approx(theirs, rel=1e-3)


def test_the_hierarchy_is_wards_and_its_top_holds_every_row():
    rows = np.random.default_rng(0).normal(size=(150, 3))
    labels = ward(rows).cut(4).assign(rows)
    assert metrics.adjusted_rand_score(labels, AgglomerativeClustering(4).fit_predict(rows)) == 1
    across, _, sizes, owners = ward(rows).top(labels, 12)
    assert (len(across), across.min(), across.max()) == (11, 0, 11)
    assert (np.bincount(owners, sizes) == np.bincount(labels)).all()


def test_overlap_by_hand():
    assert quality.best_jaccards(np.array([0, 0, 0, 1, 1]), np.array([1, 1, 0, 0, 0]), 2) == pytest.approx([2 / 3] * 2)


@pytest.mark.parametrize(
    ("counts", "groups"), [((50, 5, 40), [0, 1]), ((50, 30, 40), [0, 0]), ((5000, 4500, 5000), [0, 0])]
)
def test_a_valley_must_be_sure_and_deep(counts, groups):
    assert real_groups(np.tile(np.array(counts)[:, None], (2, 2, 1, 1)), np.array([99, 99])).tolist() == groups
