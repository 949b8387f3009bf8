"""A grouped query as a cross-table. Totals are worked out from the rows, so those of averages are right too."""

from typing import Any

import duckdb
import polars as pl

from payoff.errors import InputError
from payoff.methods.querying.engine import run_select
from payoff.methods.querying.syntax import Node, nodes, parsed, unparsed
from payoff.tables.table import unique_names

TOTAL, BLANK = "Total", "(blank)"
MOST_ACROSS, MOST_CELLS = 500, 1_000_000
_EXAMPLE = "SELECT region, plan, avg(amount) FROM orders GROUP BY region, plan"

# A label's place in the order (a value, a blank, or a total), and the label.
_Label = tuple[int, Any]
_TOTAL: _Label = (2, TOTAL)


def cross_table(database: duckdb.DuckDBPyConnection, sql: str) -> tuple[pl.DataFrame, list[str]]:
    """The cross-table, and the query's columns: those that run down, the one that runs across, and the figure."""
    plain = run_select(database, sql)
    tree = parsed(database, sql)
    node = _grouped_select(tree, plain)
    depth = plain.width - 2
    if (across := plain.to_series(depth).alias("cell").n_unique()) > MOST_ACROSS:
        raise InputError(
            f"{plain.columns[depth]} has {across:,} values, and --pivot lays at most {MOST_ACROSS} across. "
            "Select it first, so that it runs down, or group it more coarsely."
        )
    if across * plain[:, :depth].n_unique() > MOST_CELLS:
        raise InputError(f"the cross-table would have over {MOST_CELLS:,} cells. Slice it with WHERE, or drop --pivot.")
    is_ordered = bool(node["modifiers"])
    _add_totals(database, node, depth)
    totalled = run_select(database, unparsed(database, tree))

    lines: dict[tuple[_Label, ...], dict[_Label, Any]] = {}
    for *labels, figure, pooled in totalled.iter_rows():
        *down, heading = (_TOTAL if pooled >> (depth - at) & 1 else _label(label) for at, label in enumerate(labels))
        lines.setdefault(tuple(down), {})[heading] = figure
    order = _in_query_order(list(lines), plain) if is_ordered else sorted(lines)
    headings = sorted({heading for line in lines.values() for heading in line})
    # The totals keep their name, should a value also be called Total.
    total, *names = unique_names([TOTAL, *plain.columns[:depth], *(str(label) for _, label in headings[:-1])])
    columns = [pl.Series([str(down[at][1]) for down in order]) for at in range(depth)]
    columns += [pl.Series([lines[down].get(each) for down in order], dtype=totalled.dtypes[-2]) for each in headings]
    return pl.DataFrame(dict(zip([*names, total], columns, strict=True))), plain.columns


def _label(value: Any) -> _Label:
    return (1, BLANK) if value is None or value != value else (0, value)


def _in_query_order(lines: list[tuple[_Label, ...]], plain: pl.DataFrame) -> list[tuple[_Label, ...]]:
    first_seen: dict[tuple[_Label, ...], int] = {}
    for place, row in enumerate(plain[:, :-2].iter_rows()):
        for depth in range(len(row)):
            first_seen.setdefault(tuple(map(_label, row[: depth + 1])), place)
    return sorted(lines, key=lambda line: [first_seen.get(line[: at + 1], plain.height) for at in range(len(line))])


def _grouped_select(tree: Node, plain: pl.DataFrame) -> Node:
    node = tree["statements"][0]["node"] if tree.get("statements") else {}
    is_grouped = len(node.get("group_sets", ())) == 1 or node.get("aggregate_handling") == "FORCE_AGGREGATES"
    if not is_grouped or not 3 <= plain.width == len(node["select_list"]) or plain[:, :-1].is_duplicated().any():
        raise InputError(
            f"--pivot needs what runs down, what runs across and one figure, grouped by all but the last: {_EXAMPLE}"
        )
    is_cut = node["having"] or node["qualify"] or any(each["type"] != "ORDER_MODIFIER" for each in node["modifiers"])
    if is_cut or any(each.get("class") == "WINDOW" for each in nodes(node["select_list"])):
        raise InputError(
            "with HAVING, LIMIT, DISTINCT or OVER, the totals of --pivot would not match its cells. "
            "Slice with WHERE, or move that part into a subquery."
        )
    if plain.is_empty():
        raise InputError("the query gives no rows, so there is nothing to --pivot. Check its WHERE.")
    return node


def _add_totals(database: duckdb.DuckDBPyConnection, node: Node, depth: int) -> None:
    """Group at every level, with a last column whose bits say which labels a row pools."""
    down = ", ".join(str(place + 1) for place in range(depth))
    pattern = parsed(database, f"SELECT GROUPING(x) GROUP BY ROLLUP({down}), ROLLUP({depth + 1})")
    pattern = pattern["statements"][0]["node"]
    (pooled,) = pattern["select_list"]
    pooled["children"] = [{**label, "alias": ""} for label in node["select_list"][:-1]]
    node |= {part: pattern[part] for part in ("group_expressions", "group_sets", "aggregate_handling", "modifiers")}
    node["select_list"].append(pooled)
