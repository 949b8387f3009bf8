"""Every command that reads a log takes its labels, times and columns the same way."""

import numpy as np
import polars as pl
import pytest

import payoff
from payoff.tables.column import Column
from payoff.tables.labels import numbered, read_labels
from payoff.tables.moments import read_moments, time_of_day
from payoff.tables.read import read_table

RANDOM = np.random.default_rng(0)
LOG = pl.DataFrame(
    {
        "customer": RANDOM.integers(1, 60, 600).astype(str),
        "product": RANDOM.integers(100, 130, 600).astype(str),
        "time": 1_700_000_000 + RANDOM.permutation(600) * 43_201,
    }
)
COMMANDS = {
    "baskets": lambda log: payoff.baskets(log, basket="customer"),
    "sequences": payoff.sequences,
    "recommend": payoff.recommend,
    "links": lambda log: payoff.links(log, source="customer", destination="product"),
    "snapshot": lambda log: payoff.snapshot(log, id="customer", time="time", horizon=30),
}


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_na_is_nobody_and_row_order_and_pandas_decimals_change_nothing(command):
    messy = pl.concat(
        [LOG.with_columns(pl.col("customer") + ".0"), LOG.head(50).with_columns(customer=pl.lit("NA"))]
    ).reverse()
    assert command(messy).rows.equals(command(LOG).rows)


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_identifiers_that_a_spreadsheet_rounded_are_refused(command):
    with pytest.raises(payoff.InputError, match="were rounded"):
        command(LOG.with_columns(customer="1." + pl.col("customer") + "E+15"))


@pytest.mark.parametrize("labels", [["NA", "FR"], ["250", "250.0", "250.1"], ["007", "7"]])
def test_labels_that_only_look_alike_stay_apart(labels):
    assert read_labels(read_table(pl.DataFrame({"a": labels}), {}), "a").values.to_list() == labels


def test_numbered_labels_come_in_their_numbers_order():
    names, places = numbered(pl.Series(["10", None, "9", "10"]))
    assert (names.to_list(), places.tolist()) == (["9", "10"], [1, -1, 0, 1])


@pytest.mark.parametrize("a_second", [1, 10**3, 10**6, 10**9])
def test_counts_from_1970_are_dates_in_any_unit(a_second):
    table = read_table(pl.DataFrame({"at": [20_000 * 86_400 * a_second]}), {})
    assert read_moments(table, Column("at", "date"), "").values.tolist() == [20_000]


def test_no_step_is_lost_or_called_unreadable_for_not_being_a_date():
    found = payoff.sequences(LOG.with_columns(time=9_000 + 100 * pl.int_range(600)))
    assert not {"skipped-events", "read-as-blank"} & {note.code for note in found.findings}


def test_recommend_joins_a_date_to_its_time_of_day():
    moment = pl.from_epoch(1_700_000_000 + pl.col("time").rank("ordinal").cast(int) * 600)
    whole = LOG.with_columns(time=moment)
    split = LOG.with_columns(date=moment.dt.date(), time=moment.dt.strftime("%H:%M:%S"))
    assert payoff.recommend(split).rows.equals(payoff.recommend(whole).rows)


def test_recommend_keeps_007_and_7_apart():
    log = LOG.with_columns(pl.col("product").replace({"100": "007", "101": "7", "102": "kettle"}))
    assert {"007", "7"} <= set(payoff.recommend(log).model.items)


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("% sym unweighted\n% 9 10 10\n", "{} {} \n"),
        ("% sym posweighted\n", "{} {} 5\n"),
        ("# Directed graph, of calls\n# Nodes: 10 Edges: 9\n# FromNodeId\tToNodeId\n", "{}\t{}\n"),
        ("# Calls, by day\n# 2024\nfrom,to\n", "{},{}\n"),
    ],
)
def test_opening_comments_are_no_links(top, row, tmp_path):
    (tmp_path / "edges.txt").write_text(top + "".join(row.format(node, node + 1) for node in range(9)))
    figures = payoff.links(tmp_path / "edges.txt").figures
    assert (figures["nodes"].value, figures["links"].value) == (10, 9)


@pytest.mark.parametrize("header", ["% of sales,store", "# of items,store", "% change", "% of total sales"])
def test_a_header_may_start_like_a_comment(header, tmp_path):
    (tmp_path / "table.csv").write_text(f"{header}\n" + ("5,a\n6,b\n" if "," in header else "5\n6\n"))
    assert read_table(tmp_path / "table.csv", {}).names == header.split(",")


def test_rows_may_start_like_comments(tmp_path):
    (tmp_path / "table.csv").write_text("# order,store\n# 1001,a\n# 1002,b\nweb 3,a\nweb 4,b\n")
    assert read_table(tmp_path / "table.csv", {}).cells["store"].to_list() == ["a", "b", "a", "b"]


@pytest.mark.parametrize(
    ("name", "cells", "minutes"),
    [
        ("start", ["9:58", "10:41"], [598, 641]),
        ("time", ["3:47", "0:12"], [227, 12]),
        ("wait time", ["3:47", "0:12"], None),
        ("call length", ["13:47", "41:12"], None),
    ],
)
def test_a_time_of_day_is_told_from_a_length(name, cells, minutes):
    found = time_of_day(read_table(pl.DataFrame({"order date": ["1970-01-02"] * 2, name: cells}), {}))
    assert (found and (found[1] * 1440).round().tolist()) == minutes


def test_a_log_keeps_its_dates_beside_an_unrelated_clock():
    table = read_table(pl.DataFrame({"order date": ["1970-01-02"] * 3, "slot": ["9:15", None, "9:30"]}), {})
    assert read_moments(table, Column("order date", "date"), "item").values.tolist() == [1, 1, 1]


def test_a_marker_for_no_date_leaves_a_spreadsheets_days_as_dates():
    table = read_table(pl.DataFrame({"day": [*range(45_000, 45_030), 999_999]}), {})
    assert read_moments(table, Column("day", "date"), "item").is_dated


def test_steps_in_the_ten_thousands_are_not_dates():
    table = read_table(pl.DataFrame({"step": [12_001, 12_002]}), {})
    assert not read_moments(table, Column("step", "date"), "item").is_dated
