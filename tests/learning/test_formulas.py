import msgspec
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import borrowers, figure

import payoff
from payoff.learning.lessons import Examples
from payoff.learning.pairs import Span, learn_pairs
from payoff.learning.tasks import Binary
from payoff.models.checks import check_model
from payoff.models.formulas import Formula
from payoff.models.predictors import PairRates, forms_in
from payoff.models.reasons.contributions import Explainer
from payoff.tables.read import read_table

WORKED = {"share": [0.75, -0.2, 0], "product": [3, -4, 0], "sum": [4, 3, 0], "difference": [2, -5, 0]}
FEATURES = st.floats(-(2.0**99), 2.0**99, width=32)


def with_formulas(model):
    return [form for form in forms_in(model.predictor) if isinstance(form, PairRates) and form.formulas]


@pytest.fixture(scope="module")
def trained():
    return payoff.train(borrowers(), target="failed")


@pytest.mark.parametrize("operation", WORKED)
def test_worked_values_in_the_columns_own_units(operation):
    rows = np.column_stack([np.arcsinh(np.array([3, -1, 0]) / 2), [1, 4, 0]]).astype(np.float32)
    assert Formula(operation, (0, 1), (2.0, None)).values(rows) == pytest.approx(WORKED[operation], rel=1e-6)


@given(st.sampled_from(list(WORKED)), FEATURES, FEATURES, st.sampled_from([None, 1e-9, 1e9]))
def test_any_features_give_a_finite_value(operation, one, other, unit):
    assert np.isfinite(Formula(operation, (0, 1), (unit, unit)).values(np.float32([[one, other]]))).all()


def test_the_planted_ratio_is_found_in_every_fold_and_beats_plain_boosting(trained):
    sources, best = trained.model.encoder.sources(), [form.formulas[0] for form in with_formulas(trained.model)]
    found = [(formula.operation, {sources[feature] for feature in formula.features}) for formula in best]
    assert found == 4 * [("share", {"debt", "income"})]
    plain = payoff.train(borrowers(), target="failed", model="boosting")
    assert figure(trained, "log_loss") < 0.95 * figure(plain, "log_loss")


def test_the_held_out_loss_is_that_of_new_rows(trained):
    new = borrowers(20_000, seed=1)
    chance = payoff.score(trained.model, new).rows["probability"].to_numpy()
    loss = -np.log(np.where(new["failed"] == 1, chance, 1 - chance)).mean()
    assert trained.figures["log_loss"].low < loss < trained.figures["log_loss"].high


@pytest.mark.parametrize("copies", [1, 4])
def test_noise_earns_nothing_though_rows_are_copied(copies):
    result = payoff.train(pl.concat([borrowers(2400 // copies, strength=0)] * copies), target="failed", model="blend")
    assert result.figures["auc"].low < 0.5
    assert copies > 1 or not with_formulas(result.model)


@pytest.mark.parametrize("seed", range(3))
def test_one_strong_number_makes_no_formula_with_a_bystander(seed):
    random = np.random.default_rng(seed)
    x, year, score = random.normal(size=15_000), random.integers(2015, 2025, 15_000), random.normal(650, 60, 15_000)
    truth = 1.0 * (random.random(15_000) < 1 / (1 + np.exp(-2 * x)))
    rows = Examples(np.column_stack([x, year, score]).astype(np.float32), truth, np.ones(15_000))
    spans = [Span(range(place, place + 1), is_amount=True) for place in range(3)]
    assert learn_pairs(rows, Binary(), spans, np.arange(15_000), 0)[1] is None


def test_reasons_add_up_and_go_to_both_columns(trained):
    model = trained.model
    features, explainer = model.encoder.encode(read_table(borrowers(200, seed=2), {})), Explainer(model)
    parts = explainer.contributions(features)
    assert parts.start + parts.shares.sum(axis=0) == pytest.approx(model.predict(features))
    sizes = dict(zip(explainer.names, np.abs(parts.shares).mean(axis=1), strict=True))
    assert min(sizes["debt"], sizes["income"]) > 3 * sizes["age"]


@pytest.mark.parametrize("damage", [{"features": (0, 500)}, {"features": (-1, 0)}, {"log_units": (0.0, None)}])
def test_a_damaged_formula_is_refused(trained, damage):
    form = with_formulas(trained.model)[0]
    broken = (msgspec.structs.replace(form.formulas[0], **damage), *form.formulas[1:])
    with pytest.raises(ValueError, match=r"feature|unit"):
        check_model(msgspec.structs.replace(trained.model, predictor=msgspec.structs.replace(form, formulas=broken)))
