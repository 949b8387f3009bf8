"""Real databases to run exported queries on, for the tests and the benchmarks."""

import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import psycopg

ENGINES = ("sqlite", "postgresql", "duckdb")
INITDB = ("initdb", *map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")))
_TYPES = {pl.Int64: "BIGINT", pl.Float64: "FLOAT8", pl.Boolean: "BOOLEAN", pl.Date: "DATE", pl.Datetime: "TIMESTAMP"}


@contextmanager
def postgresql_server(initdb: str, user: str, password: str) -> Iterator[dict[str, Any]]:
    """A server of our own on loopback, as the keywords that log in to it."""
    # PostgreSQL will not run as root.
    owner = "postgres" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host, port = probe.getsockname()
    with tempfile.TemporaryDirectory() as folder:

        def run(program: str, *arguments: str) -> None:
            command = [Path(initdb).parent / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=owner, check=True, capture_output=True)

        Path(folder, "password").write_text(password)
        if owner:
            shutil.chown(folder, owner)
        run("initdb", "--no-sync", "-U", user, "-A", "scram-sha-256", "--pwfile", "password", "-E", "UTF8")
        run("pg_ctl", "start", "-l", "log", "-o", f"-F -h {host} -p {port} -k ''")
        try:
            yield {"host": host, "port": port, "user": user, "password": password, "dbname": "postgres"}
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def connections(initdb: str) -> Iterator[dict[str, Any]]:
    with (
        postgresql_server(initdb, "payoff", secrets.token_hex()) as login,
        closing(sqlite3.connect(":memory:")) as lite,
        psycopg.connect(**login, autocommit=True) as server,
        duckdb.connect() as duck,
    ):
        yield dict(zip(ENGINES, (lite, server, duck), strict=True))


def load(connection: Any, frame: pl.DataFrame, table: str = "customers") -> None:
    """Each column gets the type that it has in the frame. PostgreSQL may store rows in another order, hence `line`."""
    frame = frame.with_row_index("line").cast({"line": pl.Int64})
    name, *names = ('"' + name.replace('"', '""') + '"' for name in (table, *frame.columns))
    types = [_TYPES.get(dtype.base_type(), "TEXT") for dtype in frame.dtypes]
    connection.execute(f"DROP TABLE IF EXISTS {name}")
    connection.execute(f"CREATE TABLE {name} ({', '.join(map(' '.join, zip(names, types, strict=True)))})")
    if isinstance(connection, sqlite3.Connection):
        rows = frame.cast({pl.Date: pl.String, pl.Datetime: pl.String}).rows()
        connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * frame.width)})", rows)
    elif isinstance(connection, psycopg.Connection):
        with connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv)") as copy:
            copy.write(frame.write_csv(include_header=False))
    else:
        with tempfile.TemporaryDirectory() as folder:
            frame.write_parquet(path := Path(folder, "rows.parquet"))
            connection.execute(f"INSERT INTO {name} FROM read_parquet(?)", [str(path)])


def fetch(connection: Any, sql: str) -> dict[str, tuple[Any, ...]]:
    """The query's columns, in the order of the lines."""
    cursor = connection.execute(sql)
    names, rows = [column[0] for column in cursor.description], sorted(cursor.fetchall(), key=lambda row: row[0])
    return dict(zip(names, zip(*rows, strict=True), strict=True))
