"""`effect` as a user meets it: what it finds, what it says, and what it refuses."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from effect_worlds import DESIGNED, confounded, cut_off, nudged, panel
from pytest import approx

import payoff

OFFERS, BY_OFFER, GAIN = confounded(0)
STORES, BY_STORE, _ = panel(0)
LETTERS, BY_LETTER, _ = nudged(0)
SCORES, BY_SCORE, _ = cut_off(0)


def codes(result):
    return {finding.code: finding for finding in result.findings}


def holds(figure, truth):
    return figure.low < truth < figure.high


def test_adjusting_finds_what_the_naive_comparison_misses():
    result = payoff.effect(OFFERS, **BY_OFFER)
    figures = result.figures
    assert holds(figures["effect"], GAIN) and holds(figures["effect_on_all"], 1) and not holds(figures["naive"], GAIN)
    assert codes(result)["adjusted-for-all"].columns == ("a", "b", "c", "shop")
    assert result.tables["balance"][0]["before"] > 0.5 > 0.15 > abs(result.tables["balance"][0]["after"])
    assert figures["robustness"].value > figures["interval_robustness"].value > 0


def test_the_tails_that_the_models_flatten_are_matched():
    chance = np.random.default_rng(0)
    hidden = chance.normal(size=3000)
    treated = chance.random(3000) < 1 / (1 + np.exp(-hidden))
    table = pl.DataFrame({"income": np.exp(2 * hidden), "offer": treated, "y": hidden**3 + chance.normal(0, 0.1, 3000)})
    assert abs(payoff.effect(table, **BY_OFFER).figures["effect"].value) < 0.05


def test_a_column_that_gives_the_outcome_away_is_kept_and_priced():
    table = OFFERS.head(200).select("a", "offer", "y").with_columns(billed=pl.col("y") * 1.2)
    result = payoff.effect(table, **BY_OFFER)
    without = payoff.effect(table, **BY_OFFER, after="billed").figures["effect"]
    assert "billed" in result.provenance["adjusted_for"]
    assert f"pass --after billed: then the effect is {without}" in result.headline


@pytest.mark.parametrize("name", DESIGNED)
def test_each_design_finds_the_truth_and_states_its_assumptions(name):
    table, options, truth = DESIGNED[name](0)
    result = payoff.effect(table, **options)
    assert abs(result.figures["effect"].value - truth) < 3 * result.figures["standard_error"].value
    assert len(result.tables["assumptions"]) >= 2 and "naive comparison" in result.headline


@pytest.mark.parametrize("world", [panel, nudged, cut_off])
def test_each_page_draws_and_keeps_text_as_text(world, open_report):
    table, options, _ = world(0)
    name = "<script>alert(1)</script>"
    page = open_report(payoff.effect(table.rename({"y": name}), **options | {"target": name}), width=375)
    assert name in page.locator("h1").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_quarters_typed_as_text_compare_in_time_order_wherever_they_are_named():
    quarters = [f"Q{week % 4 + 1}{2010 + week // 4}" for week in STORES["week"]]
    table = STORES.with_columns(week=pl.Series(quarters), chosen=pl.col("refit").max().over("store")).drop("refit")
    condition, expected = "chosen = 1 and week >= 'Q22011'", payoff.effect(STORES, **BY_STORE).figures["effect"].value
    for asked in (
        {"treatment": condition},
        {"treatment": "chosen", "start": "Q22011"},
        {"treatment": "on", "derive": f"on={condition}"},
    ):
        assert payoff.effect(table.reverse(), **BY_STORE | asked).figures["effect"].value == approx(expected)


def test_dates_are_periods_too():
    days = pl.Series([date(2024, 1, 1) + timedelta(7 * week) for week in STORES["week"]])
    table = STORES.with_columns(week=days, refit=pl.col("refit").max().over("store"))
    result = payoff.effect(table, **BY_STORE, start="2024-02-05")
    assert result.figures["effect"].value == approx(payoff.effect(STORES, **BY_STORE).figures["effect"].value)
    assert "in 2024-02-05" in str(result.tables["assumptions"])


def test_with_no_treatment_the_side_comes_from_a_column_or_is_stated():
    asked = BY_SCORE | {"treatment": None}
    found, upper = (payoff.effect(table, **asked) for table in (SCORES, SCORES.drop("aid")))
    assert found.figures["effect"].value == approx(-upper.figures["effect"].value)
    assert holds(found.figures["effect"], 0.5)
    assert "--treatment 'score < 600'" in codes(upper)["treatment-chosen"].message


@pytest.mark.parametrize("condition", ["score > 20", "score >= 20"])
def test_rows_at_the_cutoff_go_to_their_own_side(condition):
    score = np.arange(2000) % 41
    table = pl.DataFrame({"score": score, "y": 0.1 * score + 3 * (score >= 20 + (condition == "score > 20"))})
    result = payoff.effect(table, target="y", treatment=condition, running="score", cutoff=20)
    assert result.figures["effect"].value == approx(3)
    assert "first_stage" not in result.figures and "bunching" not in codes(result)


def test_rows_with_blanks_are_counted_and_never_taken_as_untreated():
    table = LETTERS.with_columns(pl.when(pl.int_range(pl.len()) >= 7).then("visits"))
    result = payoff.effect(table, **BY_LETTER | {"treatment": "visits > 0"})
    assert result.figures["rows"].value == 993
    assert "7 rows" in codes(result)["unusable-rows"].message


def test_another_jump_at_the_cutoff_is_reported():
    table = SCORES.with_columns(age=5 * pl.col("aid") + np.random.default_rng(0).normal(size=len(SCORES)))
    assert codes(payoff.effect(table, **BY_SCORE))["other-jumps"].columns == ("age",)


STEERED = cut_off(0, rows=8000)[0].filter(~pl.col("score").is_between(600, 615) | (pl.int_range(pl.len()) % 5 == 0))
REFUSALS = [
    (OFFERS, BY_OFFER | {"treatment": None}, "with --treatment"),
    (OFFERS, BY_OFFER | {"treatment": "a"}, "--treatment 'a > "),
    (OFFERS, BY_OFFER | {"treatment": "shop"}, "one effect is measured at a time"),
    (OFFERS, BY_OFFER | {"treatment": "shop = 'moon'"}, "true of no row"),
    (OFFERS, BY_OFFER | {"adjust": "y"}, "another part too"),
    (OFFERS.select("y", "offer"), BY_OFFER, "no other column"),
    (OFFERS.head(30), BY_OFFER, "needs 20 of each"),
    (OFFERS.head(400).with_columns(source=pl.col("offer") + 5), BY_OFFER, "--after source"),
    (SCORES.head(600), {"target": "y", "treatment": "aid"}, "--running and --cutoff"),
    (STORES, BY_STORE | {"group": None}, "Add --group"),
    (STORES, BY_STORE | {"instrument": "week"}, "different designs"),
    (STORES.with_columns(pl.col("refit").max().over("store")), BY_STORE, "--start"),
    (STORES, BY_STORE | {"treatment": "week >= 5"}, "fewer than 3 values of store"),
    (STORES.with_columns(copy="refit"), BY_STORE | {"adjust": "copy"}, "moves with the treatment"),
    (STORES.with_columns(week=pl.Series(["wet", "dry"] * 150)), BY_STORE, "--order"),
    (panel(0, drift=0.6)[0], BY_STORE, "not parallel"),
    (nudged(0, pull=0)[0], BY_LETTER, "too weak"),
    (LETTERS.with_columns(copy="letter"), BY_LETTER, "too weak"),
    (LETTERS, BY_LETTER | {"instrument": "visits"}, "its own instrument"),
    (LETTERS, BY_LETTER | {"instrument": "age > 0"}, "--derive 'marked=age > 0' --instrument marked"),
    (SCORES, BY_SCORE | {"cutoff": 0}, "Check --cutoff"),
    (SCORES, BY_SCORE | {"bandwidth": 0.01}, "--bandwidth leaves too few"),
    (cut_off(0, obeyed=0)[0], BY_SCORE, "does not clearly jump"),
    (STEERED, BY_SCORE, "manipulated"),
]


@pytest.mark.parametrize(("table", "options", "reason"), REFUSALS, ids=[case[2] for case in REFUSALS])
def test_a_design_that_the_data_cannot_bear_is_refused(table, options, reason):
    with pytest.raises(payoff.InputError, match=reason):
        payoff.effect(table, **options)


def test_a_column_that_gives_away_the_treatment_is_refused_before_any_learning(monkeypatch):
    monkeypatch.delattr("payoff.methods.causal.effects.adjustment.run_race")
    table = OFFERS.with_columns(source=pl.Series(["survey", "trial"]).gather(OFFERS["offer"]))
    with pytest.raises(payoff.InputError, match="--after source"):
        payoff.effect(table, **BY_OFFER)
