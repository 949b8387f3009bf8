from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from samples import MONEY, customers, figure, findings, left
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from statsmodels.stats.proportion import proportion_confint

import payoff
from payoff.learning.problem import frame_problem, named_target
from payoff.measures.intervals import Sampling
from payoff.measures.rates import rate
from payoff.methods.segmenting.scales import scale_of
from payoff.methods.segmenting.segments import HELD_OUT, find_segments
from payoff.methods.segmenting.tree import Grower, leaves_of
from payoff.tables.read import read_history_and_new


def framed(frame, target):
    table, options = read_history_and_new(frame, None, {})[0], {"target": target, "validation": HELD_OUT}
    return frame_problem(table, named_target(table, options), options)


def test_categories_split_as_sets():
    random = np.random.default_rng(0)
    region = random.choice(list("ABCDEF"), 3000)
    bought = random.random(3000) < np.where(np.isin(region, list("BDE")), 0.6, 0.1)
    frame = pl.DataFrame({"region": region, "noise": random.normal(size=3000), "bought": bought})
    high, low = payoff.segment(frame, target="bought").tables["rules"]
    assert (high["rule"], low["rule"]) == ("region is B, D or E", "region is A, C or F")
    assert high["low"] < 0.6 < high["high"]
    assert high["lift"] == pytest.approx(0.6 / 0.35, rel=0.1)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_tree_is_scikit_learns(classes):
    random = np.random.default_rng(classes)
    x = random.integers(0, 30, (1200, 3))
    y = x[:, 0] / 10 + (x[:, 1] > 12) + random.normal(size=1200) / 2
    y = np.digitize(y, [2, 3][: classes - 1]) * 1.0 if classes else y
    table = read_history_and_new(pl.DataFrame(x, schema=list("abc")), None, {})[0]
    splits = Grower([scale_of(table, name) for name in "abc"], y, np.ones(1200), classes, 0).grow(np.arange(1200), 5)
    peer = DecisionTreeClassifier(criterion="entropy") if classes else DecisionTreeRegressor()
    theirs = peer.set_params(max_leaf_nodes=5, min_samples_leaf=15).fit(x, y).apply(x)
    assert len(set(zip(leaves_of(splits, np.arange(1200)), theirs, strict=True))) == 5


def test_held_out_rows_choose_nothing_and_give_every_rate():
    problem = framed(customers(2000), "left")
    held, truth = problem.splits.measured_rows(), problem.truth.copy()
    truth[held] = 1 - truth[held]
    ours = find_segments(problem, 12)
    flipped = find_segments(replace(problem, target=replace(problem.target, truth=truth)), 12)
    assert len(ours.rules) > 2
    assert (ours.numbers == flipped.numbers).all()
    for rule, other in zip(ours.rules, flipped.rules, strict=True):
        assert rule.rate.value == pytest.approx(1 - other.rate.value)


@pytest.mark.parametrize(("hits", "rows"), [(0, 20), (3, 40), (50, 50), (400, 1000)])
def test_the_interval_is_wilsons(hits, rows):
    ours = rate(1.0 * (np.arange(rows) < hits), np.ones(rows), Sampling(np.ones(rows)))
    # A variance that is estimated costs one row.
    expected = proportion_confint(hits / rows * (left_over := rows - (0 < hits < rows)), left_over, method="wilson")
    assert (ours.low, ours.high) == pytest.approx(expected, abs=1e-9)


def test_noise_gives_no_signal():
    results = [payoff.segment(customers(500, seed, strength=0), target="left") for seed in range(12)]
    assert sum(bool(findings(result, "no-signal")) for result in results) >= 11


def test_profit_is_that_of_the_held_out_rows():
    frame = customers(1500)
    result, held = payoff.segment(frame, target="left", **MONEY), framed(frame, "left").splits.measured_rows()
    gains = result.rows["act"].to_numpy() * (2 * frame["charge"].to_numpy() * left(frame) - 30)
    assert figure(result, "profit") == pytest.approx(gains[held].mean() * 1500)
    model = payoff.decide(frame, target="left", validation=HELD_OUT, **MONEY)
    assert figure(result, "given_up") == pytest.approx(figure(model, "profit") - figure(result, "profit"))
    assert {rule["act"] for rule in result.tables["rules"]} == {0, 1}


@pytest.mark.parametrize(
    "options",
    [
        {"target": "usage"},
        {"target": "plan"},
        {"target": "left", "time": "months", **MONEY},
        {"target": "left", "group": "months", "weight": "charge", "base_rate": 0.05},
    ],
)
def test_every_row_gets_one_of_a_few_rules(options):
    frame = customers(1500).with_columns(left=pl.when(pl.int_range(1500) > 30).then("left"))
    result = payoff.segment(frame, max_rules=3, **options)
    rules = result.tables["rules"]
    assert len(rules) <= 3
    assert np.bincount(result.rows["segment"]).tolist() == [0, *(rule["rows"] for rule in rules)]
    assert result.to_html().count('class="node leaf') == len(rules)


@pytest.mark.parametrize(("options", "remedy"), [({"max_rules": 1}, "--max-rules"), ({"action": "Call"}, "--benefit")])
def test_bad_options_name_the_remedy(options, remedy):
    with pytest.raises(payoff.InputError, match=remedy):
        payoff.segment(customers(), target="left", **options)


def test_the_rows_acted_on_are_those_of_the_segments_that_pay():
    result = payoff.segment(customers(600), target="left", benefit=100, cost=30)
    paying = sum(rule["rows"] for rule in result.tables["rules"] if rule["act"])
    assert 0 < result.figures["targeted"].value == paying == result.rows["act"].sum() < 600
