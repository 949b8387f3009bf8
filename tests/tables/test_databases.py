import shutil
import sqlite3
from contextlib import closing

import psycopg
import pytest
from engines import INITDB, postgresql_server
from samples import MONEY, customers

import payoff
from payoff import InputError
from payoff.tables.read import read_table

PASSWORD = "hunter@2"


def fill(connection, mark):
    cursor = connection.cursor()
    columns = 'customer_id text, plan text, months integer, usage double precision, charge numeric(8, 2), "left" text'
    for table, frame in (("history", customers()), ('"New ones"', customers(40, seed=1))):
        cursor.execute(f"CREATE TABLE {table} ({columns})")
        cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join([mark] * 6)})", frame.rows())
    connection.commit()


@pytest.fixture(scope="module")
def sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("sqlite") / "my shop.db"
    with closing(sqlite3.connect(path)) as connection:
        fill(connection, "?")
    return f"sqlite:///{path}"


@pytest.fixture(scope="module")
def postgresql(need_program):
    with postgresql_server(need_program(*INITDB), "ann", PASSWORD) as login:
        with psycopg.connect(**login) as connection:
            fill(connection, "%s")
        yield f"postgresql://ann:{PASSWORD}@127.0.0.1:{login['port']}/postgres"


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request):
    return request.getfixturevalue(request.param)


def test_a_database_decides_as_its_frame(address, decision):
    result = payoff.decide(address, query="SELECT * FROM history WHERE plan LIKE '%';", target="left", **MONEY)
    assert result.figures == decision.figures
    assert result.rows.equals(decision.rows)
    assert "hunter" not in result.to_json() + result.to_html() + str(result)


def test_tables_are_listed_and_picked_by_name(address):
    assert len(read_table(address, {"query": "HISTORY"})) == 800
    assert len(read_table(f"{address}#New ones", {"query": "history"})) == 40
    with pytest.raises(InputError, match=r"holds .*history.* --query"):
        read_table(address, {})
    with pytest.raises(InputError, match='Did you mean "history"'):
        read_table(address, {"query": "histroy"})
    with pytest.raises(InputError, match="#NAME"):
        payoff.decide(address, query="history", apply=address, target="left")


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM history RETURNING *",
        "SELECT 1; COMMIT; DELETE FROM history",
        "WITH gone AS (DELETE FROM history RETURNING *) SELECT * FROM gone",
        "VACUUM INTO 'copy.db'",
        "SELECT nothing FROM history",
    ],
)
def test_a_query_changes_nothing(address, query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="query failed"):
        read_table(address, {"query": query})
    assert (len(read_table(address, {"query": "history"})), list(tmp_path.iterdir())) == (800, [])


def test_postgresql_types(postgresql):
    query = """SELECT 1.234::numeric a, date '2024-04-02' b, timestamptz '2024-04-02 14:00+02' c, true d,
        interval '36 hours' e, '{"k": 1}'::jsonb f, 1234567890123456789 f"""
    values = [field.values[0] for field in read_table(postgresql, {"query": query}).fields()]
    assert values[:6] == [1.234, 19815, 19815.5, "true", 1.5, '{"k": 1}']
    assert read_table(postgresql, {"query": query}).cells["f_2"][0] == "1234567890123456789"


@pytest.mark.parametrize("wrong", ["hunter3", "hunter%zz", "hunter/3"])
def test_a_failed_login_shows_no_password(postgresql, wrong, cli):
    done = cli("decide", postgresql.replace(PASSWORD, wrong), "--query", "history", "--target", "left")
    assert (done.status, done.err.count("\n"), "hunter" in done.err) == (2, 1, False)


def test_an_sqlite_file_is_known_by_its_content_and_never_overwritten(sqlite, tmp_path, decision):
    path = shutil.copy(sqlite.removeprefix("sqlite:///"), tmp_path / "rows.csv")
    assert len(read_table(f"{path}#history", {})) == 800
    with pytest.raises(InputError, match="overwrite an input"):
        payoff.score(decision.model, f"sqlite:///{path}", query="history", out=tmp_path)


def test_a_missing_database_is_not_created(tmp_path):
    with pytest.raises(InputError, match="no database"):
        read_table(f"sqlite:///{tmp_path}/none.db", {})
    assert list(tmp_path.iterdir()) == []


def test_a_query_without_a_database_is_refused(decision):
    with pytest.raises(InputError, match="none is named"):
        payoff.score(decision.model, customers(3), query="SELECT 1")
