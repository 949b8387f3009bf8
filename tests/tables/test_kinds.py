from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from payoff.tables.column import Column
from payoff.tables.read import read_table


def typed(cells, name="x", **options):
    return read_table(pl.DataFrame({name: cells}), options).typed(name)


def days(*moment):
    return (datetime(*moment) - datetime(1970, 1, 1)).total_seconds() / 86400


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.200,50", "3,5", "7"], [1200.5, 3.5, 7]),
        (["$1,200", "$3.50", "($300)", "-$2"], [1200, 3.5, -300, -2]),
        (["12%", "12.3 %"], [0.12, 0.123]),
        (["1\u00a0234,5", "\u22122,5", "4,5-"], [1234.5, -2.5, -4.5]),
        (["1'200.5", " 3 ", "1e3"], [1200.5, 3, 1000]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
        (["1", " ", "NA", "NULL", "?", ".", "#N/A", "*", "-", "inf", "2"], [1, *[None] * 9, 2]),
    ],
)
def test_number_spellings(cells, values):
    assert typed(cells).values.to_list() == values


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=20), st.sampled_from([",.", ".,", " ,"]))
def test_grouped_numbers_round_trip(cents, marks):
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert typed(cells).values.to_list() == [cent / 100 for cent in cents]


def test_an_open_mark_follows_other_columns_or_is_reported():
    assert read_table(pl.DataFrame({"a": ["1.200"], "b": ["2,5"]}), {}).typed("a").values[0] == 1200
    assert "--decimal" in typed(["1.200", "3.400"]).findings[0].message
    assert typed(["1.200", "3.400"], decimal=",").values.to_list() == [1200, 3400]


def test_the_whole_column_decides():
    whole = [str(row % 90) for row in range(40_000)]
    assert typed([*whole, "2.75"]).values[-1] == 2.75
    assert '"many"' in typed([*whole, "many"]).findings[0].message


@pytest.mark.parametrize(
    "cells", [["1", "2", "3"] * 30 + ["4 or more"] * 5, ["6 months", "2 years"] * 20, ["None", "unknown"]]
)
def test_answers_that_only_look_like_numbers_are_categories(cells):
    assert typed(cells).kind == "category"


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["02/04/2024", "25/03/2024"], (2024, 4, 2)),
        (["2/4/2024", "3/25/2024"], (2024, 2, 4)),
        (["02.04.24", "03.04.24"], (2024, 4, 2)),
        (["Jan-80", "Feb-05"], (1980, 1, 1)),
        (["19970101", "19971231"], (1997, 1, 1)),
        (["2 April 2024", "1-Mar-05", "Mar 5, 2024"], (2024, 4, 2)),
        (["2024-04-02T01:30:00+05:30", "2024-04-02 10:00Z"], (2024, 4, 1, 20)),
        (["4/22/2024 12:30 AM", "4/22/2024 1:00 PM"], (2024, 4, 22, 0, 30)),
        (["2024-04-02 01:30:00", "2024-04-03 23:59:59"], (2024, 4, 2, 1, 30)),
        (["2024-04-02T01:30:00.250Z", "2024-04-03T23:59:59Z"], (2024, 4, 2, 1, 30, 0, 250_000)),
        ([date(2024, 4, 2)], (2024, 4, 2)),
    ],
)
def test_date_spellings(cells, first):
    field = typed(cells)
    assert (field.kind, field.findings, field.values.null_count()) == ("date", (), 0)
    assert field.values[0] == pytest.approx(days(*first), abs=1e-8)


def test_an_open_date_order_names_the_option():
    assert "--day-first" in typed(["02/04/2024", "03/05/2024"]).findings[0].message
    assert typed(["02/04/2024"], day_first=True).values[0] == days(2024, 4, 2)


def test_a_stored_spelling_settles_a_lone_value():
    table = read_table(pl.DataFrame({"when": ["02/04/2024"], "paid": ["1.200"]}), {})
    assert table.typed_as(Column("when", "date", day_first=True)).values[0] == days(2024, 4, 2)
    assert table.typed_as(Column("paid", "number", decimal=",")).values[0] == 1200


def test_categories_merge_spellings_and_keep_na_and_none():
    assert typed(["Yes", "Yes", "yes ", "YES", "NA", "None", "NULL"]).values.to_list() == [
        *["Yes"] * 4,
        "NA",
        "None",
        None,
    ]


def test_identifiers_stay_as_typed():
    cells = ["00123", "1E5", "1234567890123456789", *map(str, range(1000, 1030))]
    field = typed(cells, "account_id")
    assert (field.kind, field.values.to_list()) == ("id", cells)


def test_row_numbers_are_told_from_measurements():
    random = np.random.default_rng(0)
    assert typed(random.permutation(500)).kind == "id"
    assert typed(np.sort(random.integers(20_000, 900_000, 3000))).kind == "number"
    assert typed(random.integers(0, 40, 3000), "number_of_accounts").kind == "number"


@pytest.mark.parametrize(("name", "start"), [("zip", 10_000), ("card", 4 * 10**18)])
def test_digits_that_label_are_categories(name, start):
    assert typed([str(start + row % 7) for row in range(100)], name).kind == "category"


def test_day_numbers_under_a_date_heading_are_dates():
    assert typed(["45384", "45385"], "order_date").values[0] == days(2024, 4, 2)


def test_dates_in_two_orders_are_reported():
    assert typed(["25/03/2024", "03/25/2024"] * 10).findings[0].code == "mixed-dates"


def test_overrules():
    assert typed(["-1", "3", "-1.0"], missing=-1).values.to_list() == [None, 3, None]
    assert typed(["1", "2"], kind="x=category").kind == "category"


def test_pandas_polars_parquet_and_text_agree(tmp_path):
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], "Int64"),
            "size": np.array([0.1, np.nan, 2], "float32"),
            "kind": pd.Categorical(["a", None, "b"]),
            "mixed": [1, "x", None],
            "when": pd.to_datetime(["2024-01-31", None, "2024-03-01"]),
        }
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    read_table(frame, {}).cells.write_parquet(tmp_path / "t.parquet")
    sources = [frame, tmp_path / "t.csv", tmp_path / "t.parquet", pl.scan_parquet(tmp_path / "t.parquet")]
    seen = [[(field.kind, field.values.to_list()) for field in read_table(source, {}).fields()] for source in sources]
    assert all(each == seen[0] for each in seen)
    assert [kind for kind, _ in seen[0]] == ["number", "number", "category", "category", "date"]


@pytest.mark.parametrize(
    ("index", "kinds"),
    [
        ([7, 3, 3], {}),
        (["Ann", "Bo", "Bo"], {"index": "id"}),
        (pd.date_range("2024-01-01", periods=3), {"index": "id"}),
        (pd.period_range("2024-01", periods=3, freq="M"), {"index": "id"}),
        (pd.Index([7.5, 3, 3], name="size"), {"size": "number"}),
    ],
)
def test_an_index_is_a_column_unless_it_only_numbers_the_rows(index, kinds):
    table = read_table(pd.DataFrame({"x": [0.5, 1, 2]}, index=index), {})
    assert {field.name: field.kind for field in table.fields()} == {**kinds, "x": "number"}
