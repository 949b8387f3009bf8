"""A table or a query's answer, from SQLite or PostgreSQL. Neither is ever opened for writing."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from typing import Any

from payoff import words
from payoff.errors import InputError, suggest
from payoff.tables.addresses import local_path, scheme, without_secrets
from payoff.tables.formats.values import column_of
from payoff.tables.frames import table_from_columns
from payoff.tables.limits import check_shape
from payoff.tables.table import Table

_ROWS_AT_ONCE = 20_000
_PATIENCE_SECONDS = 15
# The driver's own words on a failed connection may quote the address, so only these are passed on.
_CONNECTION_CAUSES = {
    "password": "the login was refused",
    "does not exist": "the database or the user does not exist",
    "refused": "no server listens there",
    "timeout": "the server did not answer",
    "resolve": "the host is unknown",
}

# Runs a statement and gives its cursor.
Run = Callable[[str], AbstractContextManager[Any]]


def read_database(name: str, address: str, query: str | None, decimal: str | None) -> Table:
    if scheme(address) not in (None, "sqlite", "postgresql", "postgres"):
        raise InputError(
            f"cannot read {without_secrets(address)}. Give an http, https, sqlite or postgresql address, or a file."
        )
    connect = _sqlite if scheme(address) in (None, "sqlite") else _postgresql
    with connect(name, address) as (run, tables):
        statement = _statement(name, query, tables)
        with run(statement) as cursor:
            headers = [column[0] for column in cursor.description or ()]
            values: list[list[Any]] = [[] for _ in headers]
            while headers and (batch := cursor.fetchmany(_ROWS_AT_ONCE)):
                check_shape(name, len(values[0]) + len(batch), len(headers))
                for column, more in zip(values, zip(*batch, strict=True), strict=True):
                    column.extend(more)
    table = table_from_columns(name, headers, [column_of(column, decimal) for column in values])
    return replace(table, source={"query": statement})


def _statement(name: str, query: str | None, tables: dict[str, str]) -> str:
    """`tables` gives each table's name as SQL quotes it."""
    if query is None and len(tables) != 1:
        held = words.listed(list(tables), 25) or "no table"
        raise InputError(f"{name} holds {held}. Name one, or a SELECT, with --query or after a # in the address.")
    wanted = next(iter(tables)) if query is None else query.strip()
    if quoted := tables.get(wanted) or {key.casefold(): sql for key, sql in tables.items()}.get(wanted.casefold()):
        return f"SELECT * FROM {quoted}"
    if not re.search(r"\s", wanted):
        raise InputError(f'{name} has no table "{wanted}". {suggest(wanted, tables, "tables")}')
    return wanted


def _failed(name: str, cause: object) -> InputError:
    return InputError(f"the query failed in {name}: {cause}. Give one SELECT, or a table's name; Payoff only reads.")


@contextmanager
def _sqlite(name: str, address: str) -> Iterator[tuple[Run, dict[str, str]]]:
    path = local_path(address)
    if not path.is_file():
        raise InputError(f'there is no database "{path}". Write sqlite:///relative.db or sqlite:////absolute.db.')
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            # Even a read-only connection could make new files by ATTACH or VACUUM INTO.
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            listed = connection.execute(
                "SELECT name, printf('\"%w\"', name) FROM sqlite_master "
                "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
            )
            yield lambda statement: closing(connection.execute(statement)), dict(listed)
    except sqlite3.Error as error:
        raise _failed(name, str(error).rstrip(".")) from error


@contextmanager
def _postgresql(name: str, address: str) -> Iterator[tuple[Run, dict[str, str]]]:
    try:
        import psycopg
    except ImportError:
        raise InputError('PostgreSQL needs an extra. In a clone, run: pip install ".[postgresql]"') from None
    login, at, rest = address.strip().partition(":")[2].partition("?")[0].rpartition("@")
    # The driver ends the login at the first @, and would take the rest of a password for the host.
    plain = f"postgresql:{login.replace('@', '%40')}{at}{rest}{''.join(address.partition('?')[1:])}"
    try:
        connection = psycopg.connect(plain, connect_timeout=_PATIENCE_SECONDS, client_encoding="utf8")
    except (psycopg.Error, UnicodeError) as error:
        causes = (cause for sign, cause in _CONNECTION_CAUSES.items() if sign in str(error))
        raise InputError(
            f"cannot connect to {without_secrets(address)}: {next(causes, 'the address is malformed or was refused')}. "
            "Check it, and write a % in a password as %25."
        ) from None

    def run(statement: str) -> Any:
        # A named cursor streams its rows, and takes a single query, so none can end the read-only transaction.
        return connection.cursor("payoff").execute(statement.encode())

    try:
        with closing(connection):
            connection.read_only = True
            listed = connection.execute(
                "SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f') "
                "AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema') ORDER BY 1"
            )
            yield run, {quoted.replace('"', ""): quoted for (quoted,) in listed}
    except psycopg.Error as error:
        raise _failed(name, error.diag.message_primary or str(error).partition("\n")[0]) from None
