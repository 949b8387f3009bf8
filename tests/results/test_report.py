import json
import re

import polars as pl
import pytest
from samples import MONEY, customers, figure

import payoff
from payoff import words


def slide(page, name, value):
    page.locator(f"input[name={name}]").fill(str(value))
    return page.locator("output[name=verdict]").inner_text()


def count_in(verdict):
    return int(re.search(r"about ([\d,]+)", verdict)[1].replace(",", ""))


def test_the_first_screen_holds_the_decision_the_curve_and_the_baselines(decision, open_report):
    page = open_report(decision)
    assert decision.headline.startswith(page.locator("h1").inner_text())
    for card in (".stakesexplorer-card .chart", ".bars-card"):
        box = page.locator(card).first.bounding_box()
        assert box["y"] + box["height"] <= 800
    assert page.locator(".chart svg").count() == page.locator(".chart").count() >= 9
    assert all(sentence.endswith(".") for sentence in page.locator("article:has(.chart) .says").all_inner_texts())


@pytest.mark.parametrize("options", [{}, {"budget": 3000, "apply": customers(500, seed=1)}], ids=["backtest", "apply"])
def test_the_curves_point_is_the_headlines(open_report, options):
    result = payoff.decide(customers(), target="left", **MONEY, **options)
    label = f"{figure(result, 'targeted'):,} rows earn {words.rounded(figure(result, 'profit'))}"
    assert label in open_report(result).locator(".chart").first.text_content()


def test_sliders_give_about_what_a_rerun_would(decision, open_report):
    page = open_report(decision)
    dearer = payoff.decide(customers(), target="left", benefit=MONEY["benefit"], cost=60)
    assert count_in(slide(page, "cost", 200)) == pytest.approx(figure(dearer, "targeted"), abs=6)
    assert count_in(slide(page, "budget", 10)) == 0.1 * 800 * 30 / 60
    assert "would lose" in slide(page, "benefit", 10)


def test_users_text_stays_text(open_report):
    hostile = "</script><img src=x onerror=alert(1)>\"'\\{{7*7}}"
    table = (
        customers()
        .with_columns(pl.col("plan").replace("basic", hostile))
        .rename({"usage": hostile, "left": hostile + "?"})
    )
    result = payoff.decide(table, target=hostile + "?", **MONEY, action="<b>\x1b[31mCall")
    page = open_report(result)
    assert hostile in page.locator("main").inner_text()
    assert page.locator("img, h1 b").count() == 0
    assert "\x1b" not in str(result)


def test_the_json_is_the_dictionary(decision):
    assert json.loads(decision.to_json()) == decision.to_dict()
