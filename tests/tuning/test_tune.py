from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from samples import customers, figure, findings
from sklearn.linear_model import LinearRegression

import payoff
from payoff.learning.executors import local_executor
from payoff.learning.learned import lay_course
from payoff.learning.problem import frame_problem, named_target
from payoff.methods.tuning.fitting import decomposed
from payoff.methods.tuning.forward import forward_order
from payoff.methods.tuning.nested import tune_nested
from payoff.tables.read import read_history_and_new

QUICK = {"model": "piecewise"}


def framed(frame, **options):
    table = read_history_and_new(frame, None, {})[0]
    return frame_problem(table, named_target(table, options), options)


def with_noise(frame, columns, seed=0):
    noise = np.random.default_rng(seed + 100).normal(size=(columns, len(frame)))
    return frame.with_columns(**{f"noise{place}": values for place, values in enumerate(noise)})


def test_on_noise_it_claims_no_skill():
    frames = [with_noise(customers(160, seed, strength=0), 10, seed) for seed in range(8)]
    results = [payoff.tune(frame, target="left", grid="pieces=1,3", **QUICK) for frame in frames]
    assert all(findings(result, "no-signal") and result.headline.startswith("No setting") for result in results)
    assert np.mean([figure(result, "auc") for result in results]) < 0.54


def test_a_folds_outcomes_do_not_touch_its_predictions():
    problem = framed(customers(300), target="left", **QUICK)
    rows, truth = problem.splits.folds[0].test, problem.truth.copy()
    truth[rows] = 1 - truth[rows]
    with local_executor() as executor:
        ours, flipped = (
            tune_nested(each, (), executor).learned.best.held_out
            for each in (problem, replace(problem, target=replace(problem.target, truth=truth)))
        )
    assert (ours[rows] == flipped[rows]).all()
    assert (ours != flipped).any()


def test_the_tuned_model_scores_from_its_own_columns_alone(tmp_path):
    result = payoff.tune(with_noise(customers(900), 20), target="left", out=tmp_path, **QUICK)
    kept, new = result.provenance["tuned"]["columns"], with_noise(customers(500, seed=1), 20)
    assert {"usage", "months"} <= set(kept)
    assert len(kept) <= 8
    scores = payoff.score(tmp_path / "model.payoff", new.select(kept)).rows["probability"]
    assert np.corrcoef(scores, new["left"] == "Yes")[0, 1] > 0.4
    training = [point["training"] for point in result.tables["fitting_graph"]]
    assert training == sorted(training, reverse=True)


def test_the_users_grid_is_searched():
    result = payoff.tune(customers(200), target="left", grid=["depth=1, 2", "rounds=5,20"], select=False)
    settings = [trial["settings"] for trial in result.tables["grid"]]
    assert [each["depth"] for each in settings] == [1, 2]
    assert {each["rounds"] for each in settings} <= {5, 20}


@pytest.mark.parametrize(
    ("options", "measure"),
    [
        ({"target": "usage", "time": "months"}, "rmse"),
        ({"target": "plan", "validation": "25%"}, "accuracy"),
        ({"target": "left", "group": "months", "weight": "charge"}, "auc"),
    ],
)
def test_every_task_and_validation(options, measure):
    result = payoff.tune(customers(300), grid="pieces=1", **options, **QUICK)
    assert result.figures[measure].low < figure(result, measure) < result.figures[measure].high
    assert "What each fold chose" in result.to_html()


def test_forward_order_is_greedy_least_squares():
    random = np.random.default_rng(0)
    x = 1.0 * (random.normal(size=(500, 6)) + random.normal(size=(500, 1)) > 0)
    y = x @ [0.5, -2, 0, 3, 1, 0.1] + random.normal(size=500)
    encoder, course = lay_course(framed(pl.DataFrame(x, schema=list("abcdef")).with_columns(y=y), target="y"))
    order = []
    while rest := [column for column in range(6) if column not in order]:
        fits = [LinearRegression().fit(x[:, [*order, c]], y).score(x[:, [*order, c]], y) for c in rest]
        order.append(rest[np.argmax(fits)])
    assert forward_order(course, encoder.sources(), np.arange(500)) == ["abcdef"[column] for column in order]


def test_bias_and_variance_recover_known_values():
    random = np.random.default_rng(0)
    truth, (ones, others) = random.normal(0, 1, 20_000), random.normal(2, 3, (2, 2, 20_000))
    assert decomposed(truth, ones, others, np.ones(20_000)) == pytest.approx((2**2 + 1, 3**2), rel=0.04)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": "dept=2"}, 'Did you mean "depth"'),
        ({"grid": "depth"}, "such as depth=2,4,6"),
        ({"grid": "depth=2.5"}, "whole numbers"),
        ({"grid": "depth=99"}, "cannot learn with depth 99"),
        ({"grid": "depth=" + ",".join(map(str, range(1, 99)))}, "limit is 60"),
        ({"validation": "loo"}, "at most 10"),
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.tune(customers(100), target="left", **options)


def test_a_forest_is_searched_with_fewer_trees_than_it_is_saved_with(monkeypatch):
    from payoff.learning.learners import forest

    sizes, fit = [], forest.fit_forest

    def counted(lesson):
        sizes.append((grown := fit(lesson)).n_estimators)
        return grown

    monkeypatch.setattr(forest, "fit_forest", counted)
    grid = ["features=sqrt", "extreme=false"]
    payoff.tune(customers(120), target="left", model="forest", grid=grid, select=False, validation="30%")
    assert set(sizes) == {30, 100}
    assert sizes[-1] == 100


def test_deeper_trees_are_tried_only_while_they_help_unless_they_are_asked_for():
    def depths(**options):
        result = payoff.tune(customers(150), target="left", select=False, validation=2, **options)
        return {each["settings"]["depth"]: each["search_loss"] for each in result.tables["grid"]}

    tried = depths()
    *shallower, deepest = tried.values()
    assert list(tried) in ([2, 4], [2, 4, 6])
    assert shallower == sorted(shallower, reverse=True)
    assert deepest > shallower[-1]
    assert list(depths(grid="depth=2,5,6")) == [2, 5, 6]
