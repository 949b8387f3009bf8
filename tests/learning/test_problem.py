"""How a table becomes a problem: the target, the roles and the splits."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import customers, findings, left

from payoff import InputError, train
from payoff.learning.problem import frame_problem, named_target
from payoff.learning.splits import forward_splits, shuffled_splits
from payoff.tables.read import read_table

TABLE = customers()
ROW = pl.int_range(pl.len())


def frame(table, new=None, amounts=(), **options):
    new = None if new is None else read_table(new, {})
    table, options = read_table(table, {}), {"target": "left", **options}
    return frame_problem(table, named_target(table, options), options, new, amounts)


def relabelled(yes, no):
    return TABLE.with_columns(left=np.where(left(TABLE), yes, no))


def assert_together(problem, keys):
    for fold in problem.splits.folds:
        assert not set(keys[fold.train]) & set(keys[fold.test])


@pytest.mark.parametrize(
    ("rare", "common", "positive"),
    [("No", "Yes", "Yes"), (False, True, "true"), (0, 1, "1"), (-1, 1, "1"), (2, 1, "2"), ("bad", "good", "bad")],
)
def test_the_positive_value(rare, common, positive):
    assert frame(relabelled(rare, common)).outcome.positive == positive


def test_near_a_tie_the_user_is_asked():
    even = TABLE.with_columns(left=np.tile(["stay", "go"], 400))
    with pytest.raises(InputError, match="--positive go"):
        frame(even)
    assert frame(even, positive="GO").outcome.positive == "go"


@pytest.mark.parametrize(
    ("positives", "message"), [(3, "3 positives.*797 negatives"), (0, r"only one value: 0 \(800\)")]
)
def test_too_few_positives_are_refused_with_the_counts(positives, message):
    with pytest.raises(InputError, match=message):
        frame(TABLE.with_columns(left=(positives > ROW).cast(int)))


def test_blank_targets_are_the_rows_to_decide():
    problem = frame(TABLE.with_columns(left=pl.when(ROW % 5 > 0).then("left")))
    assert (len(problem.history), len(problem.new)) == (640, 160)


def test_stray_targets_are_named_and_not_learned_from():
    problem = frame(TABLE.with_columns(left=pl.when(ROW == 7).then(pl.lit("79.5")).otherwise("left")))
    assert (len(problem.history), problem.outcome.negative) == (799, "No")
    assert "row 8" in findings(problem, "stray-target")[0].message


def test_identifiers_constants_and_leaks_are_left_out():
    table = TABLE.sort("left").with_columns(
        line=ROW,
        ticket=pl.format("T{}", ROW.clip(5)),
        country=pl.lit("NA"),
        status=pl.col("left").replace({"Yes": "closed", "No": "open"}),
        refund=pl.when(pl.col("left") == "Yes", pl.col("months") < 30).then("charge"),
    )
    problem = frame(table)
    assert [field.name for field in problem.predictors] == ["plan", "months", "usage", "charge"]
    assert [finding.columns for finding in findings(problem, "leak")] == [("line",), ("status",), ("refund",)]
    assert frame(table, keep="status").roles["status"].name == "predictor"


@pytest.mark.parametrize("name", ["customer_id", "who"])
def test_one_customer_on_many_rows_stays_in_one_fold(name):
    table = pl.concat([TABLE] * 3).with_columns(visit=ROW % 7).rename({"customer_id": name})
    problem = frame(table)
    assert problem.roles[name].name == "id"
    assert_together(problem, table[name].to_numpy())


def test_copies_stay_in_one_fold_but_alike_rows_need_not():
    copied = pl.concat([TABLE, TABLE.head(300)])
    assert_together(frame(copied.drop("customer_id")), copied["customer_id"].to_numpy())
    assert frame(TABLE.select("plan", "left")).groups is None


def test_a_named_group_stays_in_one_fold():
    assert_together(frame(TABLE, group="months"), TABLE["months"].to_numpy())


def test_a_falling_rate_in_the_last_period_is_reported():
    timed = TABLE.with_columns(week=ROW // 20)
    assert not findings(frame(timed, time="week"), "unripe-outcomes")
    unripe = timed.with_columns(left=pl.when(ROW < 720).then("left").otherwise(pl.lit("No")))
    assert findings(frame(unripe, time="week"), "unripe-outcomes")


def test_a_column_that_the_new_table_lacks_or_leaves_blank_is_left_out():
    problem = frame(TABLE, TABLE.drop("usage").with_columns(plan=None))
    assert findings(problem, "not-known")[0].columns == ("plan", "usage")
    assert [field.name for field in problem.predictors] == ["months", "charge"]


@given(st.integers(0, 10**6), st.integers(1, 9))
def test_folds_cover_each_row_once_and_share_out_the_positives(seed, size):
    classes = (np.random.default_rng(seed).random(200) < 0.2).astype(int)
    folds = shuffled_splits(classes, np.arange(200) // size, seed).folds
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(200))
    assert np.ptp([classes[fold.test].sum() for fold in folds]) <= size


@given(st.lists(st.integers(0, 30), min_size=2, max_size=80).filter(lambda times: len(set(times)) > 1))
def test_forward_folds_learn_and_take_advice_only_from_the_past(times):
    times = np.array(times, float)
    splits = forward_splits(times, "when")
    for place, fold in enumerate(splits.folds):
        earlier = np.concatenate([fold.train, *(splits.folds[other].test for other in splits.advisers[place])])
        assert times[earlier].max() < times[fold.test].min()


def test_at_a_tie_a_value_called_positive_needs_no_asking():
    frame = customers(200).with_columns(left=pl.Series(["neg", "pos"] * 100))
    assert train(frame, target="left", model="bayes").model.outcome.positive == "pos"
