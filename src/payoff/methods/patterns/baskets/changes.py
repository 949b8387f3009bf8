"""Which itemsets are in a larger or smaller share of one side's baskets than of the other's."""

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.measures.intervals import Z_95
from payoff.methods.patterns.baskets import evidence
from payoff.methods.patterns.baskets.rules import Catalogue


def _log_ratio(here: Ints, there: Ints) -> tuple[Floats, Floats]:
    """Katz's log ratio of shares and its error. Row 0 counts all baskets; half a basket stands in for none."""
    here, there = (np.maximum(counts, 0.5) for counts in (here, there))
    variance = 1 / here - 1 / here[0] + 1 / there - 1 / there[0]
    return np.log(here / here[0] * there[0] / there), np.sqrt(variance)


def find_changes(catalogue: Catalogue, labels: pl.Series) -> pl.DataFrame:
    """The changes that are more than chance, largest first. A pair must move more than its two items explain."""
    here, there = catalogue.counts[:, 0], catalogue.counts[:, 2]
    ratio, error = _log_ratio(here, there)
    z = evidence.togetherness(here, here + there, here[:1], here[:1] + there[:1])
    bar = evidence.bar(2 * len(catalogue.items) + 2 * len(catalogue.levels[0].items) ** 2)
    is_change = (catalogue.size == 1) & (np.abs(z) > evidence.bar(4 * len(catalogue.items)))
    if len(catalogue.levels) > 1:
        _, first, second, pair = catalogue.subsets(catalogue.levels[1].items).T
        explained = np.max(np.sign(z[pair]) * [ratio[first], ratio[second], ratio[first] + ratio[second]], axis=0)
        is_change[pair] = (np.abs(z[pair]) > bar) & (np.abs(ratio[pair]) - Z_95 * error[pair] > explained)
    chosen = np.flatnonzero(is_change)
    chosen = chosen[np.argsort((Z_95 * error - np.abs(ratio))[chosen], kind="stable")]
    held_here, held_there = catalogue.counts[:, 1], catalogue.counts[:, 3]
    ratio, error = _log_ratio(held_here, held_there)
    columns = {
        "items": labels.gather(chosen),
        "rises": z[chosen] > 0,
        "support": evidence.share(held_here[chosen], held_here[0]),
        "against_support": evidence.share(held_there[chosen], held_there[0]),
        "ratio": np.exp(ratio[chosen]),
        "low": np.exp(ratio - Z_95 * error)[chosen],
        "high": np.exp(ratio + Z_95 * error)[chosen],
    }
    return pl.DataFrame(columns, nan_to_null=True)
