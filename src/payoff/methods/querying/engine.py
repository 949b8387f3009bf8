"""Run SQL in a DuckDB that can reach nothing but the frames given to it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import duckdb
import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.methods.querying.catalog import typed_frames
from payoff.methods.querying.syntax import named_columns, parsed
from payoff.tables.table import Table, unique_names

MOST_CELLS = 200_000_000
_SEALED: dict[str, str | bool | int | float | list[str]] = {
    "enable_external_access": False,
    "python_enable_replacements": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
    # With more, the order of groups and the last digits of sums change from run to run.
    "threads": 1,
}
_PLAIN = ("varchar", "boolean", "date", "double", "float", "tinyint", "smallint", "integer", "bigint", "ubigint")


@dataclass(frozen=True)
class _Stream:
    """A frame by way of the Arrow interface. Given the frame itself, DuckDB would need pyarrow."""

    frame: pl.DataFrame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        # A frame would first copy its chunks into one; a series of rows hands them over as they are.
        return self.frame.to_struct().__arrow_c_stream__(requested_schema)


@contextmanager
def sealed_database(tables: Mapping[str, Table], sql: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """With as much of the tables as `sql` reads. Inside it, an error in the SQL is an InputError."""
    with duckdb.connect(config=_SEALED) as database:
        # In a notebook without ipywidgets, DuckDB draws no bar and refuses the setting.
        with suppress(duckdb.InvalidInputException):
            database.execute("SET enable_progress_bar = false")
        database.execute("SET TimeZone = 'UTC'; SET lock_configuration = true")
        database.execute("SELECT setseed(0)").fetchall()
        frames = typed_frames(tables, named_columns(parsed(database, sql)))
        for name, frame in frames.items():
            database.register(name, _Stream(frame))
        try:
            yield database
        except (duckdb.Error, pl.exceptions.ComputeError) as error:
            raise InputError(_explained(error, frames)) from error


def run_select(database: duckdb.DuckDBPyConnection, sql: str) -> pl.DataFrame:
    kinds = [statement.type.name for statement in database.extract_statements(sql)]
    # DuckDB's own PIVOT counts as MULTI: it first creates a type for its columns.
    answer = database.sql(_without_last_comments(sql)) if kinds in (["SELECT"], ["MULTI"]) else None
    if answer is None:
        raise InputError("query runs one SELECT, which comes before the tables. To save its answer, add --rows FILE.")
    plain = [f"{_as_plain(f'#{place}', kind.id)} AS c{place}" for place, kind in enumerate(answer.types, 1)]
    most_rows = MOST_CELLS // max(len(plain), 10)
    frame = pl.DataFrame(answer.project(", ".join(plain)).limit(most_rows + 1))
    if frame.height > most_rows:
        raise InputError(f"the answer has over {most_rows:,} rows, the limit. Check each JOIN's ON, or add a WHERE.")
    columns = zip(frame, unique_names(answer.columns), strict=True)
    return pl.DataFrame([_narrowed(cells).alias(name) for cells, name in columns])


def _without_last_comments(sql: str) -> str:
    """DuckDB cannot build on a query that has a comment after its semicolon."""
    tokens, end = duckdb.tokenize(sql), None
    while tokens and tokens[-1][1].name == "comment":
        end = tokens.pop()[0]
    return sql.encode()[:end].decode()


def _as_plain(column: str, kind: str) -> str:
    """The column in a type that every writer can hold."""
    if kind in _PLAIN or kind in ("hugeint", "decimal"):
        return column
    if kind == "interval":
        return f"epoch({column}) / 86400"
    return f"CAST({column} AS {'TIMESTAMP' if kind.startswith('timestamp') else 'VARCHAR'})"


def _narrowed(cells: pl.Series) -> pl.Series:
    """Sums of whole numbers arrive as decimals, and date_trunc's days as midnights."""
    if isinstance(cells.dtype, pl.Decimal):
        whole = cells.cast(pl.Int64, strict=False)
        return whole if cells.dtype.scale == 0 and whole.count() == cells.count() else cells.cast(pl.Float64)
    if cells.dtype == pl.Datetime and (cells == cells.dt.truncate("1d")).all():
        return cells.dt.date()
    return cells


def _explained(error: Exception, frames: Mapping[str, pl.DataFrame]) -> str:
    tables = words.listed([name if name.isidentifier() else f'"{name}"' for name in frames], 25)
    if isinstance(error, duckdb.PermissionException):
        return f"the SQL cannot open files. Name each file after the SQL, and use its stem. Here that gives {tables}."
    said = " ".join(re.split(r"\n+LINE \d+:", str(error))[0].split()).rstrip(".!")
    if missing := re.search(r"Table with name (.+?) does not exist", said):
        return f"the SQL names a table {missing[1]} that was not given. Use {tables}."
    if isinstance(error, duckdb.ParserException):
        remedy = f"Put \"double quotes\" round a name with spaces or signs, and 'single' round text. Tables: {tables}."
    elif "not found" in said:
        remedy = f"The columns are {words.listed([name for frame in frames.values() for name in frame.columns], 25)}."
    else:
        remedy = "If a column was read as the wrong kind, set it with --kind." * ("VARCHAR" in said or "string" in said)
    return f"the SQL failed. {words.shortened(said, 400)}. {remedy}".strip()
