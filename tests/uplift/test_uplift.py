import numpy as np
import polars as pl
import pytest
from samples import by_name, figure, findings, roles

import payoff

ARMS = {"target": "y", "treatment": "offer", "control": "none"}


def trial(effect, rows=3000, seed=0, share=0.5):
    """`effect` and `share` may be functions of the columns x and z. The true effect is returned too."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows)).round(3)
    effect, share = (np.broadcast_to(each(x, z) if callable(each) else each, rows) for each in (effect, share))
    treated = random.random(rows) < share
    y = (2 * z + treated * effect + random.normal(size=rows)).round(3)
    ids = [f"C{seed}-{row:05}" for row in range(rows)]
    return pl.DataFrame({"id": ids, "x": x, "z": z, "offer": np.where(treated, "mail", "none"), "y": y}), effect


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def average_effect(result):
    return result.tables["effects"][0]


@pytest.fixture(scope="module")
def moved():
    (history, _), (new, effect) = trial(lambda x, z: x), trial(lambda x, z: x, seed=1)
    return payoff.uplift(history, **ARMS, value=2, cost=0.5, apply=new.drop("y", "offer")), new, effect


def test_the_list_earns_nearly_the_most_and_says_how_much(moved):
    result, _, effect = moved
    earned = np.mean(result.rows["act"].to_numpy() * (2 * effect - 0.5))
    assert earned > 0.95 * np.maximum(2 * effect - 0.5, 0).mean()
    assert holds(result.figures["profit_per_row"], earned)
    assert result.figures["qini"].low > 0
    np.testing.assert_allclose(result.rows["expected_value"], 2 * result.rows["effect"] - 0.5)
    assert result.rows["action"].to_list() == ["mail" if act else "none" for act in result.rows["act"]]


def test_the_likeliest_to_respond_are_not_the_persuadable(moved):
    baselines = by_name(moved[0].tables["baselines"])
    assert baselines["likeliest to respond"]["model_gain_low"] > 0
    assert baselines["likeliest to respond"]["targeted"] == baselines["model"]["targeted"]
    assert baselines["everybody"]["low"] < -0.5 * 3000 < baselines["everybody"]["high"]
    groups = by_name(moved[0].tables["groups"])
    assert groups["put off"]["high"] < 0 < groups["persuadable"]["low"]
    assert groups["persuadable"]["traits"][0]["column"] == "x"
    assert "assigned at random" in " ".join(str(moved[0]).split())


def test_the_saved_model_gives_the_same_list(moved, tmp_path):
    result, new, _ = moved
    saved, new = result.save(tmp_path), new.drop("y", "offer")
    assert payoff.score(saved, new).rows.equals(result.rows)
    assert payoff.score(saved, new[7:8]).rows.equals(result.rows[7:8])
    limited = payoff.score(saved, new, budget=50).rows
    assert limited["act"].sum() == 100
    assert limited.filter(act=1)["effect"].min() >= limited.filter(act=0)["effect"].max()


def test_a_limit_is_stored_and_replaced():
    history, _ = trial(lambda x, z: x, 1000)
    result = payoff.uplift(history, **ARMS, capacity="10%")
    assert figure(result, "targeted") == 100
    assert payoff.score(result.model, history).rows.equals(result.rows)
    assert payoff.score(result.model, history, capacity=200).rows["act"].sum() == 200
    assert not by_name(result.tables["baselines"])["everybody"]["within_limits"]


def test_one_common_effect_is_given_to_all():
    result = payoff.uplift(trial(0.5)[0], **ARMS, cost=0.1)
    assert result.rows["effect"].n_unique() == 1
    assert findings(result, "no-signal")
    assert "the same as treating everybody" in result.headline


def test_a_harmful_treatment_goes_to_nobody_unless_less_is_wanted():
    history, _ = trial(lambda x, z: -1 - 0.9 * np.tanh(x), share=0.9)
    result, wanted = payoff.uplift(history, **ARMS, cost=0.3), payoff.uplift(history, **ARMS, value=-1)
    assert (figure(result, "targeted"), figure(result, "profit")) == (0, 0)
    assert min(result.figures["qini"].low, wanted.figures["qini"].low) > 0
    assert holds(wanted.figures["profit_per_row"], 1)
    assert "give --value a minus sign" in result.next_step and "payoff score" in wanted.next_step
    assert [group["share"] for group in result.tables["groups"]] == pytest.approx([0.2, 0.2], abs=0.01)


def test_each_row_gets_its_own_best_arm_at_that_arms_cost():
    random = np.random.default_rng(3)
    x, offer = random.normal(size=6000), random.choice(["none", "call", "mail"], 6000, p=[0.5, 0.2, 0.3])
    chance = 0.2 + 0.5 * (offer == "call") + 0.4 * (offer == "mail") * (x > 0)
    history = pl.DataFrame({"x": x, "offer": offer, "y": np.where(random.random(6000) < chance, "yes", "no")})
    result = payoff.uplift(history, **ARMS, value=10, cost=["call=3", "mail=0.5"])
    assert (result.rows["action"] == np.where(x > 0, "mail", "call")).mean() > 0.95
    assert figure(result, "spend") == result.rows["action"].replace_strict({"call": 3.0, "mail": 0.5, "none": 0}).sum()


def test_a_column_that_the_treatment_changed_is_left_out():
    history, _ = trial(0.5, 1000)
    history = history.with_columns(opened=(pl.col("offer") == "mail") & (pl.col("x") > 0))
    result = payoff.uplift(history, **ARMS)
    assert [finding.columns for finding in findings(result, "leak")] == [("opened",)]
    assert (roles(result)["opened"], roles(result)["offer"]) == ("ignored", "treatment")
    with pytest.raises(payoff.InputError, match="opened, which does not seem to be known before"):
        payoff.uplift(history.with_columns(pl.col("opened").cast(int)), **ARMS, value="opened")


def test_biased_assignment_is_undone_on_request():
    history, _ = trial(0.5, share=lambda x, z: 1 / (1 + np.exp(-z)))
    chance = 1 / (1 + (-pl.col("z")).exp())
    known = history.with_columns(p=pl.when(offer="mail").then(chance).otherwise(1 - chance))
    assert "--adjust z" in findings(payoff.uplift(history, **ARMS), "leak")[0].message
    for result in (payoff.uplift(history, **ARMS, adjust="z"), payoff.uplift(known, **ARMS, propensity="p")):
        # Unadjusted, the arms differ by about 2.2.
        assert average_effect(result)["effect"] == pytest.approx(0.5, abs=0.15)
        assert not findings(result, "leak")
    with pytest.raises(payoff.InputError, match="the arm that it got"):
        payoff.uplift(history.with_columns(p=0.9), **ARMS, propensity="p")


def test_poor_overlap_is_told_and_none_is_refused():
    poor, _ = trial(0.5, 1500, share=lambda x, z: np.where(z > 1, 1, 0.5))
    assert findings(payoff.uplift(poor, **ARMS, adjust="z"), "poor-overlap")
    with pytest.raises(payoff.InputError, match="no like rows"):
        payoff.uplift(trial(0.5, 1000, share=lambda x, z: z > 0)[0], **ARMS, adjust="z")


def test_with_no_columns_it_is_the_difference_of_two_means():
    from scipy.stats import ttest_ind

    history = trial(0.5, share=0.1)[0].select("offer", "y")
    mailed, left = (history.filter(offer=arm)["y"].to_numpy() for arm in ("mail", "none"))
    ours, theirs = average_effect(payoff.uplift(history, **ARMS)), ttest_ind(mailed, left, equal_var=False)
    assert (ours["low"], ours["high"]) == pytest.approx(theirs.confidence_interval(), abs=0.015)


def test_time_groups_weights_and_blanks_are_taken():
    history, _ = trial(lambda x, z: x, 1200)
    row = pl.int_range(1200)
    history = history.with_columns(
        day=row // 20,
        shop=row % 40,
        w=1 + row % 3,
        offer=pl.when(row > 2).then("offer"),
        fee=pl.when(row != 9).then(0.1),
    )
    result = payoff.uplift(history, **ARMS, time="day", group="shop", weight="w", cost="fee")
    assert result.figures["profit"].low > 0
    assert result.rows["act"][9] == 0
    assert findings(result, "unusable-rows")
    assert findings(result, "unusable-amount")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treatment": None}, "--treatment"),
        ({"treatment": "x"}, "different values"),
        ({"budget": 5}, "no --cost"),
        ({"cost": "none=1"}, "is the control"),
        ({"cost": -1}, "negative --cost"),
        ({"adjust": "y"}, "both --target and --adjust"),
        ({"keep": "offer"}, "both --keep and --treatment"),
        ({"base_rate": 0.1}, "--weight"),
        ({"holdout": 10}, "such as 10%"),
        ({"where": "offer = 'none' or x > 1.8"}, "an arm needs 20"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(payoff.InputError, match=message):
        payoff.uplift(trial(0.5, 200)[0], **ARMS | options)


def test_a_cost_with_no_value_says_what_a_case_was_taken_to_be_worth():
    history = trial(1, rows=400)[0].with_columns(pl.col("y") > 0)
    assert "as worth 1: --value" in payoff.uplift(history, **ARMS, cost=2).headline


def test_a_list_that_measures_as_a_loss_is_not_called_an_expected_profit():
    history = trial(0.5, rows=400)[0]
    cost = 0.97 * payoff.uplift(history, **ARMS).rows["effect"].mean()
    result = payoff.uplift(history, **ARMS, cost=cost)
    assert figure(result, "targeted") > 0 > figure(result, "profit")
    assert "rows that had no say in it put the profit at -" in result.headline


def test_monitor_prices_a_shift_in_the_column_that_sways_the_effect(moved, tmp_path):
    result, new, _ = moved
    steady = payoff.monitor(result.save(tmp_path), new)
    assert (figure(steady, "alarms"), figure(steady, "targeted")) == (0, result.rows["act"].sum())
    shifted = new.with_columns(x=new["x"] - 1, z=new["z"] + 1)
    watch = payoff.monitor(result.model, shifted, time="z", out=tmp_path / "watch")
    worth = [payoff.score(result.model, each).rows["expected_value"].clip(0).sum() for each in (new, shifted)]
    columns = by_name(watch.tables["columns"])
    assert columns["x"]["profit_change"] == pytest.approx(worth[1] - worth[0], rel=0.15)
    assert columns["x"]["drift"]
    assert columns["z"]["at_stake"] < columns["x"]["at_stake"] / 5
    with pytest.raises(payoff.InputError, match="payoff experiment"):
        payoff.monitor(result.model, new, target="y")
