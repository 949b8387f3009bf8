"""Rows with a probability and payoffs, ready to be chosen from and listed."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints, Mask
from payoff.chance import random_stream
from payoff.measures.profit import Payoffs
from payoff.models.limits import Candidates, Cutoff, TieBreaker
from payoff.tables.column import Column
from payoff.tables.table import Table


@dataclass(frozen=True)
class Prospects:
    table: Table
    # A probability or a number. NaN where a row has no honest prediction; it is then not eligible.
    predicted: Floats
    payoffs: Payoffs
    has_returns: bool
    weights: Floats
    ties: TieBreaker
    is_quantity: bool = False

    def __len__(self) -> int:
        return len(self.predicted)

    @cached_property
    def eligible(self) -> Mask:
        return self.payoffs.usable & self.table.sound_rows() & ~np.isnan(self.predicted)

    @cached_property
    def expected_value(self) -> Floats:
        return np.where(self.eligible, self.payoffs.expected_value(self.predicted), 0.0)

    @cached_property
    def candidates(self) -> Candidates:
        worth = self.expected_value if self.has_returns else np.nan_to_num(self.predicted)
        return Candidates(worth, self.payoffs.cost, self.eligible, self.weights, self.ties)

    def best_first(self, cutoff: Cutoff, act: Mask, seed: int) -> Ints:
        shuffled = random_stream(seed, "order").permutation(len(self))
        keys = (-cutoff.priority(self.candidates), np.isnan(self.predicted), ~act)
        return shuffled[np.lexsort([key[shuffled] for key in keys])]

    def columns(self, act: Mask | None) -> pl.DataFrame:
        added = {"prediction" if self.is_quantity else "probability": pl.Series(self.predicted, nan_to_null=True)}
        if self.has_returns:
            added["expected_value"] = pl.Series(self.expected_value)
        if act is not None:
            added["act"] = pl.Series(act.astype(np.int64))
        return pl.DataFrame(added)


def tie_breaker(table: Table, features: Floats, identifier: str | None, seed: int) -> TieBreaker:
    """A seeded hash of each row's identifier or, where there is none, of what the model sees of it."""

    def draw(rows: Ints) -> Floats:
        if identifier is not None and table.find(identifier):
            names = table.typed_as(Column(identifier, "id")).values.gather(rows).fill_null("")
            keys = [name.encode() for name in names]
        else:
            keys = [features[row].tobytes() for row in rows]
        # Rows that cannot be told apart still need different draws.
        seen: Counter[bytes] = Counter()
        digests = []
        for key in keys:
            seen[key] += 1
            digests.append(blake2b(b"%d:%d:%b" % (seed, seen[key], key), digest_size=8).digest())
        return (np.frombuffer(b"".join(digests), "<u8") >> 11) / 2**53

    return draw
