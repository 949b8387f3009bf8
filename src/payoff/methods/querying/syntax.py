"""A query as DuckDB parses it."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

Node = dict[str, Any]
_PLAIN_SOURCES = ("BASE_TABLE", "JOIN", "SUBQUERY", "EMPTY")


def parsed(database: duckdb.DuckDBPyConnection, sql: str) -> Node:
    return json.loads(_scalar(database, "json_serialize_sql", sql))


def unparsed(database: duckdb.DuckDBPyConnection, tree: Node) -> str:
    return _scalar(database, "json_deserialize_sql", json.dumps(tree))


def _scalar(database: duckdb.DuckDBPyConnection, function: str, value: str) -> str:
    # A bound parameter would have DuckDB import pandas.
    return database.sql(f"SELECT {function}({duckdb.ConstantExpression(value)})").fetchall()[0][0]


def nodes(part: Any) -> Iterator[Node]:
    if isinstance(part, dict):
        yield part
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from nodes(inner)


def named_columns(tree: Node) -> set[str] | None:
    """The names, case-folded, of all the columns that a query may read. None if it reads any without naming them."""
    named, last, tables = set[str](), set[str](), set[str]()
    for node in nodes(tree):
        is_source = "sample" in node and "alias" in node
        if (
            node.get("error")
            or node.get("class") in ("STAR", "POSITIONAL_REFERENCE")
            or node.get("ref_type") == "NATURAL"
            or node.get("column_name_alias")
            or (is_source and node["type"] not in _PLAIN_SOURCES)
        ):
            return None
        if is_source:
            tables.update((node["alias"].casefold(), node.get("table_name", "").casefold()))
        names = node.get("column_names", []) + node.get("using_columns", [])
        named.update(name.casefold() for name in names)
        if node.get("class") == "COLUMN_REF":
            last.add(names[-1].casefold())
    # A table's own name stands for its whole row.
    return None if last & tables else named
