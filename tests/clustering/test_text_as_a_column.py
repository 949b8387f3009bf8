"""Free text in `cluster`, `similar` and `reduce`, which share the way that it is read."""

import msgspec
import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer

import payoff

SUBJECTS = {
    "billing": "invoice refund charge payment card bank overdue receipt",
    "delivery": "parcel courier late driver doorstep van depot box",
    "login": "password locked reset browser token screen account email",
}
FILLER = [f"w{number}x" for number in range(60)]
PLAIN = {"stem": False, "stop_words": False, "min_texts": 1}


def notes(rows=240):
    random = np.random.default_rng(0)
    subjects = random.choice([*SUBJECTS], rows)
    said = [[*random.choice(SUBJECTS[each].split(), 5), *random.choice(FILLER, 4)] for each in subjects]
    return pl.DataFrame({"note": ["the " + " ".join(each) for each in said], "age": random.normal(size=rows)}), subjects


def written(command, table, tmp_path, *more, **options):
    result = command(table, *more, rows=tmp_path / "rows.csv", **options)
    return result, pl.read_csv(tmp_path / "rows.csv")


def test_clusters_follow_the_subjects_and_are_named_for_their_words(tmp_path):
    table, subjects = notes()
    result, rows = written(payoff.cluster, table, tmp_path)
    pairs = set(zip(subjects, rows["cluster_name"], strict=True))
    assert len(pairs) == 3
    assert result.figures["silhouette"].value > result.figures["shuffled_silhouette"].value + 0.02
    assert all(name.split('"')[1] in SUBJECTS[subject].split() for subject, name in pairs)
    assert all(each["rule"].startswith('note has "') for each in result.tables["clusters"])


def test_words_at_random_make_no_groups_and_no_components():
    random, often = np.random.default_rng(0), 1 / np.arange(4, 1504)
    said = random.choice(len(often), (1000, 9), p=often / often.sum())
    table = pl.DataFrame({"note": ["the " + " ".join(f"w{word}x" for word in each) for each in said]})
    assert payoff.cluster(table).headline.startswith("No real groups")
    assert "no-signal" in [finding.code for finding in payoff.reduce(table, method="svd").findings]


@pytest.mark.parametrize(("command", "options"), [(payoff.cluster, {}), (payoff.reduce, {"method": "svd"})])
def test_a_saved_model_scores_a_row_alone_as_in_a_batch(tmp_path, command, options):
    table = notes(90)[0]
    table[1, "note"], table[2, "note"] = None, "zebra"
    result, fitted = written(command, table, tmp_path, out=tmp_path / "saved", **options)
    added = [name for name in fitted.columns if name in ("cluster", "component_1", "component_2")]
    for row in range(3):
        alone = written(payoff.score, tmp_path / "saved", tmp_path, table[row])[1]
        assert alone[added].row(0) == pytest.approx(fitted[added].row(row), abs=1e-9)
    text = result.model.space.texts[0]
    assert "zebra" not in text.vocabulary.terms
    with pytest.raises(ValueError, match="terms and axes"):
        msgspec.structs.replace(text, axes=text.axes[1:]).check()


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_distances_are_those_of_tf_idf_beside_the_other_columns(tmp_path, distance):
    table = notes(60)[0]
    age = table["age"].to_numpy()
    terms = TfidfVectorizer(sublinear_tf=True).fit_transform(table["note"]).toarray()
    points = np.column_stack([(age - age.mean()) / age.std(), terms])
    expected = cdist(points, points, distance) + 9 * np.eye(60)
    rows = written(payoff.similar, table, tmp_path, distance=distance, **PLAIN)[1]
    assert rows["distance"].to_numpy() == pytest.approx(expected.min(axis=1), abs=1e-5)


def test_cosine_measures_from_the_mean_unless_unscaled(tmp_path):
    values = np.random.default_rng(0).normal(50, size=(30, 3))
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    rows = written(payoff.similar, pl.DataFrame(values), tmp_path, distance="cosine", to="1")[1]
    assert rows["distance"].to_numpy() == pytest.approx(cdist(standard[:1], standard, "cosine")[0], abs=1e-6)


def test_an_outside_example_finds_its_words_and_not_a_blank():
    table, subjects = notes(90)
    table[0, "note"] = None
    result = payoff.similar(table.select("note"), to=pl.DataFrame({"note": ["my parcel is late at the depot again"]}))
    assert {subjects[int(each["id"]) - 1] for each in result.tables["nearest"]} == {"delivery"}
    assert {each["value"] for each in result.tables["shared"]} == {'"parcel"', '"late"', '"depot"'}


def test_svd_of_text_is_that_of_its_tf_idf(tmp_path):
    table = notes(90)[0].select("note")
    result, rows = written(payoff.reduce, table, tmp_path, method="svd", k=3, **PLAIN)
    terms = TfidfVectorizer(sublinear_tf=True).fit_transform(table["note"]).toarray()
    scores = terms @ np.linalg.svd(terms)[2][:3].T / np.sqrt(terms.var(axis=0).sum())
    assert np.abs(rows.select("^component_.*$").to_numpy()) == pytest.approx(np.abs(scores), abs=1e-4)
    assert result.tables["columns"][0]["kept"] == pytest.approx(scores.var(axis=0).sum(), abs=1e-4)
    assert result.tables["components"][1]["name"].startswith('note has "')


def test_addresses_stay_left_out():
    table = notes(60)[0].with_columns(address=pl.Series([f"{n} Old Mill Road, Upper Town" for n in range(60)]))
    roles = {each["name"]: each["role"] for each in payoff.similar(table).tables["columns"]}
    assert roles == {"note": "predictor", "age": "predictor", "address": "ignored"}
