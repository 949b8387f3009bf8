"""A weighted sum of the features, and a network of such sums."""

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.models.batches import in_batches, product


class Linear(msgspec.Struct, frozen=True, tag="linear"):
    """`features @ weights + intercept`, in the features' own units. Several outputs have a column each."""

    weights: np.ndarray
    intercept: float | tuple[float, ...]

    def predict(self, features: Floats) -> Floats:
        return in_batches(lambda batch: product(batch, self.weights) + self.intercept, features, 1)


def linear(weights: Floats, intercept: Floats | float) -> Linear:
    return Linear(weights, tuple(np.ravel(intercept).tolist()) if weights.ndim > 1 else float(np.ravel(intercept)[0]))


class Network(msgspec.Struct, frozen=True, tag="network"):
    """Each layer feeds the next, with negative outputs set to 0 between them."""

    layers: tuple[Linear, ...]

    def predict(self, features: Floats) -> Floats:
        return in_batches(self._forward, features, max(len(layer.weights) for layer in self.layers))

    def _forward(self, signal: Floats) -> Floats:
        for layer in self.layers[:-1]:
            signal = np.maximum(layer.predict(signal), 0)
        return self.layers[-1].predict(signal)
