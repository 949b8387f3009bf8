import numpy as np
import polars as pl
import pytest
from samples import MONEY, by_name, customers, findings, roles
from sklearn.impute import KNNImputer

import payoff
from payoff.learning.encoding import fit_encoder
from payoff.tables.read import read_table

TABLE = customers()
RANDOM = np.random.default_rng(3)
BLANK = RANDOM.random(800) < 0.3
TWIN = TABLE["usage"].to_numpy() + RANDOM.normal(0, 0.1, 800)
GAPPY = TABLE.with_columns(twin=TWIN, usage=pl.when(pl.Series(~BLANK)).then("usage"))


def encoded(table, impute="median"):
    table = read_table(table, {})
    return fit_encoder(table, table.fields(), impute=impute).encode(table)


@pytest.mark.parametrize(("impute", "fill"), [("median", 2), ("mean", 3), ("mode", 1)])
def test_a_blank_gets_a_typical_value_and_a_marker(impute, fill):
    assert encoded(pl.DataFrame({"x": [1, 1, 2, 3, 8, None]}), impute)[-1].tolist() == [fill, 1]


def test_neighbours_agree_with_scikit_learn_and_a_model_recovers_the_value():
    pair = GAPPY.select("usage", "twin")
    theirs = KNNImputer(n_neighbors=10).fit_transform(pair.to_numpy())[:, 0]
    np.testing.assert_allclose(encoded(pair, "neighbours")[:, 0], theirs, atol=1e-5)
    np.testing.assert_allclose(encoded(pair, "model")[:, 0], TABLE["usage"], atol=0.4)


@pytest.mark.parametrize("impute", ["neighbours", "model"])
def test_an_imputer_is_saved_and_its_effect_shown(impute, tmp_path):
    result = payoff.decide(GAPPY, target="left", **MONEY, impute=impute, apply=GAPPY, out=tmp_path)
    assert "in place of the median changes the log loss by" in findings(result, "imputation")[0].message
    assert bool(findings(result, "holds-rows")) == (impute == "neighbours")
    row = int(BLANK.argmax())
    assert payoff.score(tmp_path, GAPPY[row]).rows.equals(result.rows.sort("customer_id")[row])


def test_a_long_tail_is_logged_and_traced_to_its_column():
    result = payoff.decide(TABLE.with_columns(usage=(2 * pl.col("usage")).exp()), target="left")
    assert by_name(result.tables["columns"])["usage"]["prepared"] == "logarithm"
    assert result.tables["drivers"][0]["name"] == "usage"


def test_a_derived_column_is_learned_from_priced_and_made_again_at_scoring(tmp_path):
    new, derive = customers(50, seed=1).drop("left"), ["yearly=12 * charge", "rate=usage / months"]
    result = payoff.decide(TABLE, target="left", derive=derive, benefit="yearly / 6", cost=30, apply=new, out=tmp_path)
    assert roles(result)["rate"] == "predictor"
    assert payoff.score(tmp_path, new).rows.equals(result.rows.sort("customer_id"))
    with pytest.raises(payoff.InputError, match="lacks usage"):
        payoff.score(tmp_path, new.drop("usage"))


def test_a_column_derived_from_a_later_one_is_not_a_predictor():
    result = payoff.decide(TABLE, target="left", after="usage", derive="double=2 * usage")
    assert roles(result)["double"] == "ignored"


def test_where_keeps_rows_of_both_tables():
    result = payoff.decide(TABLE, target="left", where="plan = 'gold'", apply=customers(90, seed=1))
    assert result.rows["plan"].unique().to_list() == ["gold"]
    assert len(findings(result, "where")) == 2
    with pytest.raises(payoff.InputError, match="no row"):
        payoff.decide(TABLE, target="left", where="plan = 'iron'")
