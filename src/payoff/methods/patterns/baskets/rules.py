"""The rules among frequent itemsets, and which of them are neither redundant nor chance."""

import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.methods.patterns.baskets import evidence
from payoff.methods.patterns.baskets.evidence import share
from payoff.methods.patterns.baskets.itemsets import Level, sides
from payoff.methods.patterns.baskets.thresholds import Allowance

_SUBSETS_AT_ONCE = 2**20
# Rules are cheaper to keep than the itemsets that an allowance counts.
_RULES_A_PATTERN = 5


class Catalogue:
    """All frequent itemsets, numbered by size. The empty set is number 0."""

    def __init__(self, levels: list[Level], sizes: Ints, items: list[str]) -> None:
        self.levels, self.items = levels, items
        self.counts = np.vstack([sizes, *(level.counts for level in levels)])
        self.totals = sides(self.counts)
        self.size = np.repeat(np.arange(len(levels) + 1), [1, *(len(level.items) for level in levels)])
        # A set's key is the sum of its items' random 64-bit keys.
        self._item_keys = random_stream(0, "item keys").integers(2**64, size=len(items), dtype=np.uint64)
        keys = np.concatenate([np.zeros(1, np.uint64), *(self._item_keys[level.items].sum(axis=1) for level in levels)])
        self._order = np.argsort(keys)
        self._keys = keys[self._order]

    def subsets(self, sets: Ints) -> Ints:
        """For each set, the numbers of its subsets. The bits of a column's place say which items it has."""
        keys = np.zeros((len(sets), 1), np.uint64)
        for items in sets.T:
            keys = np.hstack([keys, keys + self._item_keys[items][:, None]])
        return self._order[np.searchsorted(self._keys, keys)]

    def labels(self) -> pl.Series:
        names = pl.Series(self.items, dtype=pl.String)
        joined = [
            pl.select(pl.concat_str([names.gather(items) for items in level.items.T], separator=" + ")).to_series()
            for level in self.levels
        ]
        return pl.concat([pl.Series([""]), *joined])

    def bar(self, size: int) -> float:
        """Each size of itemset has half the error rate of the last, shared among all that could have been found."""
        return evidence.bar(size * math.comb(len(self.levels[0].items), size) * 2 ** (size - 1))


def find_rules(catalogue: Catalogue, least: int, confidence: float, allowance: Allowance) -> pl.DataFrame:
    """Every rule that passes, by the numbers of its itemsets, with its verdict and the z behind that."""
    allowance.spend(steps=sum(100 * len(level.items) * 2.0 ** level.items.shape[1] for level in catalogue.levels))
    schema = {"left": pl.Int64, "right": pl.Int64, "whole": pl.Int64, "z": pl.Float64, "verdict": pl.String}
    found = [pl.DataFrame(schema=schema)]
    for subsets in _frequent_subsets(catalogue, least):
        counts = catalogue.totals[subsets, 0]
        passes = counts[:, -1:] >= confidence * counts - 1e-9
        passes[:, [0, -1]] = False
        allowance.spend(patterns=int(passes.sum()) // _RULES_A_PATTERN)
        row, left = passes.nonzero()
        whole = subsets.shape[1] - 1
        z, verdict = _judge(catalogue, subsets, row, left)
        found.append(
            pl.DataFrame([subsets[row, left], subsets[row, whole - left], subsets[row, -1], z, verdict], schema)
        )
    return pl.concat(found)


def _frequent_subsets(catalogue: Catalogue, least: int) -> Iterator[Ints]:
    for size, level in enumerate(catalogue.levels[1:], 2):
        sets, step = level.items[sides(level.counts)[:, 0] >= least], (_SUBSETS_AT_ONCE >> size) + 1
        for at in range(0, len(sets), step):
            yield catalogue.subsets(sets[at : at + step])


def _judge(catalogue: Catalogue, subsets: Ints, row: Ints, left: Ints) -> tuple[Floats, pl.Series]:
    """A rule holds if it leads to one item, and each item before the arrow makes that one likelier, given the rest."""
    counts, whole = catalogue.counts[subsets, 0], subsets.shape[1] - 1
    right, size = whole - left, whole.bit_length()
    overall = evidence.togetherness(counts[row, whole], counts[row, left], counts[row, right], counts[row, 0])
    z = np.where(np.bitwise_count(right) == 1, overall, -np.inf)
    for bit in 1 << np.arange(size):
        at = np.flatnonzero((z > 0) & (left & bit > 0))
        table = (counts[row[at], subset] for subset in (whole, left[at], whole - bit, left[at] - bit))
        z[at] = np.minimum(z[at], evidence.togetherness(*table))
    # An itemset is told once, by its most confident rule.
    passing = np.flatnonzero(z > catalogue.bar(size))
    passing = passing[np.argsort(counts[row[passing], left[passing]], kind="stable")]
    verdict = (overall > catalogue.bar(size)).astype(int)
    verdict[passing[np.unique(row[passing], return_index=True)[1]]] = 2
    return z, pl.Series([evidence.CHANCE, evidence.REDUNDANT, evidence.HOLDS]).gather(verdict)


def rule_table(catalogue: Catalogue, rules: pl.DataFrame, labels: pl.Series) -> pl.DataFrame:
    """One row a rule: those that hold come first, and then the others, each by the strength of their evidence."""
    rules = rules.sort(pl.col("verdict") != evidence.HOLDS, -pl.col("z"), "whole", "left")
    left, right, whole = (rules[name].to_numpy() for name in ("left", "right", "whole"))

    def measures(counts: Ints, prefix: str = "") -> dict[str, Floats]:
        confidence, usual = share(counts[whole], counts[left]), share(counts[right], counts[0])
        return {
            f"{prefix}baskets": counts[whole],
            f"{prefix}support": share(counts[whole], counts[0]),
            f"{prefix}confidence": confidence,
            f"{prefix}lift": share(confidence, usual),
            f"{prefix}leverage": share(counts[whole] - counts[left] * usual, counts[0]),
        }

    held_out = catalogue.counts[:, 1]
    columns = {
        "antecedent": labels.gather(left),
        "consequent": labels.gather(right),
        "antecedent_size": catalogue.size[left],
        "consequent_size": catalogue.size[right],
        **measures(catalogue.totals[:, 0]),
        "verdict": rules["verdict"],
        "held_out_cases": held_out[left],
        "held_out_confidence": share(held_out[whole], held_out[left]),
        "held_out_baseline": share(held_out[right], held_out[0]),
        **(measures(catalogue.totals[:, 1], "against_") if catalogue.totals.shape[1] > 1 else {}),
    }
    return pl.DataFrame(columns, nan_to_null=True)
