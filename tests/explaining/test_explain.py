import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
import pytest
from samples import customers, figure, findings

import payoff
from payoff.models.bayes import NaiveBayes
from payoff.models.linear import Linear
from payoff.models.predictors import LogOdds
from payoff.models.reasons.wording import reason_columns
from payoff.models.stored_rows import Neighbours, Scaling
from payoff.questions.predict.explain_presenting.workings import written_ratio
from payoff.tables.read import read_table

NEW = customers(40, seed=1)
FIXTURES = Path(__file__).parents[1] / "fixtures"


def total(rows):
    return rows.select(pl.sum_horizontal("starting_point", "^contribution_.*$", "remainder")).to_series()


def with_predictor(model, predictor):
    return msgspec.structs.replace(model, predictor=predictor)


@pytest.mark.parametrize("options", [{"target": "left", "base_rate": 0.05}, {"target": "plan"}, {"target": "usage"}])
def test_reasons_add_up_to_the_score_for_every_kind_of_target(options):
    model = payoff.train(customers(400, strength=3), **options).model
    rows = payoff.score(model, NEW, reasons=2).rows
    score = "prediction" if options["target"] == "usage" else "probability"
    np.testing.assert_allclose(total(rows), rows[score], atol=1e-8)
    assert (rows["contribution_1"].abs() >= rows["contribution_2"].abs()).all()
    one = payoff.explain(model, NEW, row=7, reasons=2)
    assert figure(one, score) == pytest.approx(rows[score][6])
    assert rows["reason_1"][6].startswith(one.tables["reasons"][0]["reason"] + " (")
    assert payoff.explain(model).tables["importance"][0]["name"] in payoff.explain(model, NEW).to_html()


def test_dates_blanks_and_large_categories_have_reasons():
    model, new = FIXTURES / "format-1-full.payoff", FIXTURES / "format-1-full.csv"
    rows = payoff.score(model, new, reasons=99).rows
    np.testing.assert_allclose(total(rows), rows["probability"], atol=1e-9)
    assert any(str(cell).startswith("usage is blank (") for cell in rows.row(0))
    assert payoff.explain(model).tables["effects"]
    assert payoff.explain(model, new, row=1).tables["reasons"]


def test_a_model_alone_shows_what_made_the_data(decision):
    result = payoff.explain(decision.model)
    assert [record["name"] for record in result.tables["importance"]] == ["usage", "months", "plan", "charge"]
    usage = [record["prediction"] for record in result.tables["effects"] if record["column"] == "usage"]
    assert usage[0] < 0.15 and usage[-1] > 0.6


def test_a_model_of_noise_has_no_reasons():
    model = payoff.train(customers(200, strength=0), target="left").model
    assert payoff.explain(model).headline.startswith("No column moves")
    assert payoff.score(model, NEW, reasons=1).rows["reason_1"].null_count() == len(NEW)
    assert payoff.explain(model, NEW.head(1)).tables == {"reasons": [], "turns": []}


def test_each_named_change_does_turn_the_decision(decision):
    turned = set()
    for place in range(5):
        row = NEW[place]
        result = payoff.explain(decision.model, row)
        for turn in result.tables["turns"]:
            changed = payoff.score(decision.model, row.with_columns(pl.lit(turn["to"]).alias(turn["column"]))).rows
            assert changed["act"][0] != result.rows["act"][0]
            assert changed["probability"][0] == pytest.approx(turn["score"], abs=1e-4)
            turned.add(turn["column"])
    assert {"usage", "charge"} <= turned


def test_a_row_is_found_by_number_or_identifier(decision):
    def found(table, **options):
        return payoff.explain(decision.model, table, **options)

    assert found(NEW, row="C1-00004").headline == found(NEW, row=5).headline
    numbered = NEW.with_columns(customer_id=pl.int_range(40, 0, -1))
    assert findings(found(numbered, row=1), "ambiguous-row")
    assert found(numbered, row=1, id="customer_id").headline.startswith("For row 40 (1)")
    for table, options, message in [
        (NEW, {"row": 41}, "from 1 to 40"),
        (pl.concat([NEW, NEW]), {"row": "C1-00000"}, "rows 1 and 41"),
        (None, {"row": 1}, "Name the table"),
        (NEW, {"row": 1, "reasons": -1}, "whole number"),
    ]:
        with pytest.raises(payoff.InputError, match=message):
            found(table, **options)


def test_a_linear_model_gives_its_weights_and_odds_ratios(decision):
    sources = np.array(decision.model.encoder.sources())
    weights = 0.5 * (sources == "usage") - 0.02 * (sources == "months")
    weights[np.flatnonzero(sources == "plan")] = [1, 0, 0]
    table = payoff.explain(with_predictor(decision.model, Linear(weights, 0.0))).tables["weights"]
    ratios = {(each["column"], each["change"]): each["odds_ratio"] for each in table}
    assert ratios["usage", "each 1 more"] == pytest.approx(np.exp(0.5))
    assert ratios["months", "each 1 more"] == pytest.approx(np.exp(-0.02))
    assert max(abs(each["weight"]) for each in table if each["column"] == "plan") == pytest.approx(1)


def test_an_evidence_lift_is_the_rate_with_the_value_over_the_base_rate():
    table = customers().select("left", basic=pl.col("plan").replace_strict({"basic": "in"}, default="out"))
    model, left = payoff.train(table, target="left").model, (table["left"] == "Yes").to_numpy()
    empty = NaiveBayes("bernoulli", np.array([0]), np.full(1, 0.5), np.zeros(2), *np.zeros((2, 2, 1)), 1e-9)
    bayes = empty.updated(model.encoder.encode(read_table(table, {})), 1.0 * left, np.ones(len(left)))
    top = payoff.explain(with_predictor(model, bayes)).tables["lifts"][0]
    assert (top["value"], top["lift"]) == ("in", pytest.approx(left[table["basic"] == "in"].mean() / left.mean()))


def test_a_stored_row_is_its_own_nearest_neighbour(decision):
    features = decision.model.encoder.encode(read_table(NEW, {})).astype(float)
    scaling = Scaling(features.mean(axis=0), features.std(axis=0))
    voters = Neighbours(scaling, scaling.placed(features), 1.0 * (NEW["left"] == "Yes").to_numpy(), np.ones(40), 5)
    result = payoff.explain(with_predictor(decision.model, LogOdds(voters, (0.1, 0.1))), NEW, row=3)
    first, row = result.tables["neighbours"][0], NEW.row(2, named=True)
    assert (first["distance"], first["outcome"]) == (0, row["left"])
    assert (first["values"]["plan"], first["values"]["months"]) == (row["plan"], str(row["months"]))
    assert sum(each["vote"] for each in result.tables["neighbours"]) == pytest.approx(1)


def test_explaining_loads_no_training_library():
    files = [str(FIXTURES / f"format-1-plain.{suffix}") for suffix in ("payoff", "csv")]
    calls = f"payoff.explain(*{files}).to_html(); payoff.explain(*{files}, row=1); payoff.score(*{files}, reasons=3)"
    program = f"import sys, payoff; {calls}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert not {"catboost", "sklearn", "scipy", "pandas"} & set(loaded.split())


def test_reasons_add_up_to_the_scores_that_a_backtest_shows(decision):
    shown = np.append(np.nan, np.linspace(0.1, 0.9, 39))
    rows = reason_columns(decision.model, read_table(NEW, {}), 2, shown)
    assert set(rows.row(0)) == {None}
    np.testing.assert_allclose(total(rows)[1:], shown[1:])


def test_awkward_names_ranks_and_derived_columns_are_explained_in_the_users_terms():
    def renamed(table):
        return table.rename({"usage": "^u.*$"}).with_columns(fee=pl.lit(2) * pl.col("charge"))

    reading = {"order": "plan=basic,plus,gold", "derive": "years=months / 12", "ignore": ["months", "fee"]}
    model = payoff.decide(renamed(customers(400, strength=3)), target="left", benefit="fee", cost=30, **reading).model
    rows = payoff.score(model, renamed(NEW), reasons=4).rows
    np.testing.assert_allclose(total(rows), rows["probability"], atol=1e-9)
    said = " ".join(map(str, rows.row(0)))
    assert f"plan is {NEW['plan'][0]} (" in said and "^u.*$ is " in said and "years is " in said
    for table in (None, renamed(NEW)):
        effects = payoff.explain(model, table).tables["effects"]
        assert [each["value"] for each in effects if each["column"] == "plan"] == ["basic", "plus", "gold"]
    assert "^u.*$" in {turn["column"] for turn in payoff.explain(model, renamed(NEW), row=1).tables["turns"]}


def test_an_effect_includes_a_lowest_value_that_most_rows_share():
    table = customers(400, strength=3).with_columns(pl.col("usage").clip(0))
    effects = payoff.explain(payoff.train(table, target="left", model="piecewise").model).tables["effects"]
    assert next(each["value"] for each in effects if each["column"] == "usage") == "0"


def test_an_odds_ratio_near_one_is_not_written_as_one():
    assert [written_ratio(ratio) for ratio in (1.000321, 1.0, 2.47512, 0.11761)] == ["1.00032", "1", "2.475", "0.1176"]
