"""A blend is rearranged for speed, and must stay the same sum."""

import numpy as np
import pytest

from payoff.models.additive import Additive, from_lines
from payoff.models.batches import ROWS_AT_ONCE, on_every_core
from payoff.models.linear import Linear
from payoff.models.pairs import Pair
from payoff.models.predictors import Blend, LevelRates, PairRates, PerClass, blended, forms_in
from payoff.models.stored_rows import Neighbours, Scaling


def lines(random, features):
    knots = {feature: np.sort(random.normal(size=random.integers(2, 6))) for feature in features}
    return from_lines({at: (own, random.normal(size=len(own))) for at, own in knots.items()}, random.normal())


def fold(random, rates):
    """Of four features and two pairs. Any of them may have no line."""
    pairs = tuple(Pair(np.array([1, 2]), random.normal(size=2), np.array([1, 2]), random.normal(size=4)) for _ in "ab")
    parts = lines(random, np.flatnonzero(random.random(6) < 0.7)), Linear(random.normal(size=6), 0.3)
    return LevelRates((0,), (rates,), PairRates(pairs, Blend(parts, (0.5, 1.0), 0.2)))


def rows(random, count):
    return np.column_stack([random.integers(3, size=count), random.normal(size=(count, 3))]).astype(np.float32)


@pytest.mark.parametrize("seed", range(20))
def test_a_blend_is_the_weighted_sum_of_its_parts(seed):
    random = np.random.default_rng(seed)
    one, other = random.normal(size=(2, 3))
    parts = [fold(random, one), fold(random, other), LevelRates((0,), (one,), lines(random, range(4)))]
    weights, features = random.random(3), rows(random, 50)
    blend = blended(parts, weights, 0.1)
    expected = 0.1 + weights @ [part.predict(features) for part in parts]
    np.testing.assert_allclose(blend.predict(features), expected, atol=1e-12)
    np.testing.assert_allclose(blended([blend], [2], 0).predict(features[:3]), 2 * expected[:3], atol=1e-12)
    assert sorted(type(part).__name__ for part in blend.parts) == ["Additive", "LevelRates", "LevelRates"]


def test_each_class_keeps_one_line():
    random = np.random.default_rng(0)
    parts, features = [PerClass(tuple(lines(random, range(4)) for _ in range(3))) for _ in "ab"], rows(random, 50)
    blend = blended(parts, [0.3, 0.7], np.arange(3))
    expected = np.arange(3) + 0.3 * parts[0].predict(features) + 0.7 * parts[1].predict(features)
    np.testing.assert_allclose(blend.predict(features), expected, atol=1e-12)
    assert sum(isinstance(form, Additive) for form in forms_in(blend)) == 3


def test_rows_spread_over_the_cores_keep_their_order_and_bits():
    random = np.random.default_rng(0)
    form, features = fold(random, random.normal(size=3)), rows(random, 2 * ROWS_AT_ONCE + 5)
    assert np.array_equal(on_every_core(form.predict, features), form.predict(features))


@pytest.mark.parametrize(("stored", "count"), [(5, 5), (700, 3), (700, 150), (2001, 40)])
def test_neighbours_are_those_of_a_full_sort(stored, count):
    random = np.random.default_rng(0)
    known, asked = (random.integers(4, size=(size, 3)).astype(np.float32) for size in (stored, 40))
    form = Neighbours(Scaling(np.zeros(3), np.ones(3)), known, np.zeros(stored), np.ones(stored), count)
    expected = ((asked[:, None] - known) ** 2).sum(axis=2).argsort(axis=1, kind="stable")[:, :count]
    assert np.array_equal(form.nearest(asked)[0], expected)
