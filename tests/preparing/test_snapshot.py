import shlex
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import payoff

START = date(2024, 1, 1)
ROLES = {"id": "who", "time": "day", "amount": "paid"}
OUTCOMES = ["came_back", "future_amount"]


def on(day):
    return START + timedelta(int(day))


def orders(size=3000, people=300):
    chance = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "who": [f"{int(people * draw**2):05}" for draw in chance.random(size)],
            "day": [on(day) for day in (0, 365, *chance.integers(0, 366, size - 2))],
            "paid": chance.gamma(2, 10, size).round(2),
            "aisle": chance.choice(["food", "toys"], size),
        }
    )


def test_a_worked_example_with_events_on_each_boundary(tmp_path):
    (tmp_path / "log.csv").write_text(
        "who;day;paid\n007;01/03/2024 09:00;1,50\n007;21/03/2024 10:00;2,00\n007;31/03/2024 23:59;4,00\n"
        "007;10/04/2024 23:59;8,00\n7;22/03/2024 00:00;\n7;11/04/2024 00:00;16,00\n8;01/04/2024 00:00;32,00\n;;5\n"
    )
    result = payoff.snapshot(tmp_path / "log.csv", **ROLES, as_of=date(2024, 3, 31), horizon=10, out=tmp_path / "out")
    assert result.rows.drop("as_of", "outcome_known").rows() == [
        ("007", 0, 30, 3, 3, 15.0, 1, 0, 7.5, 2.5, 4.0, 4.0, 4.0, 2.0, 1, 8.0),
        ("7", 9, 9, 1, 1, None, 1, 1, 0.0, None, None, 0.0, 0.0, 0.0, 0, 0.0),
    ]
    assert result.rows["outcome_known"].to_list() == [date(2024, 4, 10)] * 2
    assert "\n007,2024-03-31," in (tmp_path / "out/rows.csv").read_text()
    assert {"skipped-events", "blank-amount"} <= {finding.code for finding in result.findings}


def test_it_agrees_with_pandas():
    log, cut = pd.DataFrame(orders().to_dict(as_series=False)), on(200)
    past, future = log[log.day <= cut], log[(log.day > cut) & (log.day <= on(230))]
    groups = past.groupby("who")
    expected = {
        "recency_days": groups.day.max().map(lambda day: (cut - day).days),
        "tenure_days": groups.day.min().map(lambda day: (cut - day).days),
        "active_days": groups.day.nunique(),
        "amount_mean": groups.paid.mean(),
        "amount_max": groups.paid.max(),
        "aisle_distinct": groups.aisle.nunique(),
        "aisle_share_toys": (past.aisle == "toys").groupby(past.who).mean(),
        "future_amount": future.groupby("who").paid.sum().reindex(groups.size().index, fill_value=0),
    }
    rows = payoff.snapshot(log, **ROLES, as_of=str(cut), horizon=30).rows
    assert rows["who"].to_list() == list(groups.size().index)
    for name, values in expected.items():
        assert rows[name].to_list() == pytest.approx(list(values)), name


def events(first, last, people, notes):
    cells = (st.sampled_from(people), st.integers(first, last), st.integers(-5, 99), st.sampled_from(notes))
    return st.lists(st.tuples(*cells), max_size=25)


@given(
    past=st.sampled_from([["1", "2.5", None], ["red", "Red", "blue", None], [None]]).flatmap(
        lambda notes: events(0, 20, ["01", "1", "a"], notes)
    ),
    futures=st.tuples(*[events(21, 60, ["01", "A", "0", "new"], ["RED", "green", "7", "2024-01-01", None])] * 2),
)
def test_no_feature_column_or_entity_depends_on_what_follows_the_date(past, futures):
    def seen(future):
        rows = [("01", 0, 1, None), *future, *past, ("01", 60, 1, None)]
        schema = {"who": pl.String, "day": pl.Date, "paid": pl.Int64, "note": pl.String}
        log = pl.DataFrame([(who, on(day), *rest) for who, day, *rest in rows], schema, orient="row")
        stack = payoff.snapshot(log, **ROLES, as_of=[on(20), on(40), "latest"], horizon=10).rows
        return stack.filter(pl.col("as_of") == on(20)).drop(OUTCOMES)

    assert_frame_equal(*map(seen, futures), check_exact=True)


def test_a_later_date_in_a_stack_is_what_it_would_be_alone():
    stack = payoff.snapshot(orders(), **ROLES, as_of=[on(200), on(100)], horizon=30).rows
    alone = payoff.snapshot(orders(), **ROLES, as_of=on(200), horizon=30).rows
    assert_frame_equal(stack.filter(pl.col("as_of") == on(200)), alone, check_column_order=False)


def test_by_default_horizons_lie_end_to_end_and_the_last_day_has_no_outcome():
    dates = payoff.snapshot(orders(), **ROLES).tables["dates"]
    assert [row["as_of"] for row in dates] == [str(on(day)) for day in (95, 185, 275, 365)]
    assert [row["came_back"] is None for row in dates] == [False, False, False, True]


def test_a_mistyped_year_does_not_stretch_the_log():
    slip = orders().head(1).with_columns(day=date(2042, 1, 1))
    result = payoff.snapshot(pl.concat([orders(), slip]), **ROLES)
    assert_frame_equal(result.rows, payoff.snapshot(orders(), **ROLES).rows)
    assert "stray-dates" in [finding.code for finding in result.findings]


@pytest.mark.parametrize("unit", ["s", "ms"])
def test_unix_times_are_dates(unit):
    stamped = orders().with_columns(pl.col("day").dt.epoch(unit) + 5000)
    assert_frame_equal(payoff.snapshot(stamped, **ROLES).rows, payoff.snapshot(orders(), **ROLES).rows)


def test_dates_whose_horizons_all_overlap_get_a_date_that_mends_it():
    assert f"--as-of {on(80)}" in payoff.snapshot(orders(), **ROLES, as_of=[on(100), on(110)], horizon=30).next_step


def test_awkward_names_and_arithmetic_amounts():
    log = orders().rename({"who": "frequency", "aisle": "^a.*$"})
    rows = payoff.snapshot(log, id="frequency", time="day", amount="2 * paid", as_of="latest").rows
    assert (rows["frequency"][0], rows["frequency_2"].sum()) == ("00000", len(log))
    assert rows["amount_total"].sum() == pytest.approx(2 * log["paid"].sum())
    assert "^a.*$_share_food" in rows.columns
    assert "aisle_distinct" not in payoff.snapshot(orders(), **ROLES, ignore="aisle").rows.columns


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"as_of": on(336), "horizon": 30}, f"--as-of {on(335)} or earlier, or --horizon 29 or less"),
        ({"horizon": 366}, "past the log's end"),
        ({"horizon": 0}, "--horizon"),
        ({"as_of": "2020-01-01"}, "before the log's first event"),
        ({"as_of": "03/04/2024"}, "not a clear date"),
        ({"time": "aisle"}, "column of dates"),
        ({"amount": "aisle"}, "column of numbers"),
        ({"id": None}, "needs --id.*Try --id"),
    ],
)
def test_refusals_name_the_remedy(options, remedy):
    with pytest.raises(payoff.InputError, match=remedy):
        payoff.snapshot(orders(), **{**ROLES, **options})


def test_the_printed_command_decides_on_the_latest_rows(cli):
    orders().write_csv("log.csv")
    made = cli("snapshot", "log.csv", "--id", "who", "--time", "day", "--amount", "paid", "--rows", "a b.csv", "--json")
    decided = cli(*shlex.split(made.json()["next_step"].splitlines()[-1])[1:], "--json", "--rows", "list.csv").json()
    roles = {column["name"]: column["role"] for column in decided["tables"]["columns"]}
    assert "predictor" not in (roles["future_amount"], roles["outcome_known"], roles["who"])
    assert pl.read_csv("list.csv")["as_of"].unique().to_list() == [str(on(365))]
