import sqlite3
from pathlib import Path

import pytest
from engines import fetch, load
from samples import customers

import payoff

MODEL = Path(__file__).parents[1] / "fixtures/format-1-plain.payoff"


def test_standard_output_holds_the_query_alone(cli, tmp_path, engines):
    done = cli("export", MODEL, "--sql", "sqlite", "--table", 'main."new ""rows"".x"', "--out", "out")
    assert (done.status, done.out) == (0, (tmp_path / "out/model.sql").read_text())
    assert "SQLite query" in done.err
    load(engines["sqlite"], customers(5), 'new "rows".x')
    assert len(fetch(engines["sqlite"], f"SELECT * FROM ({done.out})")["probability"]) == 5


def test_a_missing_column_stops_the_query(engines):
    load(engines["sqlite"], customers(5).drop("usage"))
    with pytest.raises(sqlite3.OperationalError, match="usage"):
        fetch(engines["sqlite"], payoff.export(MODEL, sql="sqlite").document)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [([], "--sql"), (["--sql", "sqllite"], '"sqlite"'), (["--sql", "duckdb", "--table", "a."], "--table")],
)
def test_bad_options_name_the_remedy(options, remedy, cli):
    done = cli("export", MODEL, *options)
    assert (done.status, done.out) == (2, "")
    assert remedy in done.err


@pytest.mark.parametrize("options", [{"model": "neighbours"}, {"model": "linear", "impute": "neighbours"}])
def test_stored_rows_are_refused_with_a_way_forward(options):
    history = customers(100)
    model = payoff.train(
        history.with_columns(history["usage"].scatter([1, 2, 3], None)), target="left", **options
    ).model
    with pytest.raises(payoff.InputError, match=r"stored rows.*Learn again"):
        payoff.export(model, sql="duckdb")
