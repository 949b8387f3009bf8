"""Two columns read together, as one more feature."""

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints


class Pair(msgspec.Struct, frozen=True):
    """A row's cell is the sum of `strides[q]` over each q where `features[q]` is above `borders[q]`, in float32."""

    features: np.ndarray
    borders: np.ndarray
    strides: np.ndarray
    rates: np.ndarray

    def cells(self, features: Floats) -> Ints:
        # Small whole numbers add up exactly in float32, where the product is quickest.
        answers = features.T[self.features] > self.borders[:, None]
        return (self.strides.astype(np.float32) @ answers).astype(np.intp)

    def values(self, features: Floats) -> Floats:
        return self.rates.take(self.cells(features), mode="clip")


def appended(features: Floats, columns: list[Floats]) -> Floats:
    """Still stored feature by feature."""
    return np.vstack([features.T, *columns], dtype=np.float32).T
