import csv
import sqlite3
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import findings

import payoff
from payoff.methods.segmenting.scales import roundest

NAME = 'the "odd" o\'name '


def day(number):
    return date(2023, 1, 1) + timedelta(int(number) * 7)


LEVELS = [["O'Neil", "o'neil ", "O'NEIL"], ['say "hi"'], ["<b>x</b>", "<B>X</B>"], ["Süd", "SÜD"], ["a;--"]]
SPELLINGS = {
    "category": lambda n: LEVELS[n // 20][n % len(LEVELS[n // 20])],
    "plain": lambda n: f"{n * 1.5 - 20}",
    "money": lambda n: f"${n * 111:,}.50" if n > 30 else f"(${(31 - n) * 111:,}.50)",
    "comma": lambda n: f"{n * 111:,}".replace(",", ".") + ",25",
    "percent": lambda n: f"{n}%",
    "iso": lambda n: f"{day(n)} 10:30:00",
    "day first": lambda n: f"{day(n):%d/%m/%Y}",
    "in words": lambda n: f"{day(n):%d %b %Y}",
}


def planted(rows=1500):
    random = np.random.default_rng(0)
    numbers, blank = random.integers(0, 100, rows), random.random(rows) < 0.15
    chance = np.where(blank, 0.5, np.array([0.1, 0.75, 0.25, 0.8, 0.1])[numbers // 20])
    return numbers.tolist(), blank, np.where(random.random(rows) < chance, "yes", "no").tolist()


def check_partition(result, cells, kind):
    database = sqlite3.connect(":memory:")
    database.execute(f'CREATE TABLE t ("{NAME.replace(chr(34), chr(34) * 2)}" {kind})')
    database.executemany("INSERT INTO t VALUES (?)", [(cell,) for cell in [*cells, None]])
    assert len(result.tables["rules"]) >= 3
    found = []
    for rule in result.tables["rules"]:
        selected = [row for (row,) in database.execute(f"SELECT rowid - 1 FROM t WHERE {rule['sql']}")]
        expected = np.flatnonzero(result.rows["segment"].to_numpy() == rule["segment"]).tolist()
        assert [row for row in selected if row < len(cells)] == expected
        assert rule["rows"] == len(expected)
        found += selected
    assert sorted(found) == list(range(len(cells) + 1))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_sql_selects_each_rules_rows_from_the_file_as_typed(spelling, tmp_path):
    numbers, blank, outcome = planted()
    cells = [["", " ", "N/A"][n % 3] if gap else SPELLINGS[spelling](n) for n, gap in zip(numbers, blank, strict=True)]
    with (tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([(NAME, "y"), *zip(cells, outcome, strict=True)])
    result = payoff.segment(tmp_path / "t.csv", target="y")
    check_partition(result, cells, "TEXT")
    check_partition(result, [cell or None for cell in cells], "NUMERIC" if spelling == "plain" else "TEXT")
    assert bool(findings(result, "sql-lists-values")) == (spelling == "in words")
    assert "<b>x" not in result.to_html().lower()


@pytest.mark.parametrize("make", [lambda n: n / 7, int, day])
def test_sql_selects_each_rules_rows_from_a_typed_frame(make):
    numbers, blank, outcome = planted()
    cells = [None if gap else make(n) for n, gap in zip(numbers, blank, strict=True)]
    result = payoff.segment(pl.DataFrame({NAME: cells, "y": outcome}), target="y")
    check_partition(result, [cell and str(cell) for cell in cells] if make is day else cells, "")


@given(st.floats(-1e12, 1e12), st.floats(-1e12, 1e12))
def test_a_round_cut_still_parts_its_neighbours(one, other):
    low, high = sorted((one, other))
    assert low == high or low < roundest(low, high) <= high
    assert (roundest(17.3, 24.9), roundest(0, 1), roundest(0.123, 0.131)) == (20, 1, 0.13)
