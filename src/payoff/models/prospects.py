"""Rows with a probability and payoffs, ready to be chosen from and listed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints, Mask
from payoff.chance import random_stream
from payoff.measures.profit import Payoffs
from payoff.models.limits import Candidates, Cutoff, TieBreaker
from payoff.tables.column import Column
from payoff.tables.table import Table

# The tie-breaker works modulo this prime, so that every product fits the 64-bit integers that all databases have.
PRIME = 2**31 - 1
# It reads so much of an identifier, or else the features on a grid this fine and wide.
LAST_CHARACTERS, GRID, REACH = 64, 2**20, 2**31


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


def tie_keys(seed: int, parts: int) -> tuple[int, list[int], list[int]]:
    """The step between rows that look alike, an offset for each round of mixing, and a weight for each part."""
    stride, *keys = random_stream(seed, "ties").integers(1, PRIME, 3 + parts).tolist()
    return stride, keys[:2], keys[2:]


def tie_breaker(table: Table, features: Floats, identifier: str | None, seed: int) -> TieBreaker:
    """A seeded hash of each row's identifier or, where there is none, of what the model sees of it.

    It is a weighted sum, mixed by fifth powers, which permute the residues. Exported SQL repeats it.
    """

    def parts(rows: Ints) -> Iterator[Ints]:
        if identifier is not None and table.find(identifier):
            names = table.typed_as(Column(identifier, "id")).values.gather(rows).fill_null("")
            ends = np.array([name[::-1][:LAST_CHARACTERS] for name in names], str)
            yield from ends.view(np.uint32).reshape(len(rows), ends.itemsize // 4).T.astype(np.int64)
        else:
            for values in features.T:
                yield np.floor(values[rows].astype(float).clip(-REACH, REACH) * GRID).astype(np.int64) + REACH * GRID

    def draw(rows: Ints) -> Floats:
        stride, offsets, weights = tie_keys(seed, max(features.shape[1], LAST_CHARACTERS))
        keys = np.zeros(len(rows), np.int64)
        for part, weight in zip(parts(rows), weights, strict=False):
            keys = (keys + part % PRIME * weight) % PRIME
        # Rows that cannot be told apart still need different draws.
        turns = pl.DataFrame({"key": keys}).select(pl.int_range(1, pl.len() + 1).over("key")).to_series().to_numpy()
        mixed = keys + turns * stride
        for offset in offsets:
            mixed = base = (mixed + offset) % PRIME
            for _ in range(4):
                mixed = mixed * base % PRIME
        return mixed / 2**31

    return draw
