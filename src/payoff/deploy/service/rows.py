"""A request's rows as a table, or a refusal that names the row and the field."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import polars as pl

from payoff import words
from payoff.deploy.service.cells import BadCell, cells_of
from payoff.errors import InputError
from payoff.tables.column import Column
from payoff.tables.table import Table

MAX_BYTES = 8 * 2**20
MAX_ROWS = 10_000

Row = dict[str, Any]


class Refusal(InputError):
    """`place` leads to the fault, as FastAPI's own refusals do: ("body", 0, "tenure")."""

    def __init__(self, message: str, *place: str | int, status: int = 422) -> None:
        super().__init__(message)
        self.place, self.status = place, status


def parse_rows(body: bytes) -> list[Row]:
    try:
        rows = msgspec.json.decode(body, type=list[Row])
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        message = f'The body is not a JSON list of rows ({error}). Send [{{"column": value}}], with null for a blank.'
        raise Refusal(message, "body") from None
    if len(rows) > MAX_ROWS:
        raise Refusal(f"The limit is {MAX_ROWS:,} rows a request. Send fewer at a time.", "body", status=413)
    return rows


def renamed(rows: list[Row], needed: Sequence[str], identifier: str | None) -> list[Row]:
    """Each row's own keys are matched with the model's names, as a file's headers would be."""
    wanted, named = [*needed, *filter(None, [identifier])], []
    matches: dict[tuple[str, ...], dict[str, str]] = {}
    for place, row in enumerate(rows):
        if (keys := tuple(row)) not in matches:
            matches[keys] = {name: name for name in wanted if name in row}
            if len(matches[keys]) < len(set(wanted)):
                headers = Table("a row", pl.DataFrame(schema=dict.fromkeys(keys, pl.Null)), keys)
                matches[keys] = {name: key for name in wanted if (key := headers.find(name)) is not None}
            if missing := [name for name in needed if name not in matches[keys]]:
                message = f"Row {place + 1} lacks {words.listed(missing)}. Send every column, with null for a blank."
                raise Refusal(message, "body", place, missing[0])
        named.append({name: row[key] for name, key in matches[keys].items()})
    return named


def table_of(rows: Mapping[int, Row], columns: Sequence[Column]) -> Table:
    """`rows` are keyed by their place in the request."""
    cells = {}
    for column in columns:
        try:
            cells[column.name] = cells_of(column, [row[column.name] for row in rows.values()])
        except BadCell as bad:
            place = next(place for place, row in rows.items() if row[column.name] is bad.value)
            shown = words.shortened(msgspec.json.encode(bad.value).decode())
            message = f"{column.name} in row {place + 1} needs {bad.needed}, not {shown}."
            raise Refusal(message, "body", place, column.name) from None
    stored = pl.DataFrame(cells or {"row": list(rows)})
    return Table("the request", stored, tuple(stored.columns))
