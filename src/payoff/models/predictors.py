"""The forms that a predictor may take. Each turns features into a raw score: log odds, or a number."""

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.models.additive import Additive
from payoff.models.trees import SymmetricTrees


class Blend(msgspec.Struct, frozen=True, tag="blend"):
    """A weighted sum of other predictors. With no parts it is a constant."""

    parts: tuple["Predictor", ...] = ()
    weights: tuple[float, ...] = ()
    intercept: float = 0

    def predict(self, features: Floats) -> Floats:
        total = np.full(len(features), self.intercept, float)
        for part, weight in zip(self.parts, self.weights, strict=True):
            total += weight * part.predict(features)
        return total


class LevelRates(msgspec.Struct, frozen=True, tag="level_rates"):
    """Swaps the level numbers in `features` for the outcome's rate at each level, then asks `inner`."""

    features: tuple[int, ...]
    rates: tuple[np.ndarray, ...]
    inner: "Predictor"

    def predict(self, features: Floats) -> Floats:
        return self.inner.predict(self.swapped(features))

    def swapped(self, features: Floats) -> Floats:
        swapped = features.copy(order="F")
        for feature, rates in zip(self.features, self.rates, strict=True):
            swapped[:, feature] = rates[features[:, feature].astype(np.intp)]
        return swapped


Predictor = Additive | SymmetricTrees | Blend | LevelRates


def average(predictors: list[Predictor]) -> Predictor:
    if len(predictors) == 1:
        return predictors[0]
    return Blend(tuple(predictors), (1 / len(predictors),) * len(predictors))
