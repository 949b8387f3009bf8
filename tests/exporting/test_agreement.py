from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
import pytest
import sqlglot
from engines import fetch, load
from samples import MONEY, borrowers, customers, paired

import payoff
from payoff.deploy.sql.dialects import DIALECTS
from payoff.deploy.sql.query import write_query
from payoff.models.file import as_model
from payoff.models.formulas import Formula
from payoff.models.linear import Linear
from payoff.models.predictors import PairRates, forms_in
from payoff.models.trees import SymmetricTrees

FIXTURES = Path(__file__).parents[1] / "fixtures"
ODD = 'it\'s "odd" \\ `; --'


def rich(rows=500, seed=0):
    random, frame = np.random.default_rng(seed), customers(rows, seed)
    joined = [datetime(2019, 1, 1) + timedelta(minutes=int(n)) for n in random.integers(0, 3e6, rows)]
    return frame.with_columns(
        pl.Series(ODD, random.choice([ODD, "Élan", "m²", "7", "a\\b"], rows)),
        pl.Series("usage", np.where(random.random(rows) < 0.1, np.nan, frame["usage"]), nan_to_null=True),
        town=pl.Series([f"town {n}" for n in random.integers(0, 70, rows)]),
        size=pl.Series(random.choice(["low", "mid", "high"], rows)),
        spend=pl.Series(random.lognormal(3, 1.5, rows).round(2)),
        joined=pl.Series(joined),
        seen=pl.Series(joined).dt.date().shuffle(seed),
    )


def untidy(frame):
    """All text, with other spellings, blanks and unseen values."""
    random, columns = np.random.default_rng(0), []
    for column in frame.cast(pl.String):
        column = (column.str.to_uppercase() + " ").zip_with(pl.Series(random.random(len(column)) < 0.2), column)
        for odd in (None, "", " ", "NULL", "new", "-999"):
            column = column.scatter(random.integers(0, len(column), 2), odd)
        columns.append(column)
    return pl.DataFrame(columns)


@pytest.fixture(scope="module")
def whole():
    options = {"order": "size=low,mid,high", "derive": "each=charge / (months - 1)", "missing": "-999"}
    benefit = "2 * Charge + 9 * (plan = 'Gold' and not size < 'mid') + (seen > '2021-01-01' or usage > '1')"
    money = {"benefit": benefit, "cost": "20 + months / 9", "budget": 2000, "capacity": 80}
    return payoff.decide(rich(), target="left", impute="model", **options, **money).model


def test_the_whole_encoder_and_policy_agree_on_typed_columns_and_on_text(whole, agree):
    assert 0 < agree(whole, rich(150, 1))["act"].sum() < 150
    agree(whole, untidy(rich(150, 1)))


def test_a_linear_model_shows_any_slip_in_any_feature(agree):
    agree(payoff.train(rich(), target="charge", model="linear", impute="model").model, untidy(rich(150, 1)))


@pytest.mark.parametrize(
    ("learner", "target"),
    [
        *(("blend", "charge"), ("majority", "plan"), ("tree", "plan"), ("forest", "left")),
        *(("svm", "left"), ("neural", "left"), ("bayes", "plan"), ("multinomial-nb", "left")),
    ],
)
def test_each_form_and_outcome_agrees(learner, target, agree):
    agree(payoff.train(customers(120), target=target, model=learner, validation=2).model, untidy(customers(60, 1)))


def test_an_amount_known_only_afterwards_is_estimated(agree):
    history = customers(200).with_columns(gift=pl.col("charge") * (pl.col("left") == "Yes"))
    model = payoff.decide(history, target="left", benefit="gift", after="gift", cost=20, model="stump").model
    assert model.policy.stakes.estimated
    agree(model, customers(60, 1))


@pytest.mark.parametrize("dropped", [[], ["customer_id"]])
def test_ties_at_the_cutoff_fall_the_same_way(dropped, agree):
    history = customers(300).drop(dropped)
    model = payoff.decide(
        history, target="left", benefit=100, cost=5, capacity=30, model="stump", seed=3, apply=history
    ).model
    new = untidy(customers(100, 1).drop(dropped))
    scored = agree(model, pl.concat([new, new.head(10)]).head(110))
    assert 0.05 < scored.filter(pl.col("probability") == pl.col("probability").max())["act"].mean() < 0.6


def test_the_default_model_of_many_classes_agrees(agree):
    history = customers(150).with_columns(band=pl.format("band {}", pl.col("months") // 20)).drop("left")
    model = payoff.train(history, target="band", ignore="months", validation=2).model
    agree(model, customers(30, 1))


def test_a_model_of_effects_agrees(agree):
    random, trial = np.random.default_rng(0), customers(900).drop("left")
    arm = random.choice(["none", "call", "mail"], len(trial))
    effect = 0.5 * ((arm == "call") & (trial["usage"] > 0).to_numpy()) + 0.25 * (arm == "mail")
    trial = trial.with_columns(arm=pl.Series(arm), bought=pl.Series(random.random(len(trial)) < 0.1 + effect))
    options = {"treatment": "arm", "control": "none", "value": "charge", "cost": 10, "budget": 4000}
    scored = agree(payoff.uplift(trial, target="bought", **options).model, untidy(customers(80, 1)))
    assert scored["action"].n_unique() > 1


def test_values_on_a_split_go_the_same_way(agree):
    model = payoff.train(customers(300).select("usage", "left"), target="left", model="boosting").model
    borders = next(form for form in forms_in(model.predictor) if isinstance(form, SymmetricTrees)).split_borders
    above = np.nextafter(borders, np.float32(np.inf)).astype(float)
    agree(
        model,
        pl.DataFrame(
            {"usage": np.concatenate([borders + share * (above - borders) for share in (0, 0.4, 0.5, 0.6, 1)])}
        ),
    )


def test_trees_too_long_for_the_engine_go_in_a_table_of_leaves(engines, tmp_path):
    model, new, duck = payoff.decide(customers(), target="left", **MONEY).model, customers(50, 1), engines["duckdb"]
    new = pl.concat([new, new])
    query = write_query(model, replace(DIALECTS["duckdb"], most_bytes=40_000), "customers")
    query.leaves.write_csv(tmp_path / "leaves.csv")
    duck.execute("CREATE TABLE customers_payoff_leaves AS FROM read_csv(?)", [str(tmp_path / "leaves.csv")])
    load(duck, new)
    assert query.size <= 40_000
    assert fetch(duck, query.sql)["probability"] == pytest.approx(
        payoff.score(model, new).rows["probability"], abs=1e-9
    )


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
def test_the_warehouses_queries_parse_and_keep_names_whole(dialect, whole):
    (tree,) = sqlglot.parse(write_query(whole, replace(DIALECTS[dialect], most_bytes=250_000), "a.b").sql, dialect)
    assert ODD in {column.name for column in tree.find_all(sqlglot.exp.Column)}
    assert ODD in {literal.name for literal in tree.find_all(sqlglot.exp.Literal)}


def test_a_long_model_needs_a_folder_for_its_leaves(tmp_path):
    random, model = np.random.default_rng(0), as_model(FIXTURES / "format-1-plain.payoff")
    leaves, questions = random.normal(size=(1500, 64)), np.zeros((1500, 6), int)
    model = msgspec.structs.replace(
        model, predictor=SymmetricTrees(np.zeros(1, int), np.ones(1), questions, leaves, leaves, 0)
    )
    with pytest.raises(payoff.InputError, match="Add --out"):
        payoff.export(model, sql="bigquery")
    result = payoff.export(model, sql="bigquery", out=tmp_path)
    assert pl.read_csv(tmp_path / "leaves.csv").height == 1500
    assert "`customers_payoff_leaves`" in sqlglot.parse_one(result.document, "bigquery").sql("bigquery")


@pytest.fixture(scope="module")
def with_pairs():
    return payoff.train(paired(), target="bought", effort="quick").model


def test_pairs_of_columns_agree(with_pairs, agree):
    assert any(isinstance(form, PairRates) for form in forms_in(with_pairs.predictor))
    agree(with_pairs, untidy(paired(150, 1)))


@pytest.mark.parametrize("operation", ["share", "product", "sum", "difference"])
def test_formulas_agree_on_ordinary_and_extreme_amounts(operation, agree):
    model = payoff.train(borrowers(200), target="failed", model="linear").model
    income, _, age = model.encoder.blocks
    formula = Formula(operation, (0, 2), (income.log_unit, age.log_unit))
    weights = np.array([0, 0, 0, {"share": 1, "product": 1e-7}.get(operation, 1e-5)])
    model = msgspec.structs.replace(model, predictor=PairRates((), Linear(weights, 0.0), (formula,)))
    extremes = pl.DataFrame({"income": [0, -5e4, 1e25, 1e-40, None], "age": [0, 30, 1e25, 1e-40, 0.0]}, strict=False)
    new = pl.concat([borrowers(40, 1), extremes.cast(float)], how="diagonal")
    assert income.log_unit
    assert agree(model, new)["probability"].n_unique() > 30
