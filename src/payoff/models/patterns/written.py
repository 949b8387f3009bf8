"""One value of a column, as its user would write it."""

from payoff import words
from payoff.tables.column import Column
from payoff.tables.dates import written_date


def written_value(column: Column, value: float | str, digits: int = 4) -> str:
    if isinstance(value, str):
        return value
    if column.order:
        return column.order[round(value) - 1]
    if column.kind == "date":
        return written_date(value)
    # Four digits may be a year.
    return words.number(value, digits).replace(",", "" if abs(value) < 10_000 else ",")
