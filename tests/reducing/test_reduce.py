import msgspec
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import customers, figure, findings
from scipy.optimize import nnls
from sklearn.decomposition import NMF, PCA, TruncatedSVD
from sklearn.preprocessing import scale

import payoff
from payoff.methods.patterns.reducing import factoring
from payoff.models.file import write_model
from payoff.models.patterns.components import component_scores


def frame(matrix):
    return pl.DataFrame(matrix, schema=[f"x{n}" for n in range(matrix.shape[1])], orient="row")


def planted(rows=500, noise=0.5):
    random = np.random.default_rng(0)
    return np.repeat(random.normal(size=(rows, 3)), [5, 4, 3], axis=1) + noise * random.normal(size=(rows, 12))


def counts():
    random = np.random.default_rng(0)
    return random.poisson(
        np.repeat(random.exponential(4, (300, 3)) * (random.random((300, 3)) < 0.4), [5, 4, 3], axis=1)
    )


def scores(result):
    return result.rows.select(pl.selectors.starts_with("component_")).to_numpy()


def shares(result):
    return [each["variance_explained"] for each in result.tables["components"]]


def test_principal_components_match_scikit_learn():
    result, peer = payoff.reduce(frame(planted()), k=4), PCA(4)
    assert scores(result) == pytest.approx(peer.fit_transform(scale(planted())), abs=1e-4)
    assert shares(result) == pytest.approx(peer.explained_variance_ratio_, abs=1e-6)
    first = {each["column"]: each["loading"] for each in result.tables["loadings"] if each["component"] == 1}
    assert [first[f"x{n}"] for n in range(12)] == pytest.approx(peer.components_[0], abs=1e-5)


@pytest.mark.parametrize("exact_up_to", [1000, 5])
def test_svd_matches_scikit_learn_and_reads_a_blank_as_zero(exact_up_to, monkeypatch):
    monkeypatch.setattr(factoring, "EXACT_UP_TO", exact_up_to)
    table, peer = frame(counts()).select(pl.all().replace(0, None)), TruncatedSVD(3, algorithm="arpack")
    result = payoff.reduce(table, k=3, method="svd")
    assert scores(result) == pytest.approx(peer.fit_transform(counts().astype(float)), abs=1e-4)
    assert shares(result) == pytest.approx(peer.explained_variance_ratio_, abs=1e-6)
    assert not findings(payoff.score(result.model, table), "unseen-blank")


def test_non_negative_factors_fit_as_well_as_scikit_learns():
    result, peer = payoff.reduce(frame(counts()), method="nmf"), NMF(3, max_iter=1000, random_state=0).fit(counts())
    assert min(scores(result).min(), result.model.axes.min()) >= 0
    assert np.linalg.norm(counts() - scores(result) @ result.model.axes) == pytest.approx(
        peer.reconstruction_err_, rel=1e-3
    )


@given(st.integers(0, 10**6))
def test_non_negative_scores_are_least_squares(seed):
    random = np.random.default_rng(seed)
    axes, points = random.random((3, 12)) ** 3, random.normal(1, 2, (5, 12))
    expected = np.array([nnls(axes.T, point)[0] for point in points])
    assert component_scores(points, axes, "nmf") == pytest.approx(expected, abs=1e-5)


def test_it_finds_how_many_are_real():
    result = payoff.reduce(frame(planted()))
    assert figure(result, "components") == figure(result, "above_chance") == 3
    assert figure(result, "held_out") > 0.8 > 0.3 > figure(result, "by_chance")
    assert result.tables["components"][0]["name"][:2] in {f"x{n}" for n in range(5)}


def test_noise_is_called_noise():
    result = payoff.reduce(frame(np.random.default_rng(1).normal(size=(100, 40))), k=5)
    assert findings(result, "no-signal")
    assert figure(result, "held_out") < 0.17 < 0.25 < figure(result, "variance_explained")


@pytest.mark.parametrize("k", ["90%", 0.9])
def test_a_share_chooses_k(k):
    assert figure(payoff.reduce(frame(planted()), k=k), "components") == PCA(0.9).fit(scale(planted())).n_components_


@pytest.mark.parametrize("method", ["pca", "svd", "nmf"])
def test_score_repeats_the_components_in_any_batch(method, tmp_path):
    table = customers(200).with_columns(pl.col("usage").shift(9), day=pl.date(2024, 1, pl.col("months") % 28 + 1))
    result = payoff.reduce(table, method=method, derive="total=months * charge", label="charge", out=tmp_path)
    assert scores(payoff.score(tmp_path, table[:, ::-1])) == pytest.approx(scores(result), abs=1e-9)
    assert scores(payoff.score(tmp_path, table[5:6])) == pytest.approx(scores(result)[5:6], abs=1e-9)


@pytest.mark.parametrize("damage", [lambda axes: axes[:, 1:], lambda axes: axes * 2, lambda axes: axes[:0]])
def test_a_damaged_model_is_refused(damage, tmp_path):
    model = payoff.reduce(customers(50)).model
    with (tmp_path / "model.payoff").open("wb") as file:
        write_model(msgspec.structs.replace(model, axes=damage(model.axes)), file)
    with pytest.raises(payoff.InputError, match="not a whole"):
        payoff.score(tmp_path, customers(50))


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 99}, {"k": "many"}, {"k": 2.5}, {"k": "90%", "method": "nmf"}])
def test_an_impossible_k_is_refused(options):
    with pytest.raises(payoff.InputError, match="--k is"):
        payoff.reduce(customers(50), **options)


@given(st.integers(0, 10**6), st.integers(2, 30), st.integers(1, 4), st.sampled_from(["pca", "svd", "nmf"]))
def test_small_thin_tables_are_answered_or_refused(seed, rows, width, method):
    matrix = np.random.default_rng(seed).choice([0, 1, -2, np.nan], (rows, width), p=[0.85, 0.05, 0.05, 0.05])
    try:
        result = payoff.reduce(frame(matrix), method=method)
    except payoff.InputError as error:
        assert "differ" in str(error) or "apart" in str(error)
    else:
        assert np.isfinite(scores(result)).all()
        assert 0 <= figure(result, "variance_explained") <= 1
        assert result.page().tiles
        result.model.check()
