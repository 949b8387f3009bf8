import numpy as np
import polars as pl
import pytest
from samples import borrowers

import payoff
from payoff.learning.reserve import blend_with_reserve, has_fine_detail
from payoff.learning.tasks import Binary
from payoff.models.branching import Trees
from payoff.models.predictors import forms_in


def districts(rows=2400, seed=0):
    """Small patches of a map, in each of which all buy or none do."""
    centres = np.random.default_rng(99).random((120, 2))
    places = np.random.default_rng(seed).random((rows, 2)).round(4)
    nearest = ((places[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    return pl.DataFrame({"east": places[:, 0], "north": places[:, 1], "bought": nearest % 2})


def has_forest(result):
    return any(isinstance(form, Trees) for form in forms_in(result.model.predictor))


@pytest.mark.parametrize(
    ("rounds", "best", "rows", "expected"),
    [(200, 0.95, 5000, True), (50, 0.5, 5000, False), (200, 0.99, 5000, False), (200, 0.95, 20_000, False)],
)
def test_fine_detail_is_a_long_race_with_a_clear_lead(rounds, best, rows, expected):
    assert has_fine_detail(np.linspace(2, best, rounds), np.array([1.5, 1]), rows) is expected


@pytest.mark.parametrize(("strength", "is_called", "stays"), [(1, True, True), (1, False, False), (0.05, True, False)])
def test_the_reserve_stays_only_if_called_and_of_clear_use(strength, is_called, stays):
    random = np.random.default_rng(0)
    raw = random.normal(size=(5000, 2))
    truth = 1.0 * (random.random(5000) < 1 / (1 + np.exp(-raw @ [1, strength])))
    mix, _ = blend_with_reserve(raw, truth, np.ones(5000), Binary(), [1, 1], is_called=is_called)
    assert mix == pytest.approx([1, int(stays)], abs=0.15)
    assert (mix[-1] > 0) == stays


def test_a_forest_joins_on_a_map_and_its_held_out_loss_is_not_flattering():
    result, new = payoff.train(districts(), target="bought"), districts(10_000, seed=1)
    chance = payoff.score(result.model, new).rows["probability"].to_numpy()
    losses = {each["name"]: each["log_loss"] for each in result.tables["models"]}
    assert has_forest(result)
    assert -np.log(np.where(new["bought"] == 1, chance, 1 - chance)).mean() < losses["blend"] < losses["boosting"]


def test_no_forest_joins_on_a_plain_table_or_under_a_short_limit():
    assert not has_forest(payoff.train(borrowers(), target="failed"))
    assert not has_forest(payoff.train(districts(), target="bought", effort="normal", time_limit=4))
