"""A table's rows, joined to regions."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.methods.mapping.enclosing import NOWHERE, enclosing_shapes
from payoff.methods.mapping.keys import Match, as_keys, key_field, match_keys
from payoff.methods.mapping.places import Places
from payoff.methods.mapping.projection import in_system_of
from payoff.methods.mapping.values import Shown
from payoff.tables.formats.shapes import Shapes
from payoff.tables.table import Table


@dataclass(frozen=True)
class Joined:
    column: str
    match: Match
    # A row a shape: key, name, value, rows.
    shapes: pl.DataFrame
    # A row a key that no region has: key, rows.
    unmatched: pl.DataFrame
    # Rows were placed by their coordinates, and `key` in `unmatched` is a row's label.
    by_place: bool = False

    @property
    def regions(self) -> pl.DataFrame:
        return self.shapes.filter(pl.col("key").is_first_distinct() | pl.col("key").is_null())


def join_regions(table: Table, column: str, shown: Shown, shapes: Shapes, key: str | None) -> Joined:
    name = table.resolve(column, "--id")
    rows = pl.DataFrame({"typed": as_keys(table.cells.get_column(name)), "value": shown.values})
    rows = rows.filter(pl.Series(table.sound_rows()))
    match = match_keys(name, rows["typed"].drop_nulls().unique(maintain_order=True).to_list(), shapes, key)
    rows = rows.with_columns(key=pl.col("typed").replace_strict(match.keys, default=None, return_dtype=pl.String))
    joined = _joined(name, rows, shown, shapes, match)
    if key is None:
        _check_namesakes(joined.shapes, name, match.field)
    return joined


def join_points(table: Table, places: Places, shown: Shown, shapes: Shapes, key: str | None) -> Joined:
    """Each row in the region that holds its point."""
    points = in_system_of(shapes, places.degrees)
    if shapes.is_in_degrees:
        # Longitudes may run from 0 to 360 on one side only.
        points = points - np.outer((points[:, 0] - shapes.rings.points[:, 0].min()) // 360, [360, 0])
    shape = np.full(len(table), NOWHERE)
    shape[places.rows] = enclosing_shapes(shapes.rings, points)
    if (shape == NOWHERE).all():
        raise InputError(f"no point lies inside {shapes.name}. Drop --shade to see where they fall.")
    keys = pl.int_range(1, shapes.fields.height + 1, eager=True).cast(pl.String)
    field = "number" if key is None else key_field(shapes, key)
    keys = keys if key is None else as_keys(shapes.fields.get_column(field))
    rows = pl.DataFrame(
        {"typed": places.labels, "value": shown.values, "key": keys.extend_constant(None, 1).gather(shape)}
    )
    joined = _joined(words.listed(places.columns), rows, shown, shapes, Match(field, keys.to_list(), {}))
    return replace(joined, by_place=True)


def _joined(name: str, rows: pl.DataFrame, shown: Shown, shapes: Shapes, match: Match) -> Joined:
    """`rows` has each one's key as typed, its value, and its region's key."""
    # Sorted, so that a sum adds up in the same order every time.
    matched = rows.drop_nulls("key").sort("key", maintain_order=True)
    values = matched.group_by("key", maintain_order=True).agg(shown.combined(), rows=pl.len())
    if not values["value"].count():
        raise InputError(f"{shown.column} is blank in every row that has a region. Name another with --column.")
    keys = pl.Series(match.shape_keys, dtype=pl.String)
    every = pl.DataFrame({"key": keys, "name": _names(shapes, keys)})
    every = every.join(values, on="key", how="left", maintain_order="left").with_columns(pl.col("rows").fill_null(0))
    unmatched = rows.filter(pl.col("key").is_null()).group_by(key="typed", maintain_order=True).agg(rows=pl.len())
    return Joined(name, match, every, unmatched)


def _check_namesakes(shapes: pl.DataFrame, column: str, field: str) -> None:
    """Where a table has a row a region, a key that repeats on both sides names different places."""
    matched = shapes.filter(pl.col("rows") > 0)
    twins, single = matched.filter(pl.col("key").is_duplicated()), matched.filter(pl.col("key").is_unique())
    repeated = twins.filter(pl.col("rows") > 1)["key"].unique(maintain_order=True).to_list()
    if repeated and single.height and single["rows"].max() == 1:
        raise InputError(
            f"several places have the same {column}: {words.listed(repeated)}. Name a column of codes with --id, "
            f"or pass {words.flag('key', field)} to take each as one region."
        )


def _names(shapes: Shapes, keys: pl.Series) -> pl.Series:
    """What people call each shape: the field named as a name that best tells them apart, else the key."""
    named = [as_keys(cells) for cells in shapes.fields.get_columns() if "name" in cells.name.lower()]
    best = max(named, key=pl.Series.n_unique, default=keys)
    return (best if best.n_unique() > keys.n_unique() / 2 else keys).fill_null(keys).fill_null("(no name)")
