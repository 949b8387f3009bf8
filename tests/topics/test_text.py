from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

import payoff
from payoff.methods.topics.corpus import read_corpus
from payoff.methods.topics.evidence import split_rows
from payoff.tables.read import read_table

THEMES = {
    "delivery": ["parcel", "courier", "late", "van", "depot", "doorstep"],
    "billing": ["invoice", "refund", "price", "bank", "fee", "card"],
    "app": ["login", "crash", "screen", "password", "button", "menu"],
}
FILLER = [f"filler{letter}" for letter in "abcdefghijklmnopqrst"]
PLAIN = {"stem": False, "ngrams": 1}


def comments(rows=300, seed=0):
    chance = np.random.default_rng(seed)
    themes = chance.choice(list(THEMES), rows).tolist()
    texts = [" ".join([*chance.choice(THEMES[theme], 5), *chance.choice(FILLER, 4)]) for theme in themes]
    return pl.DataFrame({"comment": texts, "theme": themes, "noise": chance.normal(size=rows)})


def codes(result):
    return {finding.code for finding in result.findings}


def test_terms_and_search_agree_with_scikit_learn():
    table, peer = comments(), TfidfVectorizer(sublinear_tf=True)
    matrix, result = peer.fit_transform(table["comment"]), payoff.text(table, search="late late refund", **PLAIN)
    expected = dict(zip(peer.get_feature_names_out(), matrix.sum(axis=0).A1, strict=True))
    assert {term["term"]: term["weight"] for term in result.tables["terms"]} == pytest.approx(expected, rel=1e-4)
    cosines = (matrix @ peer.transform(["late late refund"]).T).toarray()[:, 0]
    assert result.rows["similarity"].to_numpy() == pytest.approx(cosines, abs=1e-5)
    assert result.tables["matches"][0]["row"] == cosines.argmax() + 1


@pytest.mark.parametrize("options", [{}, {"char_ngrams": 3}, {"weighting": "counts"}])
def test_search_finds_a_word_that_one_text_uses(options):
    table = pl.DataFrame({"comment": [*comments()["comment"], "Two zebras ate the parcel"]})
    result = payoff.text(table, search="zebra unicorn", **options)
    assert result.tables["matches"][0]["row"] == 301
    assert "No text uses unicorn." in str(result)


@pytest.mark.parametrize("seed", range(3))
def test_topics_recover_planted_themes(seed):
    table = comments(seed=seed)
    result = payoff.text(table, topics=3, target="theme", seed=seed)
    assert adjusted_rand_score(table["theme"], result.rows["topic"]) > 0.95
    assert result.figures["topic_agreement"].low > 0.9 > 0.5 > result.figures["topic_agreement_baseline"].value
    for topic in result.tables["topics"]:
        (theme,) = {table["theme"][quote["row"] - 1] for quote in topic["typical"]}
        assert set(topic["words"][:3]) <= set(THEMES[theme])


def test_lifts_are_those_of_the_rows_that_did_not_choose():
    table = comments()
    split = split_rows(read_corpus(read_table(table, {}), "comment", PLAIN), "theme", 0)
    assert not set(split.choosing) & set(split.measuring)
    held, result = table[split.measuring], payoff.text(table, target="theme", **PLAIN)
    for each in result.tables["evidence"]:
        has_value = held["theme"] == each["value"]
        among = has_value.filter(held["comment"].str.split(" ").list.contains(each["term"]))
        exact = np.array(binomtest(among.sum(), len(among)).proportion_ci())
        assert [each["lift"], each["low"], each["high"]] == pytest.approx(
            [among.mean(), *exact] / np.mean(has_value.to_numpy())
        )
    assert "no-signal" not in codes(result)


def test_the_headline_and_the_first_chart_are_about_the_rare_value_but_not_a_stray_one():
    sizes = {"ham": 900, "spam": 300, "stray": 30}
    rows = [(f"{kind}word and filler {row}", kind) for kind, size in sizes.items() for row in range(size)]
    result = payoff.text(pl.DataFrame(rows, ["comment", "kind"], orient="row"), column="comment", target="kind")
    assert result.headline.endswith("kind = spam.")
    assert result.page().lead[1].title == "Evidence for kind = spam"


def test_links_and_html_are_no_terms_but_can_be_searched():
    texts = [f"parcel &amp; box<br />https://shop.example/{row} #linkedin" for row in range(60)] + ["the shop"]
    result = payoff.text(pl.DataFrame({"comment": texts}), search="shop", ngrams=1, min_texts=1)
    assert {term["term"] for term in result.tables["terms"]} == {"parcel", "box", "[link]", "#linkedin", "shop"}
    assert (result.rows["similarity"] > 0).all()


def test_copies_of_long_texts_are_no_evidence_for_noise():
    table = comments(150).with_columns(pl.col("comment") + " and that is all there is to say")
    result = payoff.text(pl.concat([table] * 8), target="noise")
    assert {"no-signal", "copies"} <= codes(result)


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from([*FILLER[:4], "the", "7", "<i>", "猫"]), max_size=5), min_size=1, max_size=9))
def test_any_texts_get_shares_that_add_up_or_a_refusal(texts):
    table = pl.DataFrame({"comment": [" ".join(text) for text in texts], "n": range(len(texts))})
    try:
        result = payoff.text(table, column="comment", topics=2, search="fillera")
    except payoff.InputError:
        return
    placed = result.rows.filter(pl.col("topic").is_not_null())
    assert placed.select(pl.col(r"^topic_\d$")).to_numpy().sum(axis=1) == pytest.approx(1)
    assert result.rows["similarity"].is_between(0, 1).all()
    assert "<i>" not in result.to_html().split("</main>")[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": 1}, "from 2 to 50"),
        ({"column": "comment", "target": "comment"}, "both the text"),
        ({"column": "noise"}, "holds no words"),
        ({"search": "the"}, "stop words"),
        ({"target": "theme", "where": "theme = 'app'"}, "two values"),
        ({"kind": "theme=text"}, "--column: comment or theme"),
    ],
)
def test_bad_input_names_the_remedy(options, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.text(comments(), **options)


def test_the_cloud_is_text_and_no_words_overlap(open_report):
    marks = open_report(payoff.text(comments())).locator(".chart .role-mark text")
    assert {"parcel", "invoice", "login"} <= set(marks.all_text_contents())
    boxes = marks.evaluate_all("marks => marks.map(mark => mark.getBoundingClientRect().toJSON())")
    for one, other in combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) < 2
