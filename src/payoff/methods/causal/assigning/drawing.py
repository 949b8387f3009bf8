"""Put people in arms by a hash, which gives the same answer on every machine and in every version."""

from hashlib import sha256

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints

# As Python objects, a whole list's keys would take more memory than the table.
_BATCH = 20_000


def positions(name: str, keys: pl.Series) -> Floats:
    """From 0 to 1: the first 48 bits of the SHA-256 of `name:key`."""
    places = np.empty(len(keys))
    for start in range(0, len(keys), _BATCH):
        texts = (f"{name}:" + keys.slice(start, _BATCH)).cast(pl.Binary).to_list()
        digests = b"".join([sha256(text).digest() for text in texts])
        places[start : start + _BATCH] = np.frombuffer(digests, ">u8")[::4] >> 16
    return places / 2**48


def evened(name: str, places: Floats, strata: pl.Series) -> Floats:
    """The positions in the same order, but evenly spaced within each stratum from a hashed start."""
    rank = pl.col("place").rank("ordinal").over("stratum") - 1
    frame = pl.DataFrame({"place": places, "stratum": strata}).select(rank=rank, size=pl.len().over("stratum"))
    starts = positions(f"{name}:stratum", strata.unique().sort())[strata.rank("dense").to_numpy() - 1]
    return (frame["rank"].to_numpy() + starts) / frame["size"].to_numpy()


def arms_at(places: Floats, shares: Floats) -> Ints:
    return np.searchsorted(np.cumsum(shares)[:-1], places, side="right")
