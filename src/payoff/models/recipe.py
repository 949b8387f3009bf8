"""How a model was made, so that it can be made again from newer rows. It holds no path, secret or row."""

import msgspec
import numpy as np

from payoff.arrays import Floats, Mask

_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Recipe(msgspec.Struct, frozen=True):
    options: dict[str, str | bool | tuple[str, ...]]
    rows: int
    # One sum over all the history's rows. It recognises them together, and tells nothing of any one.
    checksum: int
    # The latest value of --time in the history.
    latest: float | None = None

    def history_among(self, features: Floats) -> Mask | None:
        """The run of rows that is the whole history, in any order, if there is one."""
        sums = np.append(np.uint64(0), np.cumsum(row_hashes(features)))
        windows = sums[self.rows :] - sums[: max(len(sums) - self.rows, 0)]
        starts = np.flatnonzero(windows == self.checksum)
        if not len(starts):
            return None
        places = np.arange(len(features)) - starts[0]
        return (places >= 0) & (places < self.rows)


def checksum(features: Floats) -> int:
    return int(row_hashes(features).sum())


def row_hashes(features: Floats) -> np.ndarray:
    hashes = np.ones(len(features), np.uint64)
    for feature in features.T:
        hashes = (hashes ^ feature.astype(np.float32).view(np.uint32)) * _MIXER
        hashes ^= hashes >> np.uint64(29)
    return hashes
