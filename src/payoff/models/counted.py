"""Enough of the rows that naive Bayes has counted to tell when they are offered again. It holds no outcome."""

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.models.recipe import row_hashes

_MOST_MARKS, _END = 128, 4
_BEYOND_CHANCE = 1e-4
# Fewer rows of a few categories could come again in the same order by chance.
_SHORTEST_RUN = 50
_BASE = np.uint64(0xD6E8FEB86659FD93)


class Counted(msgspec.Struct, frozen=True):
    """One table's rows."""

    rows: int
    # One sum over the rows in their order, which knows them again even where many are alike.
    checksum: int
    # 32-bit hashes of rows that had no twin: the last few, the first few, then the least.
    marks: tuple[int, ...]
    # That a new row has one of them.
    chance: float

    def is_among(self, hashes: np.ndarray) -> bool:
        """Whether rows with these `row_hashes` hold all of this table, or more of it than chance would."""
        if _SHORTEST_RUN <= self.rows <= len(hashes):
            powers = _powers(len(hashes))
            sums = np.append(np.uint64(0), np.cumsum(hashes * powers))
            runs = sums[self.rows :] - sums[: -self.rows]
            if (runs == np.uint64(self.checksum % 2**64) * powers[: len(runs)]).any():
                return True
        expected, found = max(self.chance, 0) * len(hashes), np.isin(self.marks, _marks(hashes))
        # Two exports that overlap by a few rows do so at one end.
        run = max(int(np.cumprod(found[start : start + _END]).sum()) for start in (0, _END))
        is_overlap = run > 0 and (expected / len(found)) ** run < _BEYOND_CHANCE
        return bool(is_overlap or found.sum() > expected + 4 * expected**0.5 + 2)


def counted_rows(features: Floats) -> Counted:
    hashes = row_hashes(features)
    distinct, twins = np.unique(_marks(hashes), return_counts=True)
    lone = distinct[twins == 1]
    in_order = _marks(hashes)[np.isin(_marks(hashes), lone)]
    marks = [*dict.fromkeys(np.concatenate([in_order[::-1][:_END], in_order[:_END], lone[:_MOST_MARKS]]).tolist())]
    del marks[_MOST_MARKS:]
    # Good and Turing: the pairs tell how often a lone row will be met again. Few pairs are taken at their most.
    pairs = np.sum(twins == 2)
    again = 2 * (pairs + 2 * pairs**0.5 + 1) / len(hashes)
    checksum = int((hashes * _powers(len(hashes))).sum())
    return Counted(len(hashes), checksum, tuple(marks), float(again * len(marks) / max(len(lone), 1)))


def _marks(hashes: np.ndarray) -> np.ndarray:
    return (hashes >> np.uint64(32)).astype(np.int64)


def _powers(count: int) -> np.ndarray:
    return np.cumprod(np.append(np.uint64(1), np.full(count - 1, _BASE)))
