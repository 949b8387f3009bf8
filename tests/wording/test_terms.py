import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import random_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import Ridge

from payoff import InputError
from payoff.learning.text import vocabulary as fitting
from payoff.learning.text.ridge import ridge_path
from payoff.learning.text.vocabulary import fit_vocabulary
from payoff.models.text import vocabulary as reading

TEXTS = pl.Series(["the cat sat on the mat", "the dog sat down", "dog and cat and dog", "cats chase the dog"])
PLAIN = {"stem": False, "stop_words": False, "min_texts": 1}


def terms(text, history=(), **options):
    analyser = fit_vocabulary(pl.Series([text, *history]), options)[0].analyser
    return analyser.words(pl.Series([text]))["term"].drop_nulls().to_list()


def test_each_weighting_matches_scikit_learn():
    vocabulary, counts = fit_vocabulary(TEXTS, PLAIN)
    peer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    assert vocabulary.matrix(TEXTS).toarray() == pytest.approx(peer.fit_transform(TEXTS).toarray(), abs=1e-6)
    assert list(vocabulary.terms) == list(peer.get_feature_names_out())
    theirs = CountVectorizer(ngram_range=(1, 2)).fit_transform(TEXTS).toarray()
    wanted = {"counts": theirs, "presence": 1 * (theirs > 0), "normalised": theirs / theirs.sum(axis=1)[:, None]}
    for weighting, matrix in wanted.items():
        assert vocabulary.weighted(counts, weighting).toarray() == pytest.approx(matrix)


def test_runs_of_characters_match_scikit_learn():
    vocabulary, counts = fit_vocabulary(TEXTS, PLAIN | {"char_ngrams": 4})
    theirs = CountVectorizer(analyzer="char_wb", ngram_range=(2, 4)).fit_transform(TEXTS).toarray()
    assert (counts.toarray()[:, len(vocabulary.terms) :] == theirs).all()


def test_the_preparation_options():
    assert terms("The \ufb01les were NOT refunded at the Café") == ["file", "not", "refund", "cafe"]
    assert terms("US and us", keep_case=True, stop_words=False, stem=False) == ["US", "and", "us"]
    assert terms("Die Häuser sind nicht in der Stadt") == ["haus", "nicht", "stadt"]
    assert terms("rebates", synonyms="refund=rebate,repayment") == ["refund"]
    assert terms("deilvery", ["late delivery", "no delivery", "delivery lost"], fix_spelling=True, stem=False) == [
        "delivery"
    ]


def test_synonyms_come_from_a_spreadsheets_file(tmp_path):
    (tmp_path / "same.csv").write_bytes(b"\xef\xbb\xbfRefund;rebate;\r\n\r\nlate;tardy;slow\r\n")
    assert terms("tardy rebate", synonyms=tmp_path / "same.csv") == ["late", "refund"]


@pytest.mark.parametrize(
    "options", [{"ngrams": 9}, {"char_ngrams": 1}, {"language": "elvish"}, {"weighting": "x"}, {"synonyms": "a=b c"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        fit_vocabulary(TEXTS, options)


def test_one_writers_words_and_any_address_or_long_number_are_not_kept():
    texts = pl.Series([f"order {n} late, ring 07700900123 or zq@example.com {'Quigley' * (n < 4)}" for n in range(9)])
    vocabulary = fit_vocabulary(texts, {"char_ngrams": 5}, writers=np.array([0, 0, 0, 0, 1, 2, 3, 4, 5]))[0]
    kept = " ".join([*vocabulary.spellings, *vocabulary.pieces])
    assert "late" in kept
    assert not any(part in kept for part in ("quig", "0770", "zq"))


def test_much_text_is_read_in_batches_with_terms_from_a_sample(monkeypatch):
    texts = pl.Series([f"late parcel number {n}" for n in range(200)])
    monkeypatch.setattr(fitting, "_BYTES_A_TERM", 0)
    monkeypatch.setattr(fitting, "_LEAST_BYTES", 500)
    monkeypatch.setattr(reading, "_BYTES_AT_ONCE", 300)
    vocabulary, counts = fit_vocabulary(texts, {"ngrams": 1})
    assert vocabulary.terms == ("late", "number", "parcel")
    assert counts.toarray().tolist() == [[1, 1, 1]] * 200


@settings(max_examples=15)
@given(st.lists(st.none() | st.text(max_size=30), min_size=1, max_size=6))
def test_a_text_is_read_alike_alone_and_among_others(cells):
    texts = pl.Series(cells, dtype=pl.String)
    vocabulary, counts = fit_vocabulary(texts, {"min_texts": 1, "char_ngrams": 3})
    assert (vocabulary.counts(texts[-1:]).toarray() == counts.toarray()[-1:]).all()


def test_the_ridge_path_matches_scikit_learn():
    random = np.random.default_rng(0)
    matrix = random_array((80, 30), density=0.2, rng=random, format="csr", dtype=np.float32)
    targets, weights, penalties = random.normal(size=(80, 2)), random.uniform(0.5, 2, 80), np.array([0.2, 2, 30])
    scales = random.uniform(0.5, 2, (30, 2)).astype(np.float32)
    for penalty, ours in zip(penalties, ridge_path(matrix, targets, weights, scales, penalties, 1e-6), strict=True):
        for k in range(2):
            peer = Ridge(penalty).fit(matrix.toarray() * scales[:, k], targets[:, k], weights)
            assert ours[:, k] == pytest.approx(peer.coef_ * scales[:, k], abs=1e-3)
