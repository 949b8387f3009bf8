"""From a log to its patterns, and which of them are neither redundant nor chance."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.methods.patterns.baskets import evidence
from payoff.methods.patterns.baskets.evidence import CHANCE, HOLDS, REDUNDANT, share
from payoff.methods.patterns.baskets.thresholds import Allowance, Thresholds, least_count, search
from payoff.methods.patterns.sequences.chains import Steps, Timeline, frequent_chains
from payoff.methods.patterns.sequences.log import DAY, Log
from payoff.progress import Progress

Chain = tuple[int, ...]
REPEAT = "repeat"
_USUAL_SIZE = 3


@dataclass(frozen=True)
class Analysis:
    log: Log
    held_out: int
    window: float
    support: float
    asked: Thresholds
    patterns: pl.DataFrame


def analyse_log(log: Log, asked: Thresholds, window: float, seed: int, progress: Progress) -> Analysis:
    held_out = evidence.hold_out(log.size, seed)

    def mine(support: float, allowance: Allowance) -> tuple[Timeline, list[Steps]]:
        least = least_count(support, log.size)
        line = Timeline(log, held_out, least, window)
        return line, list(frequent_chains(line, least, asked.max_size or _USUAL_SIZE, allowance, progress))

    support, (line, steps) = search(
        mine, lambda found: sum(len(each.chains) for each in found[1]), asked.support, log.size, len(log.who)
    )
    patterns = _pattern_table(log, line, steps).filter(pl.col("confidence") >= asked.confidence - 1e-12)
    return Analysis(log, int(held_out.sum()), window, support, asked, patterns)


def _pattern_table(log: Log, line: Timeline, steps: list[Steps]) -> pl.DataFrame:
    chains = [tuple(chain) for each in steps for chain in each.chains.tolist()]
    counts, gaps, backward, both_ways = (
        np.vstack([getattr(each, part) for each in steps]) for part in ("counts", "gaps", "backward", "both_ways")
    )
    everyone = np.bincount(line.held_out, minlength=2)
    known = np.vstack([counts, line.singles, everyone])
    place = {chain: place for place, chain in enumerate([*chains, *((item,) for item in range(line.width)), ()])}

    def rows_of(part: slice) -> Ints:
        return np.array([place[chain[part]] for chain in chains], int)

    cases, last, tail, middle = (rows_of(slice(*ends)) for ends in ((-1,), (-1, None), (1, None), (1, -1)))
    size = np.array(list(map(len, chains)), int)
    # A pair must come in this order more often than in the other: McNemar's test, on the ids that have only one.
    ahead, behind = (counts - both_ways)[:, 0], (backward - both_ways)[:, 0]
    order_z = (ahead - behind - 1) / np.sqrt(np.maximum(ahead + behind, 1))
    # A longer chain's first event must make its last one likelier.
    start_z = evidence.togetherness(*(known[rows, 0] for rows in (slice(len(chains)), cases, tail, middle)))
    z = np.where(size == 2, order_z, start_z)
    verdicts = _verdicts(chains, place, z, items=line.width)
    chosen_lift = np.nan_to_num(share(counts[:, 0] * everyone[0], known[cases, 0] * known[last, 0]))
    excess = np.where(
        size == 2, ahead - behind, counts[:, 0] - known[cases, 0] * share(known[tail, 0], known[middle, 0])
    )

    total, unit = known.sum(axis=1), DAY if log.is_dated else 1
    ids = counts.sum(axis=1)
    reverse = np.where((size == 2)[:, None], backward, np.nan)
    columns = {
        "antecedent": pl.Series(
            [" → ".join(line.names[item] for item in chain[:-1]) for chain in chains], dtype=pl.String
        ),
        "consequent": pl.Series([line.names[chain[-1]] for chain in chains], dtype=pl.String),
        "size": size,
        "ids": ids,
        "support": ids / log.size,
        "confidence": ids / total[cases],
        "lift": ids / total[cases] * log.size / total[last],
        "reverse_ids": pl.Series(reverse.sum(axis=1), nan_to_null=True).cast(pl.Int64),
        **dict(zip(("gap_low", "gap", "gap_high"), gaps.T / unit, strict=True)),
        "verdict": pl.Series(verdicts, dtype=pl.String),
        "held_out_cases": known[cases, 1],
        "held_out_confidence": share(counts[:, 1], known[cases, 1]),
        "held_out_baseline": share(known[last, 1], everyone[1]),
        "held_out_reverse": share(reverse[:, 1], known[cases, 1]),
    }
    order = np.lexsort((-counts[:, 0], -np.nan_to_num(excess) * chosen_lift, np.array(verdicts, str) != HOLDS))
    return pl.DataFrame(columns, nan_to_null=True)[order]


def _verdicts(chains: list[Chain], place: dict[Chain, int], z: Floats, items: int) -> list[str]:
    """A longer chain holds only if each of its steps does."""
    bars = {size: evidence.bar(items**size * 2 ** (size - 1)) for size in set(map(len, chains))}
    passes = [each > bars[len(chain)] for chain, each in zip(chains, z.tolist(), strict=True)]

    def verdict(chain: Chain, is_clear: bool) -> str:
        if len(set(chain)) == 1:
            return REPEAT
        if not all(passes[place[chain[at : at + 2]]] for at in range(len(chain) - 1)):
            return CHANCE
        return HOLDS if is_clear else REDUNDANT

    return list(map(verdict, chains, passes))
