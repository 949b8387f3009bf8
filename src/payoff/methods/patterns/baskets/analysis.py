"""From baskets to itemsets, rules and changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.methods.patterns.baskets.changes import find_changes
from payoff.methods.patterns.baskets.evidence import hold_out
from payoff.methods.patterns.baskets.itemsets import Purchases, frequent_itemsets
from payoff.methods.patterns.baskets.rules import Catalogue, find_rules, rule_table
from payoff.methods.patterns.baskets.thresholds import Allowance, Thresholds, least_count, search
from payoff.progress import Progress
from payoff.tables.baskets import Baskets, code_items


@dataclass(frozen=True)
class Analysis:
    # The baskets of each part: choosing and held out, then the same for the other side.
    sizes: Ints
    items: list[str]
    support: float
    asked: Thresholds
    itemsets: pl.DataFrame
    rules: pl.DataFrame
    changes: pl.DataFrame | None

    @property
    def baskets(self) -> int:
        return int(self.sizes[:2].sum())


def analyse_baskets(
    sides: Sequence[Baskets],
    asked: Thresholds,
    *,
    missing: Sequence[str],
    ignored: Sequence[str],
    seed: int,
    progress: Progress,
) -> Analysis:
    """`sides` holds the baskets, and then any that they are compared against."""
    items, item = code_items(pl.concat([side.cells for side in sides]), missing, ignored)
    if not items or not all(side.size for side in sides):
        raise InputError("there are no baskets with items in them. Check --basket, --item and --layout.")
    basket = np.concatenate([side.basket + place * sides[0].size for place, side in enumerate(sides)])
    part = np.concatenate([hold_out(side.size, seed) + np.int8(2 * place) for place, side in enumerate(sides)])
    known = item >= 0 if item.min() < 0 else slice(None)
    bought = Purchases(basket[known], item[known], part, 2 * len(sides))
    if len(sides) == 1 and np.bincount(bought.basket).max() < 2:
        raise InputError("no basket holds two items. Check --basket, or name what separates items with --separator.")

    def mine(support: float, allowance: Allowance) -> tuple[Catalogue, pl.DataFrame]:
        least = np.array([least_count(support, side.size) for side in sides])
        levels = frequent_itemsets(bought, least, asked.max_size, allowance, progress)
        catalogue = Catalogue(levels, bought.sizes, items)
        return catalogue, find_rules(catalogue, int(least[0]), asked.confidence, allowance)

    size = sides[0].size
    support, (catalogue, rules) = search(mine, lambda found: len(found[1]), asked.support, size, len(item))
    labels, counts = catalogue.labels(), catalogue.totals[:, 0]
    itemsets = pl.DataFrame({"items": labels, "size": catalogue.size, "baskets": counts, "support": counts / size})
    itemsets = itemsets[1:].filter(pl.col("baskets") >= least_count(support, size))
    return Analysis(
        bought.sizes,
        items,
        support,
        asked,
        itemsets.sort(-pl.col("baskets"), "size", "items"),
        rule_table(catalogue, rules, labels),
        find_changes(catalogue, labels) if len(sides) > 1 else None,
    )
