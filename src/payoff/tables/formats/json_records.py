"""JSON and JSON Lines, in the shapes that programs and pandas write."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.errors import InputError, suggest
from payoff.findings import Finding
from payoff.options import Reading
from payoff.tables.formats.values import as_text, column_of
from payoff.tables.frames import table_from_columns
from payoff.tables.grid import Grid, table_from_grid
from payoff.tables.limits import check_shape
from payoff.tables.table import Table

_BETWEEN_VALUES = re.compile(r"[\s,]*")


def read_json(name: str, data: bytes, options: Reading) -> Table:
    try:
        values = list(_values(data.decode()))
        is_one_document = len(values) == 1 and not re.search(r"\.(jsonl|ndjson)\b", name.lower())
        if len(values) == 1 and isinstance(values[0], list):
            return _from_rows(name, values[0], options)
        return _from_object(name, values[0], options) if is_one_document else _from_rows(name, values, options)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno} of {name} is not valid JSON ({error.msg.removesuffix(' at')} at character "
            f"{error.colno}). Mend it there, or export it again."
        ) from error
    except InputError:
        raise
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name} holds JSON that no table can ({str(error)[:80]}). Export flat records.") from error


def _values(text: str) -> Iterator[Any]:
    """Each value in turn: one for JSON, one a line for JSON Lines."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while (gap := _BETWEEN_VALUES.match(text, at)) and gap.end() < len(text):
        value, at = decoder.raw_decode(text, gap.end())
        yield value


def _from_object(name: str, whole: Any, options: Reading) -> Table:
    if not isinstance(whole, dict):
        return _from_rows(name, [whole], options)
    parts = list(whole.values())
    if isinstance(whole.get("columns"), list) and _is_list_of(whole.get("data"), list):
        return _from_rows(name, [whole["columns"], *whole["data"]], {**options, "header": True})
    if lists := {key: value for key, value in _flat(whole) if _is_list_of(value, dict)}:
        return _from_one_list(name, lists, options)
    if _is_list_of(parts, list) and len(set(map(len, parts))) == 1 and not _is_list_of(parts[0], list):
        return _from_columns(name, whole, options)
    if lists := {key: value for key, value in _flat(whole) if _is_list_of(value, list)}:
        return _from_one_list(name, lists, options)
    if not _is_list_of(parts, dict):
        return _from_rows(name, [whole], options)
    if len(parts[0]) > len(parts) or all(key.isdigit() for key in parts[0]):
        rows = list(dict.fromkeys(row for part in parts for row in part))
        check_shape(name, len(rows), len(parts))
        return _from_columns(name, {key: list(map(part.get, rows)) for key, part in whole.items()}, options)
    return _from_rows(name, [{"": key, **record} for key, record in whole.items()], options)


def _from_one_list(name: str, lists: dict[str, list[Any]], options: Reading) -> Table:
    """An answer from a service wraps its records, as in {"count": 2, "results": [...]}."""
    key = max(lists, key=lambda key: (not key.startswith("schema."), len(lists[key])))
    if len(lists) > 1 and (key := options.get("sheet", key)) not in lists:
        raise InputError(f'{name} has no list "{key}". {suggest(key, lists, "lists")}')
    table = _from_rows(name, lists[key], options)
    message = f'Read the list "{key}" of {name}.'
    if others := [f'"{other}"' for other in lists if other != key]:
        message += f" It also has {words.listed(others)}; --sheet picks one."
    return replace(table, findings=(Finding("sheet", message, routine=not others), *table.findings))


def _from_rows(name: str, rows: list[Any], options: Reading) -> Table:
    if _is_list_of(rows, list):
        return _from_arrays(name, rows, options)
    records = []
    for place, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise InputError(f"item {place} of {name} is not a record. Give a list of objects, or one object a line.")
        records.append(dict(_flat(row)) if dict in map(type, row.values()) else row)
    keys = dict.fromkeys(key for record in records for key in record)
    check_shape(name, len(records), len(keys))
    columns = {key: [record.get(key) for record in records] for key in keys}
    # "address": null says only that address.city is blank.
    parents = {key[: dot.start()] for key in keys for dot in re.finditer(r"\.", key)}
    kept = {key: cells for key, cells in columns.items() if key not in parents or cells.count(None) < len(cells)}
    return _from_columns(name, kept, options)


def _from_arrays(name: str, rows: list[list[Any]], options: Reading) -> Table:
    width = max(map(len, rows))
    check_shape(name, len(rows), width)
    columns = list(zip(*(row + [None] * (width - len(row)) for row in rows), strict=True))
    text = [pl.Series(str(place), list(map(as_text, column)), pl.String) for place, column in enumerate(columns)]
    return table_from_grid(
        name,
        Grid(pl.DataFrame(text), np.arange(len(rows)) + 1, np.zeros(len(rows), bool)),
        options.get("header"),
        lambda place, lines: column_of([columns[place][line - 1] for line in lines], options.get("decimal")),
    )


def _from_columns(name: str, columns: dict[str, list[Any]], options: Reading) -> Table:
    typed = [column_of(values, options.get("decimal")) for values in columns.values()]
    return table_from_columns(name, list(columns), typed)


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _is_list_of(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(value, kind) for value in values)
