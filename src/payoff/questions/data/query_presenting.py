"""A query's answer as a Result."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import polars as pl

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.options import Source
from payoff.results.page import Page, Sheet
from payoff.results.result import Result
from payoff.results.terminal import WIDTH
from payoff.tables.table import Table
from payoff.tables.write import Rows

_TERMINAL_ROWS, _PAGE_ROWS, _PAGE_COLUMNS = 20, 200, 40


def present_answer(
    answer: pl.DataFrame,
    pivoted: Sequence[str],
    tables: Mapping[str, Table],
    sources: Iterable[Source],
) -> Result:
    """`pivoted` names the query's own columns, where `answer` is their cross-table."""
    size = f"{words.count(answer.height, 'row')} and {words.count(answer.width, 'column')}"
    headline = f"The query gives {size}, from {words.listed(list(tables))}."
    if pivoted:
        *down, across, figure = pivoted
        headline = (
            f"The table shows {figure} by {words.listed(down)} (down) and {across} (across). "
            "Each total is that figure worked out afresh over all the rows behind it."
        )
    shown = _terminal_sheet(answer, totals=bool(pivoted))
    on_page = page_sheet(answer, _PAGE_ROWS, totals=bool(pivoted))
    first = answer.head(_PAGE_ROWS).rows()
    return Result(
        headline=headline,
        figures={"rows": Estimate(answer.height), "columns": Estimate(answer.width)},
        tables={"first_rows": [dict(zip(answer.columns, map(_plain, row), strict=True)) for row in first]},
        findings=list(dict.fromkeys(finding for table in tables.values() for finding in table.all_findings())),
        provenance={"inputs": [table.source for table in tables.values()]},
        row_table=Rows(answer),
        summary=[shown, shown.sentence],
        next_step="Next: check the saved rows with `payoff audit`, or learn from them with `payoff decide`.",
        rows_saves="the whole answer",
        page=lambda: Page(lead=[on_page], holds_rows=True),
        inputs=[Path(source).expanduser() for source in sources if isinstance(source, str | os.PathLike)],
    )


def page_sheet(answer: pl.DataFrame, most_rows: int, *, totals: bool = False) -> Sheet:
    return _sheet(answer, most_rows, _PAGE_COLUMNS, (150, 150), totals=totals)


def _plain(value: object) -> object:
    return value if isinstance(value, int | float | None) else str(value)


def _terminal_sheet(answer: pl.DataFrame, *, totals: bool) -> Sheet:
    """As many columns as fit. A cross-table's headings are shortened before any is dropped."""
    for heading in (40, 18, 14, 10) if totals else (40,):
        sample = _sheet(answer, _TERMINAL_ROWS, _PAGE_COLUMNS, (heading, 40), totals=totals)
        widths = pl.Series([2 + max(map(len, cells)) for cells in zip(sample.header, *sample.rows, strict=True)])
        if (fitting := int((widths.cum_sum() <= WIDTH).sum())) == answer.width:
            break
    return _sheet(answer, _TERMINAL_ROWS, max(fitting, 3), (heading, 40), totals=totals)


def _sheet(answer: pl.DataFrame, most_rows: int, most_columns: int, longest: tuple[int, int], *, totals: bool) -> Sheet:
    """`longest` is for a heading and a cell. A cross-table that is cut short keeps its totals."""
    rows, columns = (
        [*range(min(size, most) - totals), *[size - 1] * totals]
        for size, most in ((answer.height, most_rows), (answer.width, most_columns))
    )
    shown = [answer.to_series(place).alias("cell").gather(rows) for place in columns]
    # A cross-table's cells are all one figure, so they share its decimals.
    shared = _decimals(shown) if totals else None
    cells = [_written(each, shared or _decimals([each]), longest[1], totals) for each in shown]
    cuts = [
        f"{len(kept):,} of {whole:,} {noun}"
        for kept, whole, noun in ((rows, answer.height, "rows"), (columns, answer.width, "columns"))
        if len(kept) < whole
    ]
    sentence = f"Showing {words.listed(cuts)}{'; the totals cover them all' * totals}." if cuts else ""
    header = [words.shortened(answer.columns[place], longest[0]) for place in columns]
    return Sheet("", sentence, header, list(zip(*cells, strict=True)), len(rows) - 1 if totals else None)


def _decimals(columns: list[pl.Series]) -> int:
    """Three digits of a column's smallest figure, or of the usual figure of several."""
    sizes = [abs(value) for cells in columns if cells.dtype.is_float() for value in cells if value]
    sizes = sorted(filter(math.isfinite, sizes)) or [1]
    size = sizes[len(sizes) // 2 if len(columns) > 1 else 0]
    return min(max(2, 2 - math.floor(math.log10(size))), 10)


def _written(cells: pl.Series, decimals: int, longest: int, are_figures: bool) -> list[str]:
    """A plain query's whole numbers may be years or identifiers, so they get no separators."""
    pattern = f",.{decimals}f" if cells.dtype.is_float() else "," * (are_figures and cells.dtype.is_integer())
    return [
        "" if value is None else format(value, pattern) if pattern else words.shortened(str(value), longest)
        for value in cells
    ]
