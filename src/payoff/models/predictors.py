"""The forms that a predictor may take. Each turns features into a raw score: log odds, a number, or one a class."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.models.additive import Additive, mean_of_lines
from payoff.models.bayes import NaiveBayes
from payoff.models.branching import Trees
from payoff.models.linear import Linear, Network
from payoff.models.pairs import Pair, appended
from payoff.models.stored_rows import Kernel, Neighbours
from payoff.models.trees import SymmetricTrees


class Blend(msgspec.Struct, frozen=True, tag="blend"):
    """A weighted sum of other predictors. With no parts it is a constant."""

    parts: tuple["Predictor", ...] = ()
    weights: tuple[float, ...] = ()
    # With many classes, one for each.
    intercept: float | tuple[float, ...] = 0

    def predict(self, features: Floats) -> Floats:
        if not self.parts:
            return np.full((len(features), *np.shape(self.intercept)), self.intercept, float)
        weighted = (weight * part.predict(features) for part, weight in zip(self.parts, self.weights, strict=True))
        return sum(weighted) + np.array(self.intercept)


class PerClass(msgspec.Struct, frozen=True, tag="per_class"):
    """A column of raw scores from each part."""

    parts: tuple["Predictor", ...]

    def predict(self, features: Floats) -> Floats:
        return np.column_stack([part.predict(features) for part in self.parts])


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


class PairRates(msgspec.Struct, frozen=True, tag="pair_rates"):
    """Adds a feature for each pair of columns, after the others, then asks `inner`."""

    pairs: tuple[Pair, ...]
    inner: "Predictor"

    def predict(self, features: Floats) -> Floats:
        return self.inner.predict(self.extended(features))

    def extended(self, features: Floats) -> Floats:
        return appended(features, [pair.values(features) for pair in self.pairs])


class LogOdds(msgspec.Struct, frozen=True, tag="log_odds"):
    """Turns the shares of a vote into a raw score. Each class's `floor` is added first, so that none is impossible."""

    inner: "Predictor"
    floors: tuple[float, ...]

    def __post_init__(self) -> None:
        if min(self.floors) <= 0:
            raise ValueError("a class has no floor")

    def predict(self, features: Floats) -> Floats:
        return self.of(self.inner.predict(features))

    def of(self, shares: Floats) -> Floats:
        shares = shares.clip(0, 1)
        if shares.ndim > 1:
            return np.log(shares + self.floors)
        return np.log((shares + self.floors[1]) / (1 - shares + self.floors[0]))


_Simple = Additive | SymmetricTrees | Trees | Linear | Network | Neighbours | Kernel | NaiveBayes
Predictor = _Simple | Blend | PerClass | LevelRates | PairRates | LogOdds


def forms_in(predictor: Predictor) -> Iterator[Predictor]:
    """The predictor, and all those inside it."""
    yield predictor
    if isinstance(predictor, Blend | PerClass):
        for part in predictor.parts:
            yield from forms_in(part)
    elif isinstance(predictor, LevelRates | PairRates | LogOdds):
        yield from forms_in(predictor.inner)


def blended(parts: Sequence[Predictor], weights: Iterable[float], intercept: Floats | float) -> Blend:
    used = [(part, float(weight)) for part, weight in zip(parts, weights, strict=True) if weight]
    offset = tuple(np.ravel(intercept).tolist()) if np.ndim(intercept) else float(intercept)
    return Blend(tuple(part for part, _ in used), tuple(weight for _, weight in used), offset)


def average(predictors: list[Predictor]) -> Predictor:
    if len(predictors) == 1:
        return predictors[0]
    if len(lines := [each for each in predictors if isinstance(each, Additive)]) == len(predictors):
        return mean_of_lines(lines)
    blends = [each for each in predictors if isinstance(each, Blend)]
    if len(blends) == len(predictors) and len({blend.weights for blend in blends}) == 1:
        parts = [average(list(alike)) for alike in zip(*(blend.parts for blend in blends), strict=True)]
        return blended(parts, blends[0].weights, np.mean([blend.intercept for blend in blends], axis=0))
    return Blend(tuple(predictors), (1 / len(predictors),) * len(predictors))
