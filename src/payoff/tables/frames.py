"""Tables whose columns come already typed: Parquet, and pandas or Polars frames."""

import io
from dataclasses import replace
from typing import Any, cast

import polars as pl

from payoff.errors import InputError
from payoff.tables.limits import check_cell, check_shape
from payoff.tables.table import Overrules, Table, unique_names


def read_parquet(name: str, data: bytes) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        check_shape(name, scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        frame = scan.collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}). Export it again.") from error
    return table_from_columns(name, frame.columns, frame.get_columns())


def read_frame(name: str, frame: Any) -> Table:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return table_from_columns(name, frame.columns, frame.get_columns())
    if not (hasattr(frame, "iloc") and hasattr(frame, "columns")):
        raise InputError(f"a table is a path, or a pandas or Polars frame, not a {type(frame).__name__}.")
    index = frame.index
    is_labelled = not any(index.names) and _holds_labels(index)
    if is_labelled or any(level is not None and level not in frame.columns for level in index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [_from_pandas(frame.iloc[:, place]) for place in range(frame.shape[1])]
    table = table_from_columns(name, [str(header) for header in frame.columns], columns)
    if is_labelled:
        # Never a predictor, which every later table would then need.
        return replace(table, overrules=Overrules(declared=dict.fromkeys(table.names[: index.nlevels], "id")))
    return table


def _holds_labels(index: Any) -> bool:
    """Names or dates, rather than the row numbers that are left after filtering, sorting or joining."""
    levels = (index.get_level_values(level) for level in range(index.nlevels))
    return any(level.inferred_type not in ("integer", "floating", "empty") for level in levels)


def _from_pandas(column: Any) -> pl.Series:
    """Polars' own conversion needs pyarrow, and refuses the mixed columns that spreadsheets give."""
    if getattr(column.dtype, "tz", None):
        return pl.Series(column.dt.tz_convert(None).to_numpy("datetime64[us]")).dt.replace_time_zone("UTC")
    if column.dtype.kind == "M":
        return pl.Series(column.to_numpy("datetime64[us]"))
    if column.dtype.kind == "m":
        return pl.Series(column.to_numpy("timedelta64[us]"))
    if column.dtype.kind in "biuf" and not (column.hasnans and column.dtype.kind != "f"):
        return pl.Series(column.to_numpy(), nan_to_null=True)
    cells = column.to_numpy(object, na_value=None).tolist()
    if column.dtype.kind in "biu":
        return pl.Series(cells)
    return pl.Series([cell if cell is None else str(cell) for cell in cells], dtype=pl.String)


def table_from_columns(name: str, headers: list[str], columns: list[pl.Series]) -> Table:
    check_shape(name, 0, len(columns))
    plain = [
        _plain(column.alias("cell")).alias(unique)
        for unique, column in zip(unique_names(headers), columns, strict=True)
    ]
    for column in plain:
        if column.dtype == pl.String and column.count():
            check_cell(name, column.name, cast(int, column.alias("cell").str.len_chars().max()))
    return Table(name, pl.DataFrame(plain), tuple(headers))


def _plain(column: pl.Series) -> pl.Series:
    """The column as numbers, dates, booleans or text: the types that every writer can hold."""
    if column.dtype == pl.Duration:
        return column.dt.total_microseconds() / 86_400e6
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        return pl.Series([cell if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String)
    if column.dtype.is_numeric() or column.dtype in (pl.Date, pl.Datetime, pl.Boolean):
        return column
    return column.cast(pl.String)
