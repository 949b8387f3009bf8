"""A table's rows as points, from their latitude and longitude."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.methods.mapping.keys import as_keys
from payoff.methods.mapping.values import Shown
from payoff.tables.column import Column
from payoff.tables.table import Table

_NAMED = {"latitude": r"lat(itude)?", "longitude": r"lon|lng|long(?! [a-z])|longitude"}
_LIMITS = {"latitude": 90, "longitude": 360}
MOST_DOTS = 6000


@dataclass(frozen=True)
class Places:
    columns: tuple[str, str]
    # The rows that have a place, and each one's longitude and latitude.
    rows: Ints
    degrees: Floats
    unplaced: Ints
    # What every row of the table is called.
    labels: pl.Series


def columns_named_as(table: Table, axis: str) -> list[str]:
    spaced = {name: re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower() for name in table.names}
    return [name for name in table.names if re.search(rf"\b({_NAMED[axis]})\b", spaced[name])]


def find_places(table: Table, latitude: str | None, longitude: str | None, label: str | None) -> Places:
    (north, y), (east, x) = _degrees(table, "latitude", latitude), _degrees(table, "longitude", longitude)
    # Exports write 0, 0 for an address that was not found.
    is_placed = np.isfinite(x + y) & ((x != 0) | (y != 0)) & table.sound_rows()
    if not is_placed.any():
        raise InputError(f"no row has both {north} and {east}. Name the columns with --latitude and --longitude.")
    labels = "Row " + pl.int_range(1, len(table) + 1, eager=True).cast(pl.String)
    if label is not None:
        labels = as_keys(table.cells.get_column(table.resolve(label, "--id"))).fill_null(labels)
    return Places((north, east), np.flatnonzero(is_placed), np.c_[x, y][is_placed], np.flatnonzero(~is_placed), labels)


def _degrees(table: Table, axis: str, given: str | None) -> tuple[str, Floats]:
    found = columns_named_as(table, axis) if given is None else [table.resolve(given, f"--{axis}")]
    if len(found) != 1:
        cause = f"{words.listed(found)} could each be the {axis}" if found else f"found no {axis} in {table.name}"
        raise InputError(f"{cause}. Name it with --{axis}, or shade regions: payoff map TABLE SHAPES --id COL.")
    cells = table.cells.get_column(found[0]).alias("cell").cast(pl.String).str.strip_chars()
    # No degree has thousands, so 51.507 and 51,507 are the same. Any other spelling is the reader's.
    parts = cells.str.to_uppercase().str.extract_groups(r"^(\d+(?:[.,]\d*)?)\s*°?\s*([NSEW])$").struct.unnest()
    plain = parts["1"].fill_null(cells).str.replace(",", ".").cast(pl.Float64, strict=False)
    if plain.count() < cells.count():
        read = table.typed_as(Column(found[0], "number")).values
        plain = plain.zip_with(plain.is_not_null() | cells.str.contains("[NSEWnsew]").fill_null(True), read)
    values = plain.to_numpy() * np.where(parts["2"].is_in(["S", "W"]).fill_null(False).to_numpy(), -1, 1)
    is_beyond = np.abs(values) > _LIMITS[axis]
    if is_beyond.sum() > max(plain.count() / 10, 1) or is_beyond.sum() == plain.count():
        raise InputError(
            f"{found[0]} is not a {axis} in decimal degrees, such as -33.86. Convert it, or check --latitude and "
            "--longitude, which may be swapped."
        )
    return found[0], np.where(is_beyond, np.nan, values)


def as_dots(points: Floats, shown: Shown, rows: Ints, names: pl.Series) -> pl.DataFrame:
    """x, y, name, value and rows. Rows on one spot share a dot, and so do near ones where there are too many."""
    x, y, cell = points[:, 0], points[:, 1], 1.0
    while (spots := pl.Series((x // cell * 2**16 + y // cell).astype(np.int64))).n_unique() > MOST_DOTS:
        cell = max(cell * 1.4, 8)
    frame = pl.DataFrame(
        {"spot": spots, "x": x, "y": y, "name": names.gather(rows), "value": shown.values.gather(rows)}
    )
    dots = frame.sort("spot", maintain_order=True).group_by("spot", maintain_order=True)
    middle = pl.col("x", "y").mean().round().cast(pl.Int32)
    return dots.agg(middle, pl.col("name").first(), shown.combined(), rows=pl.len()).drop("spot")
