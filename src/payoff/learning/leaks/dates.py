"""A date written afterwards: harmless alone, it gives the target away beside another date."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np
import polars as pl

from payoff import words
from payoff.learning.leaks.single import share_explained
from payoff.learning.target import Target
from payoff.tables.column import Column, Field
from payoff.tables.dates import month_number

# Tenure and recency are honest gaps between dates, and explain far less than this share of the target's entropy.
_GIVES_AWAY = 0.8
_MOST_DATES = 12


def date_written_afterwards(fields: Sequence[Field], target: Target, context: Sequence[Field]) -> dict[str, str]:
    dates = [field for field in fields if field.kind == "date"][:_MOST_DATES]
    if not dates:
        return {}
    fixed = [*(field for field in context if field.kind == "date"), *islice(_assembled([*fields, *context]), 30)]
    # Of two dates, the one that says more by itself is the one that the outcome moved.
    dates.sort(key=lambda date: -share_explained(date, target))
    for place, date in enumerate(dates):
        for other in (*dates[place + 1 :], *fixed):
            if share_explained(Field(Column("gap", "number"), date.values - other.values), target) >= _GIVES_AWAY:
                return {date.name: f"the days between it and {other.name} give away {target.column}"}
    return {}


def _assembled(fields: Sequence[Field]) -> Iterator[Field]:
    """Dates that the table holds as a year, a month and a day in three columns."""

    def whole_numbers(low: int, high: int, reaching: int) -> Iterator[tuple[str, pl.Series]]:
        for field in fields:
            if field.kind == "date" or not 0 < field.distinct <= high - low + 1:
                continue
            values = (
                field.values if field.is_numeric else field.values.to_frame("m").select(month_number(pl.col("m")))["m"]
            )
            filled = values.drop_nulls()
            if (filled.is_between(low, high) & (filled % 1 == 0)).all() and (filled >= reaching).any():
                yield field.name, values.cast(pl.Int32)

    for parts in product(whole_numbers(1900, 2100, 1900), whole_numbers(1, 12, 6), whole_numbers(1, 31, 28)):
        names, (year, month, day) = [name for name, _ in parts], (values.to_numpy() for _, values in parts)
        months = np.nan_to_num(12 * (year - 1970) + month - 1).astype(int)
        days = months.astype("datetime64[M]").astype("datetime64[D]").astype(float) + day - 1
        yield Field(Column(f"the date in {words.listed(names)}", "date"), pl.Series(days, nan_to_null=True))
