"""Categories with an order, read as their ranks: 1 for the lowest."""

import csv
from collections.abc import Callable

import polars as pl

from payoff.errors import InputError
from payoff.tables.categories import category_keys, is_blank_mark
from payoff.tables.column import Column, Field, looked_up
from payoff.tables.summing import Count, Examples, Phrase, counted


def parse_order(setting: str, find: Callable[[str], str | None]) -> tuple[str, tuple[str, ...]]:
    """The column and levels of COL=low,mid,high. Either side may hold an = of its own."""
    cuts = [place for place, character in enumerate(setting) if character == "="] or [len(setting)]
    cut = next((cut for cut in cuts if find(setting[:cut])), cuts[0])
    listed = next(csv.reader([" ".join(setting[cut + 1 :].splitlines())], skipinitialspace=True), [])
    levels = tuple(level.strip() for level in listed)
    if len(levels) < 2 or not all(levels) or category_keys(pl.Series(levels)).n_unique() < len(levels):
        raise InputError(f'--order takes COL=low,mid,high, with each value once; not "{setting}".')
    return setting[:cut], levels


def ranked_field(column: Column, cells: pl.Series) -> Field:
    text = cells.cast(pl.String)
    distinct = text.drop_nulls().unique().sort()
    ranks = pl.Series(range(1, len(column.order) + 1), dtype=pl.Float64)
    of_distinct = looked_up(category_keys(distinct), category_keys(pl.Series(column.order)), ranks)
    unlisted = distinct.filter(of_distinct.is_null() & ~is_blank_mark(distinct))
    findings = []
    if len(unlisted):
        rows = Count(int(text.is_in(unlisted.implode()).sum()))
        said: list[Phrase] = [f"{column.name} has ", rows, " with a value outside its order (", Examples.of(unlisted)]
        findings.append(counted("unseen-category", [*said, "), read as blank."], (column.name,)))
    why = "ranked by --order: " + ", ".join(f"{rank} = {level}" for rank, level in enumerate(column.order, 1))
    return Field(column, looked_up(text, distinct, of_distinct), why, tuple(findings))


def check_order(field: Field, cells: pl.Series) -> None:
    """An order that the user has just given must cover the column: a slip would blank a whole level."""
    if field.findings:
        unranked = cells.alias("cell").filter(field.values.is_null()).cast(pl.String).drop_nulls().unique()
        raise InputError(
            f"--order for {field.name} leaves out {Examples.of(unranked.filter(~is_blank_mark(unranked)))}. "
            "List every value, or name those that mean blank with --missing."
        )
