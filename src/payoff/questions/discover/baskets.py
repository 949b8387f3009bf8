import os
import re
from typing import TYPE_CHECKING, Annotated, Unpack

from payoff.choices import one_of
from payoff.errors import InputError
from payoff.options import Learning, Names, Output, Reading, Source, names, seed_of
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result
from payoff.tables import addresses

if TYPE_CHECKING:
    from payoff.tables.baskets import Shape
    from payoff.tables.table import Table


class BasketsOptions(Learning, Reading, Output, total=False):
    basket: Annotated[Names, "COL", "With an item a row: the order or receipt. Repeat it for, say, customer and day."]
    item: Annotated[str, "COL", "With an item a row: the product."]
    layout: Annotated[str, "HOW", "rows (an item a row), lines (a basket a line) or flags (0/1). Guessed by default."]
    support: Annotated[float | str, "P", "The least share of baskets, such as 0.01 or 1%. Chosen by default."]
    confidence: Annotated[float | str, "P", "How often a rule must be right. The default is 20%."]
    max_size: Annotated[int, "N", "The most items in an itemset."]
    ignore: Annotated[Names, "ITEM", "An item to leave out, such as a carrier bag."]
    against: Annotated[
        Source, "OTHER", "Baskets to compare with: another table, or a condition on this one, such as \"store = 'B'\"."
    ]


@question
def baskets(table: Source, **options: Unpack[BasketsOptions]) -> Result:
    """Find what is bought together: frequent itemsets, and rules that are neither redundant nor chance.

    TABLE has an item a row, a basket a line, or a column of 0 and 1 for each item. Every rule comes with its support,
    confidence, lift and leverage. With --against, it also says what sells more or less than in other baskets.

    Example: payoff baskets receipts.csv --basket receipt --item product --out baskets
    """
    from payoff.methods.patterns.baskets.analysis import analyse_baskets
    from payoff.methods.patterns.baskets.thresholds import Thresholds
    from payoff.questions.discover.baskets_presenting.result import present_baskets
    from payoff.tables.baskets import LAYOUTS, Shape, baskets_of

    asked = Thresholds.read(options.get("support"), options.get("confidence"), options.get("max_size"))
    shape = Shape(one_of(options, "layout", LAYOUTS, None), names(options, "basket"), options.get("item"))
    with progress_bar() as progress:
        tables, other = _sides(table, options, shape)
        sides = [baskets_of(each, shape) for each in tables]
        missing, ignored = names(options, "missing"), names(options, "ignore")
        analysis = analyse_baskets(
            sides, asked, missing=missing, ignored=ignored, seed=seed_of(options), progress=progress
        )
    findings = [note for each, side in zip(tables, sides, strict=True) for note in (*each.findings, *side.findings)]
    return present_baskets(analysis, other, list(dict.fromkeys(findings)), [each.source for each in tables])


def _sides(source: Source, options: BasketsOptions, shape: "Shape") -> "tuple[list[Table], str]":
    """The table and any that it is compared against, with the words for that one."""
    import numpy as np

    from payoff.tables.amounts import condition_holds
    from payoff.tables.basket_lines import LINE
    from payoff.tables.baskets import read_basket_table

    table, against = read_basket_table(source, options, shape), options.get("against")
    if against is None:
        return [table], ""
    is_condition = isinstance(against, str) and re.search(r"[=<>]", against) and not addresses.scheme(against)
    if not is_condition or os.path.exists(addresses.local_path(against)):  # noqa: PTH110
        other = read_basket_table(against, options, shape, "the other table")
        return [table, other], f"in {other.name}"
    if LINE in table.names:
        raise InputError(f"{table.name} has a basket a line, so no column for a condition. Give --against a file.")
    meets = condition_holds(against, table, "--against")
    if meets.all() or not meets.any():
        raise InputError(
            f'{"every" if meets.any() else "no"} row meets --against "{against}". It must split the table.'
        )
    return [table.take(np.flatnonzero(~meets)), table.take(np.flatnonzero(meets))], f"where {against}"
