"""How large an input may be. Past these, reading refuses at once."""

from payoff.errors import InputError

MAX_UNPACKED_BYTES = 8 * 2**30
MAX_COLUMNS = 20_000
MAX_CELL_CHARACTERS = 10_000_000
# A few bytes of Parquet, JSON or SQL can stand for any number of cells.
MAX_CELLS = 1_000_000_000
MAX_SHEET_CELLS = 100_000_000
# Past this, as text, a table is scored in pieces of about these sizes.
MOST_BYTES_WHOLE = 32 * 2**20
PIECE_ROWS = 100_000
PIECE_BYTES = 16 * 2**20


def check_bytes(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{name} is over {MAX_UNPACKED_BYTES // 2**30} GB unpacked, the limit. Split it or sample it.")


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer.")
    if rows * columns > MAX_CELLS:
        raise InputError(f"{name} has over {MAX_CELLS:,} cells, the limit. Split it or sample it.")


def check_sheet(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"a sheet of {name} spans {rows:,} rows and {columns:,} columns, and the limit is {MAX_SHEET_CELLS:,} "
            "cells. Delete any stray cell far from the table, or save the table as CSV."
        )


def check_cell(name: str, column: str, characters: int) -> None:
    if characters > MAX_CELL_CHARACTERS:
        raise InputError(
            f"{column} in {name} has a cell of over {MAX_CELL_CHARACTERS:,} characters, the limit. Leave it out."
        )
