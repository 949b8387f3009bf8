"""Seeded random numbers."""

import numpy as np


def random_stream(seed: int, purpose: str) -> np.random.Generator:
    """A stream of its own for each purpose, so that none echoes another, or data simulated from the same seed."""
    return np.random.default_rng([seed, *purpose.encode()])
