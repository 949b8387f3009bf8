import datetime
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import by_name, customers, figure, findings, left, roles
from sklearn.metrics import mutual_info_score

import payoff


def named(result, code):
    return [set(finding.columns) for finding in findings(result, code)]


def warnings(result):
    return [finding.code for finding in result.findings if not finding.routine]


@pytest.fixture(scope="module")
def messy():
    table, random = customers(1000), np.random.default_rng(1)
    unknown = random.random(1000) < np.where(left(table), 0.4, 0.1)
    table = table.with_columns(
        age=np.where(random.random(1000) < 0.03, 999, random.integers(18, 80, 1000)),
        years=(pl.col("months") / 12).round(2),
        tier=pl.col("plan").replace_strict({"basic": "C", "plus": "A", "gold": "B"}),
        income=np.where(unknown, np.nan, random.normal(50, 9, 1000)),
        savings=np.where(unknown, np.nan, random.normal(50, 9, 1000)),
        spend=np.append(random.normal(100, 10, 999), 1e5),
        joined=pl.Series(random.integers(17000, 19000, 1000)).cast(pl.Date),
        status=pl.col("left").replace_strict({"Yes": "closed", "No": "open"}),
        remark=pl.format("we rang the family number {} about it", pl.int_range(1000)),
    )
    return pl.concat([table, table.head(7)])


def test_a_clean_table_has_nothing_to_check():
    result = payoff.audit(customers(), target="left")
    assert warnings(result) == []
    assert figure(result, "rows") == 800
    assert figure(result, "base_rate") == pytest.approx(left(customers()).mean())


def test_each_planted_fault_is_found_and_the_leak_comes_first(messy):
    result = payoff.audit(messy, target="left")
    assert warnings(result)[0] == "leak"
    assert "status" in result.headline
    assert (roles(result)["status"], roles(result)["customer_id"]) == ("ignored", "id")
    assert figure(result, "duplicate_rows") == 7
    assert named(result, "blank-code") == [{"age"}]
    assert named(result, "outliers") == [{"spend"}]
    assert named(result, "redundant-columns") == [{"plan", "tier"}, {"months", "years"}]
    assert named(result, "blanks-together") == [{"income", "savings"}]
    assert set.union(*named(result, "blank-predicts")) == {"income", "savings"}
    assert by_name(result.tables["columns"])["spend"]["max"] == 1e5


def test_amounts_that_only_share_their_zeros_are_not_redundant():
    random = np.random.default_rng(0)
    one, other = (random.random(1000) < 0.1) * random.lognormal(size=(2, 1000))
    result = payoff.audit(pl.DataFrame({"one": one, "other": other, "cents": 100 * one}))
    assert named(result, "redundant-columns") == [{"one", "cents"}]


def test_missing_mends_a_code(messy):
    result = payoff.audit(messy, missing="999")
    assert by_name(result.tables["columns"])["age"]["missing"] == (messy["age"] == 999).sum()
    assert named(result, "blank-code") == []


def test_equal_rows_in_a_narrow_table_are_put_down_to_chance():
    assert [each.routine for each in findings(payoff.audit(customers().select("plan", "left")), "duplicate-rows")] == [
        True
    ]


def test_the_fair_gain_is_not_fooled_by_many_values():
    table = customers().with_columns(
        noise=pl.Series(np.random.default_rng(5).integers(300, size=800)).cast(pl.String) + "x"
    )
    result = payoff.audit(table, target="left")
    columns = by_name(result.tables["columns"])
    for name in ("plan", "noise"):
        assert columns[name]["information_gain"] == pytest.approx(
            mutual_info_score(table[name], table["left"]) / np.log(2)
        )
    assert columns["noise"]["information_gain"] > columns["usage"]["information_gain"]
    assert columns["noise"]["fair_gain"] < columns["usage"]["fair_gain"] / 3
    rates = {row["value"]: row["rate"] for row in result.tables["outcomes"] if row["column"] == "plan"}
    assert rates["gold"] == pytest.approx(left(table.filter(plan="gold")).mean())


def test_noise_is_called_noise():
    assert "no-signal" in warnings(payoff.audit(customers(strength=0), target="left"))


def test_a_column_that_carries_the_skill_is_a_suspect():
    table = customers(2000)
    table = table.with_columns(duration=np.random.default_rng(3).normal(size=2000) + 2 * left(table))
    assert named(payoff.audit(table, target="left"), "suspected-leak") == [{"duration"}]
    assert {"duration"} not in named(payoff.audit(table, target="left", after="duration"), "suspected-leak")


def test_a_tie_is_not_refused():
    table = customers().with_columns(side=pl.Series(["left", "right"] * 400))
    assert figure(payoff.audit(table, target="side"), "base_rate") == 0.5


def test_against_names_what_differs_and_what_is_absent():
    other = customers(seed=1).filter(pl.col("months") > 30).drop("charge", "left")
    result = payoff.audit(customers(), target="left", against=other)
    assert (named(result, "drift"), named(result, "missing-column")) == ([{"months"}], [{"charge"}])
    assert named(payoff.audit(customers(), against=customers(seed=1)), "drift") == []


def test_base_rate_reweights_an_oversampled_history():
    whole, other = customers(4000, strength=2), customers(2000, seed=1, strength=2)
    history = pl.concat([whole.filter(left="Yes"), whole.filter(left="No").head(500)])
    assert named(payoff.audit(history, target="left", against=other), "drift")
    result = payoff.audit(history, target="left", against=other, base_rate=left(whole).mean())
    assert named(result, "drift") == []
    assert figure(result, "base_rate") == pytest.approx(left(whole).mean())


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"positive": "Yes"}, "--target"),
        ({"target": "charge", "base_rate": 0.1}, "--positive"),
        ({"weight": "plan"}, "row weights"),
        ({"against": pl.DataFrame({"other": [1, 2]})}, "same header"),
    ],
)
def test_bad_options_name_the_remedy(options, remedy):
    with pytest.raises(payoff.InputError, match=remedy):
        payoff.audit(customers(), **options)


@pytest.mark.parametrize("target", ["left", "plan", "usage"])
def test_the_page_draws_and_holds_no_identifier_or_free_text(messy, target, open_report):
    hostile = "</script><img src=x onerror=alert(1)>"
    table = messy.with_columns(pl.col("plan").replace("basic", hostile)).rename({"months": hostile})
    result = payoff.audit(
        table.drop("tier"), target=target, against=table.filter(pl.col("usage") > 0), keep="customer_id"
    )
    page = open_report(result)
    assert hostile in page.locator("main").inner_text()
    assert page.locator("img").count() == 0
    for text in (result.to_html(), result.to_json()):
        assert "C0-0" not in text
        assert "family number" not in text


def test_a_wide_tables_page_stays_small():
    result = payoff.audit(pl.DataFrame(np.random.default_rng(0).lognormal(size=(60, 700))))
    assert len(result.tables["columns"]) == 700
    assert len(result.to_html().encode()) < 1_500_000


CELLS = (
    st.integers(-2, 3),
    st.floats(-1e9, 1e9),
    st.sampled_from(["a", "b", "(other)", "NA"]),
    st.dates(datetime.date(1899, 1, 1), datetime.date(9999, 12, 31)),
)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(*(st.none() | cell for cell in CELLS)), min_size=1, max_size=30), st.sampled_from([None, *"abc"])
)
def test_any_small_table_is_audited_or_refused(rows, target):
    table = pl.DataFrame(rows, schema={"a": pl.Int64, "b": pl.Float64, "c": pl.String, "d": pl.Date}, orient="row")
    try:
        result = payoff.audit(table, target=target, against=table.head(3))
    except payoff.InputError:
        assert target or table.null_count().row(0) == (len(rows),) * 4
    else:
        assert result.headline.split(". ")[0] in result.to_html()
        assert " nan" not in result.to_json()


def test_no_training_library_is_loaded(tmp_path):
    customers().write_csv(tmp_path / "t.csv")
    script = "import payoff, sys; payoff.audit('t.csv', target='left').to_html(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert not {"catboost", "sklearn", "pandas"} & set(loaded.stdout.split())


def page_of(result, folder):
    result.save(folder)
    return (folder / "report.html").read_text()


def test_a_blank_level_has_one_pair_of_brackets(tmp_path):
    place = np.arange(600)
    frame = pl.DataFrame(
        {"plan": ["a", "b", None] * 200, "won": np.where(place % 3 == 2, place % 5 > 0, place % 5 == 0)}
    )
    assert "to 80% (blank)." in page_of(payoff.audit(frame, target="won"), tmp_path)


def test_an_interval_too_narrow_to_write_is_given_as_a_margin(tmp_path):
    page = page_of(payoff.audit(pl.DataFrame({"won": np.arange(100_000) % 100 < 37}), target="won"), tmp_path)
    assert "37% to 37%" not in page
    assert "give or take 0.3 points" in page


def test_a_given_base_rate_is_not_said_to_be_the_tables():
    assert "in 2% of the population" in payoff.audit(customers(200), target="left", base_rate=0.02).headline


def test_a_derived_column_is_made_and_compared_in_the_other_table_too():
    other = customers(300, seed=1).with_columns(pl.col("months") + 100)
    result = payoff.audit(customers(300), against=other, derive="years=months/12")
    assert not findings(result, "missing-column")
    assert "years" in set().union(*named(result, "drift"))


def test_free_text_is_a_predictor_before_a_target_is_named():
    reviews = pl.DataFrame({"review": [f"it broke on day {day} and nobody came" for day in range(40)]})
    assert payoff.audit(reviews).tables["columns"][0]["role"] == "predictor"
