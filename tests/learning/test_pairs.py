import msgspec
import numpy as np
import polars as pl
import pytest
from samples import figure, paired

import payoff
from payoff.models.checks import check_model
from payoff.models.pairs import Pair
from payoff.models.predictors import PairRates, forms_in
from payoff.models.reasons.contributions import Explainer
from payoff.tables.read import read_table


def pair_forms(model):
    return [form for form in forms_in(model.predictor) if isinstance(form, PairRates)]


@pytest.fixture(scope="module")
def trained():
    return payoff.train(paired(), target="bought")


def test_a_cell_is_the_sum_of_the_strides_of_the_questions_that_hold():
    pair = Pair(np.array([0, 1, 2, 2]), np.float32([0.5, 0.5, 10, 20]), np.array([3, 6, 1, 1]), np.arange(9) / 10)
    rows = np.float32([[0, 0, 10], [1, 0, 15], [0, 1, 25], [1, 1, 25]])
    assert pair.values(rows).tolist() == [0, 0.4, 0.8, 0.8]


def test_the_planted_pair_is_found_in_every_fold_and_beats_plain_boosting(trained):
    sources = np.array(trained.model.encoder.sources())
    found = [{frozenset(sources[pair.features]) for pair in form.pairs} for form in pair_forms(trained.model)]
    assert found == 4 * [{frozenset(["shop", "month"])}]
    plain = payoff.train(paired(), target="bought", model="boosting")
    assert figure(trained, "log_loss") < figure(plain, "log_loss")


def test_the_held_out_loss_is_that_of_new_rows(trained):
    new = paired(20_000, seed=1)
    chance = payoff.score(trained.model, new).rows["probability"].to_numpy()
    loss = -np.log(np.where(new["bought"] == 1, chance, 1 - chance)).mean()
    assert trained.figures["log_loss"].low - 0.02 < loss < trained.figures["log_loss"].high


@pytest.mark.parametrize("copies", [1, 4])
def test_noise_yields_no_pair_though_rows_are_copied(copies):
    noise = pl.concat([paired(2400 // copies, strength=0)] * copies)
    result = payoff.train(noise, target="bought", model="blend")
    assert not any(form.pairs for form in pair_forms(result.model))
    assert result.figures["auc"].low < 0.5


def test_reasons_add_up_and_go_to_both_columns(trained):
    model, table = trained.model, read_table(paired(200, seed=2), {})
    features, explainer = model.encoder.encode(table), Explainer(model)
    parts = explainer.contributions(features)
    assert parts.start + parts.shares.sum(axis=0) == pytest.approx(model.predict(features))
    sizes = dict(zip(explainer.names, np.abs(parts.shares).mean(axis=1), strict=True))
    assert min(sizes["shop"], sizes["month"]) > 3 * sizes["age"]


def test_a_pair_that_names_a_missing_feature_is_refused(trained):
    form = pair_forms(trained.model)[0]
    broken = msgspec.structs.replace(form.pairs[0], features=form.pairs[0].features + 500)
    with pytest.raises(ValueError, match="feature"):
        check_model(msgspec.structs.replace(trained.model, predictor=msgspec.structs.replace(form, pairs=(broken,))))
