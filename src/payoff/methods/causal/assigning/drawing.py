"""Put people in arms by a hash, which gives the same answer on every machine and in every version."""

from hashlib import sha256

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints


def positions(name: str, keys: pl.Series) -> Floats:
    """From 0 to 1: the first 48 bits of the SHA-256 of `name:key`."""
    digests = b"".join([sha256(f"{name}:{key}".encode()).digest()[:8] for key in keys.to_list()])
    return (np.frombuffer(digests, ">u8") >> 16) / 2**48


def evened(name: str, places: Floats, strata: pl.Series) -> Floats:
    """The positions in the same order, but evenly spaced within each stratum from a hashed start."""
    rank = pl.col("place").rank("ordinal").over("stratum") - 1
    frame = pl.DataFrame({"place": places, "stratum": strata}).select(rank=rank, size=pl.len().over("stratum"))
    starts = positions(f"{name}:stratum", strata.unique().sort())[strata.rank("dense").to_numpy() - 1]
    return (frame["rank"].to_numpy() + starts) / frame["size"].to_numpy()


def arms_at(places: Floats, shares: Floats) -> Ints:
    return np.searchsorted(np.cumsum(shares)[:-1], places, side="right")
