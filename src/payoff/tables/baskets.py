"""Baskets, from an item a row, a basket a line or a 0/1 table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Ints, Mask
from payoff.errors import InputError, suggest
from payoff.findings import Finding
from payoff.options import Reading, Source
from payoff.tables import basket_lines
from payoff.tables.basket_lines import CELL, LINE, NO, YES
from payoff.tables.categories import BLANK_IN_TEXT, category_keys
from payoff.tables.frames import read_frame
from payoff.tables.labels import numbered, read_labels
from payoff.tables.read import read_table
from payoff.tables.roles import guess_column, named_like
from payoff.tables.table import Table

LAYOUTS = {"rows": "an item a row", "lines": "a basket a line", "flags": "a 0/1 table"}


@dataclass(frozen=True)
class Shape:
    """What the user said of the layout. The rest is guessed."""

    layout: str | None = None
    # The columns that together name a basket.
    basket: tuple[str, ...] = ()
    item: str | None = None

    @property
    def is_lines(self) -> bool | None:
        if (self.layout == "lines" and self.basket) or (self.layout in ("lines", "flags") and self.item):
            raise InputError(f"--layout {self.layout} has no such column to name. Drop --basket and --item.")
        return self.layout == "lines" if self.layout or self.basket or self.item else None


@dataclass(frozen=True)
class Baskets:
    """Each entry is one cell, as typed, in one basket. Baskets are numbered from 0, and may be empty."""

    size: int
    basket: Ints
    cells: pl.Series
    findings: tuple[Finding, ...]


def read_basket_table(source: Source, options: Reading, shape: Shape, frame_name: str = "the table") -> Table:
    """The source as a table, in which a basket a line has become an item a row."""
    if isinstance(source, list | tuple):
        if not all(isinstance(basket, list | tuple | set | frozenset) for basket in source):
            raise InputError("a list of baskets holds a list of items for each, such as [['tea', 'milk'], ['tea']].")
        entries = [(line, str(item)) for line, basket in enumerate(source) for item in basket or [""]]
        return read_table(pl.DataFrame(entries, [LINE, CELL], orient="row"), options, frame_name=frame_name)
    if shape.is_lines is False:
        return read_table(source, options, frame_name=frame_name)
    if not isinstance(source, str | os.PathLike):
        table = basket_lines.as_lines(read_frame(frame_name, source), shape.is_lines)
        whole = read_table(table.cells, options, frame_name=frame_name)
        return replace(whole, findings=(*table.findings, *whole.findings))
    return read_table(source, options, parse=partial(basket_lines.parse_baskets, is_lines=shape.is_lines))


def baskets_of(table: Table, shape: Shape) -> Baskets:
    if table.names[:2] == [LINE, CELL]:
        opens = np.diff(table.cells[LINE].to_numpy(), prepend=np.int32(-1)) != 0
        starts = np.cumsum([size for _, size in table.parts[:-1]], dtype=int)
        opens[starts[starts < len(opens)]] = True
        number = opens.cumsum(dtype=np.int32) - 1
        return Baskets(int(number[-1]) + 1, number, table.cells[CELL], (_read_as(table, "lines"),))
    table = table.take(np.flatnonzero(table.sound_rows()))
    basket = [table.resolve(name, "--basket") for name in shape.basket]
    item = table.resolve(shape.item, "--item") if shape.item else None
    if item is None and shape.layout != "rows":
        flags = {name: held for name in table.names if name not in basket and (held := _flags(table, name)) is not None}
        is_mostly_flags = len(flags) >= max(len(table.names) / 2, 2)
        if shape.layout == "flags" or (is_mostly_flags and set(named_like(table.names, "item", 2)) <= set(flags)):
            return _from_flags(table, flags, basket)
    if not basket and (guess := guess_column(table, "basket", [item])):
        basket = [guess]
    item = item or guess_column(table, "item", basket)
    if not basket or item is None or item in basket:
        raise InputError(
            f"cannot tell the baskets in {table.name}. With an item a row, name two columns with --basket and --item; "
            f"they are {words.listed(table.names, 12)}. Otherwise pass --layout lines or --layout flags."
        )
    return _from_rows(table, basket, item)


def code_items(cells: pl.Series, missing: Sequence[str], ignored: Sequence[str] = ()) -> tuple[list[str], Ints]:
    """The items in order, each in its commonest spelling, and every cell's place among them: -1 for none."""
    coded = cells.cast(pl.String).fill_null("").cast(pl.Categorical(pl.Categories.random()))
    places = coded.to_physical().to_numpy()
    place = np.flatnonzero(rows := np.bincount(places))
    distinct = pl.Series(place, dtype=pl.UInt32).cat.to(coded.dtype)
    spelt = pl.DataFrame({"cell": distinct.cast(pl.String), "place": place, "rows": rows[place]})
    spelt = spelt.sort("rows", "cell", descending=[True, False])
    spelt = spelt.with_columns(key=_item_keys(spelt["cell"]), label=pl.col("cell").str.strip_chars())
    unwanted = _item_keys(pl.Series([*ignored, *missing, *BLANK_IN_TEXT]))
    for name, key in zip(ignored, unwanted, strict=False):
        if key not in spelt["key"]:
            raise InputError(f'no item "{name}" (named by --ignore). {suggest(name, spelt["label"], "items")}')
    items = spelt.filter(~pl.col("key").is_in(unwanted.implode())).unique("key", keep="first").sort("key")
    known = spelt.join(items.select("key").with_row_index(), on="key")
    codes = np.full(int(place.max(initial=0)) + 1, -1, np.int32)
    codes[known["place"].to_numpy()] = known["index"].to_numpy()
    return items["label"].to_list(), codes.take(places)


def _item_keys(cells: pl.Series) -> pl.Series:
    # 007 and 7 are different stock codes.
    codes = cells.str.strip_chars()
    return codes.zip_with(codes.str.contains(r"^\d+$"), category_keys(cells))


def _basket_numbers(table: Table, names: list[str]) -> Ints:
    parts = [read_labels(table, name).values for name in names]
    return numbered(pl.select(pl.concat_str(parts, separator="\x1f")).to_series())[1]


def _from_rows(table: Table, basket: list[str], item: str) -> Baskets:
    number = _basket_numbers(table, basket)
    cells = pl.DataFrame({LINE: number, CELL: table.cells.get_column(item).cast(pl.String)}).filter(number >= 0)
    cells = basket_lines.split_lists(cells)
    named = [*(words.flag("basket", name) for name in basket), words.flag("item", item)]
    notes = [_read_as(table, "rows", f", with {' '.join(named)}")]
    if len(blank := np.flatnonzero(number < 0)):
        message = f"Skipped {words.count(len(blank), 'row')} with no {' or '.join(basket)}: {table.locate(blank)}."
        notes.append(Finding("no-basket", message, tuple(basket)))
    return Baskets(int(number.max(initial=-1)) + 1, cells[LINE].to_numpy(), cells[CELL], tuple(notes))


def _flags(table: Table, name: str) -> Ints | None:
    """The rows that hold this item, if the column is of yes and no, or of quantities that are mostly none."""
    cells = table.cells.get_column(name).alias("cell").cast(pl.String).fill_null("")
    spelt = cells.unique()
    if len(spelt) <= 2 and set(spelt) <= {"0", "1"}:
        return np.flatnonzero((cells == "1").to_numpy())
    keys = category_keys(spelt)
    numbers = keys.str.replace(",", ".").cast(pl.Float64, strict=False)
    is_none = keys.is_in([*NO, *BLANK_IN_TEXT, "na", "-"]) | (numbers == 0).fill_null(False)
    held: Mask = cells.is_in(spelt.filter(~is_none).implode()).to_numpy()
    others = numbers.filter(~is_none & ~keys.is_in(YES) & numbers.ne_missing(1))
    are_quantities = (others > 0).fill_null(False).all() and held.mean() < 0.8
    return np.flatnonzero(held) if others.is_empty() or are_quantities else None


def _from_flags(table: Table, flags: dict[str, Ints], basket: list[str]) -> Baskets:
    if len(flags) < 2:
        raise InputError(f"{table.name} has under two columns of 0 and 1. Drop --layout, or name --basket and --item.")
    number = _basket_numbers(table, basket) if basket else np.arange(len(table))
    rows = np.concatenate(list(flags.values()))
    cells = pl.Series(list(flags)).gather(np.repeat(np.arange(len(flags)), list(map(len, flags.values()))))
    notes = [_read_as(table, "flags")]
    if others := [name for name in table.names if name not in flags and name not in basket]:
        message = f"Not read as items, since they hold more than yes, no or a quantity: {words.listed(others)}."
        notes.append(Finding("not-items", message, tuple(others)))
    known = number[rows] >= 0
    return Baskets(int(number.max(initial=-1)) + 1, number[rows][known], cells.filter(known), tuple(notes))


def _read_as(table: Table, layout: str, columns: str = "") -> Finding:
    return Finding("layout", f"Read {table.name} as {LAYOUTS[layout]}{columns}. --layout overrules.", routine=True)
