import sqlite3
from datetime import date, datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import payoff
from payoff.methods.querying import engine

SALES = pl.DataFrame(
    {"region": ["n", "n", "n", "s", None], "plan": ["a", "a", "b", "a", "Total"], "paid": [1, 3, 8, 20, 100]}
)


@pytest.fixture
def files(cli):
    Path("orders.csv").write_text(
        'customer_id;day;total;units\n007;25/03/2024;"1.200,50";2\n007;02/04/2024;10,25;1\n012;03/04/2024;5,00;4\n'
    )
    Path("my people.csv").write_text("customer_id,Name\n007,=1+1\n012,Bo\n7,Cy\n")


def test_a_join_sees_columns_as_the_reader_types_them(files, cli):
    sql = """SELECT customer_id, name, min(day) AS since, sum(total) AS total, sum(units) AS units
             FROM orders JOIN "my people" USING (customer_id) GROUP BY ALL ORDER BY 1; -- by customer"""
    assert cli("query", sql, "orders.csv", "my people.csv", "--rows", "-").out.splitlines() == [
        "customer_id,Name,since,total,units",
        "007,'=1+1,2024-03-25,1210.75,3",
        "012,Bo,2024-04-03,5.0,4",
    ]


def test_names_and_kinds_can_be_given(files):
    result = payoff.query("SELECT units FROM o, p, t3 LIMIT 1", "o=orders.csv", {"p": SALES}, SALES, kind="units=id")
    assert result.rows["units"].dtype == pl.String
    assert "individual rows: take care" in result.to_html()


def test_values_survive_the_round_trip():
    frame = pl.DataFrame(
        {
            "row_id": [10, 9],
            "big": [2**62 + 1, 2**62 + 1],
            "at": [datetime(2024, 1, 2, 3, 4, 5), None],
            "^on$": [date(2024, 1, 2), None],
            "ok": [True, False],
        }
    )
    assert payoff.query("SELECT * FROM t1 ORDER BY row_id DESC", frame).rows.equals(frame)
    odd = payoff.query("SELECT 1.5 a, INTERVAL 36 HOUR a, [1] l, NULL n, TIME '01:02' t FROM t1 LIMIT 1", frame)
    assert odd.rows.rows() == [(1.5, 1.5, "[1]", None, "01:02:00")]
    assert payoff.query("SELECT * FROM t1 WHERE false", frame).to_dict()["figures"]["rows"] == {"value": 0}


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT a.paid, b.paid AS other FROM t1 a JOIN t1 b ON a.region = b.region AND a.paid < b.paid ORDER BY 1, 2",
        "SELECT paid FROM t1 a WHERE paid >= (SELECT avg(paid) FROM t1 WHERE region = a.region) ORDER BY 1",
        "WITH s AS (SELECT PLAN, sum(paid) v FROM t1 GROUP BY 1) SELECT v, rank() OVER (ORDER BY v) FROM s ORDER BY 1",
    ],
)
def test_it_agrees_with_sqlite(sql):
    peer = sqlite3.connect(":memory:")
    peer.execute("CREATE TABLE t1 (region, plan, paid)").executemany("INSERT INTO t1 VALUES (?, ?, ?)", SALES.rows())
    assert payoff.query(sql, SALES).rows.rows() == peer.execute(sql).fetchall()
    peer.close()


@pytest.mark.parametrize(
    ("sql", "remedy"),
    [
        ("SELECT * FROM read_csv('my people.csv')", "cannot open files"),
        ("SELECT * FROM 'my people.csv'", "orders"),
        ("SELECT * FROM glob('*')", "cannot open files"),
        ("CREATE TABLE x AS FROM read_text('my people.csv'); SELECT * FROM x", "one SELECT"),
        ("COPY orders TO 'copy.csv'", "one SELECT"),
        ("ATTACH 'new.db'; SELECT 1", "one SELECT"),
        ("SET enable_external_access = true; SELECT 1", "one SELECT"),
        ("", "one SELECT"),
        ("SELECT * FROM ordrs", "Use orders"),
        ("SELECT totl FROM orders", "total"),
        ("SELECT FROM WHERE", "quotes"),
        ("SELECT CAST('x' || customer_id AS INT) FROM orders", "x007"),
    ],
)
def test_other_files_are_out_of_reach_and_errors_take_one_line(files, cli, sql, remedy):
    done = cli("query", sql, "orders.csv")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert remedy in done.err
    assert len(list(Path().iterdir())) == 2


def test_the_dialects_own_pivot_runs():
    assert payoff.query("PIVOT t1 ON plan USING sum(paid) GROUP BY region", SALES).rows["a"].sum() == 24


def test_twins_an_input_as_output_and_a_runaway_join_are_refused(files, cli, monkeypatch):
    assert "own name" in cli("query", "SELECT 1", "orders.csv", "old/Orders.csv.gz").err
    assert "overwrite an input" in cli("query", "SELECT 1", "o=orders.csv", "--rows", "orders.csv").err
    monkeypatch.setattr(engine, "MOST_CELLS", 100)
    assert "the limit" in cli("query", "FROM orders a, orders b, orders c", "orders.csv").err


def test_a_pivot_keeps_blanks_and_a_value_called_total_apart_from_its_totals():
    rows = payoff.query("SELECT region, plan, avg(paid) FROM t1 GROUP BY 1, 2", SALES, pivot=True).rows
    assert rows.columns == ["region", "Total_2", "a", "b", "Total"]
    assert rows.rows() == [
        ("n", None, 2, 8, 4),
        ("s", None, 20, None, 20),
        ("(blank)", 100, None, None, 100),
        ("Total", 100, 8, 8, 26.4),
    ]


def test_a_pivot_drills_down_in_the_querys_order():
    sql = """SELECT upper(region) AS r, plan, paid > 2 AS big, sum(paid) FROM t1 WHERE region != 'it''s?'
             GROUP BY r, plan, big ORDER BY r DESC, plan"""
    assert payoff.query(sql, SALES, pivot=True).rows.select("r", "plan", "Total").rows() == [
        ("S", "a", 20),
        ("S", "Total", 20),
        ("N", "a", 4),
        ("N", "b", 8),
        ("N", "Total", 12),
        ("Total", "Total", 32),
    ]


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from("pqr"), st.sampled_from("xyz"), st.integers(0, 9)), min_size=1, max_size=15),
    st.sampled_from([("avg(v)", "mean"), ("median(v)", "median"), ("count(DISTINCT v)", "nunique")]),
)
def test_pivot_totals_agree_with_pandas(rows, figure):
    frame = pd.DataFrame(rows, columns=["a", "b", "v"])
    ours = payoff.query(f"SELECT a, b, {figure[0]} FROM t1 GROUP BY a, b", frame, pivot=True).rows
    theirs = frame.pivot_table("v", "a", "b", figure[1], margins=True)
    assert ours.drop("a").to_numpy().astype(float) == pytest.approx(theirs.to_numpy(float), nan_ok=True)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT region, plan, paid FROM t1",
        "SELECT region, sum(paid) FROM t1 GROUP BY 1",
        "SELECT region, plan, sum(paid) FROM t1 GROUP BY 1, 2, paid",
        "SELECT region, plan, sum(paid) FROM t1 GROUP BY 1, 2 HAVING sum(paid) > 5",
        "SELECT region, plan, sum(paid) FROM t1 GROUP BY 1, 2 LIMIT 2",
        "SELECT region, plan, sum(paid) / sum(sum(paid)) OVER () FROM t1 GROUP BY 1, 2",
    ],
)
def test_a_pivot_whose_totals_would_mislead_is_refused(sql):
    with pytest.raises(payoff.InputError, match="--pivot"):
        payoff.query(sql, SALES, pivot=True)


@pytest.mark.parametrize(
    ("option", "remedy"),
    [({"where": "paid > 3"}, "WHERE"), ({"derive": "twice=2*paid"}, "SELECT"), ({"order": "plan=a,b"}, "ORDER BY")],
)
def test_an_option_that_a_join_cannot_honour_is_not_dropped_in_silence(option, remedy):
    with pytest.raises(payoff.InputError, match=remedy):
        payoff.query("SELECT count(*) FROM t1 JOIN t2 USING (plan)", SALES, SALES, **option)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(PAID) FROM t",
        'SELECT sum(o."Paid") FROM t o JOIN t USING (shop)',
        "SELECT sum(#2) FROM t",
        "SELECT sum(b) FROM t AS u(a, b)",
        "SELECT sum(COLUMNS('^P')) FROM t",
        "SELECT sum(t['Paid']) FROM t",
        "SELECT count(*) * 3 FROM t NATURAL JOIN t AS u",
        "SELECT count(*) * 3 FROM query_table('t') u WHERE u['Paid'] > 0",
        "SELECT avg::DOUBLE * 2 FROM (SUMMARIZE t) WHERE column_name = 'Paid'",
        "SELECT a + b FROM (PIVOT t ON shop USING sum(paid))",
        "SELECT sum(v) FROM t UNPIVOT (v FOR k IN (paid))",
    ],
)
def test_a_column_is_read_however_the_query_reaches_it(sql):
    table = pl.DataFrame({"shop": ["a", "b"], "Paid": ["$2", "$4"]})
    assert [*payoff.query(sql, {"t": table}).tables["first_rows"][0].values()] == [6]


def test_columns_that_a_query_leaves_alone_are_not_typed():
    table = pl.DataFrame({"shop": ["a", "b"], "day": ["01/02/2024", "03/04/2024"]})
    assert not payoff.query("SELECT shop, count(*) FROM t1 GROUP BY 1", table).findings
    assert payoff.query("SELECT day FROM t1", table).findings


def test_a_cross_table_has_one_number_of_decimals():
    frame = pl.DataFrame({"a": ["n", "n"], "b": ["x", "y"], "paid": [0.054, 12.3]})
    shown = str(payoff.query("SELECT a, b, sum(paid) FROM t1 GROUP BY ALL", frame, pivot=True))
    assert ["n", "0.05", "12.30", "12.35"] in map(str.split, shown.splitlines())
