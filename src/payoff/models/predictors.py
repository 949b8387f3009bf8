"""The forms that a predictor may take. Each turns features into a raw score: log odds, a number, or one a class."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.models.additive import Additive, sum_of_lines
from payoff.models.bayes import NaiveBayes
from payoff.models.branching import Trees
from payoff.models.formulas import Formula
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


class PairRates(msgspec.Struct, frozen=True, omit_defaults=True, tag="pair_rates"):
    """Adds a feature for each of `pairs` and then of `formulas`, after the others, then asks `inner`."""

    pairs: tuple[Pair, ...]
    inner: "Predictor"
    formulas: tuple[Formula, ...] = ()

    @property
    def added(self) -> tuple[Pair | Formula, ...]:
        return (*self.pairs, *self.formulas)

    def predict(self, features: Floats) -> Floats:
        return self.inner.predict(self.extended(features))

    def extended(self, features: Floats) -> Floats:
        return appended(features, [each.values(features) for each in self.added])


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
_Term = tuple[Predictor, float]


def forms_in(predictor: Predictor) -> Iterator[Predictor]:
    """The predictor, and all those inside it."""
    yield predictor
    if isinstance(predictor, Blend | PerClass):
        for part in predictor.parts:
            yield from forms_in(part)
    elif isinstance(predictor, LevelRates | PairRates | LogOdds):
        yield from forms_in(predictor.inner)


def blended(parts: Sequence[Predictor], weights: Iterable[float], intercept: Floats | float) -> Blend:
    """The weighted sum, in its quickest form to score.

    Each fold of each learner has a broken line for nearly every feature, and those make one line. Parts that read
    the same rates of levels share one copy of the features.
    """
    terms, offset = [], np.array(intercept, float)
    waiting = list(zip(parts, map(float, weights), strict=True))
    while waiting:
        part, weight = waiting.pop(0)
        if isinstance(part, Blend):
            offset = offset + weight * np.array(part.intercept)
            waiting[:0] = [(each, weight * own) for each, own in zip(part.parts, part.weights, strict=True)]
        elif weight:
            terms.append((part, weight))
    groups: dict[object, list[_Term]] = {}
    for term in (term for part, weight in terms for term in _with_lines_outside(part, weight)):
        groups.setdefault(_likeness(term[0]), []).append(term)
    merged = [_merged(group) for group in groups.values()]
    start = tuple(offset.ravel().tolist()) if offset.ndim else float(offset)
    return Blend(tuple(part for part, _ in merged), tuple(weight for _, weight in merged), start)


def average(predictors: list[Predictor]) -> Predictor:
    if len(predictors) == 1:
        return predictors[0]
    return blended(predictors, [1 / len(predictors)] * len(predictors), 0)


def _with_lines_outside(part: Predictor, weight: float) -> list[_Term]:
    """A line that reads no rate need not wait for one."""
    if not isinstance(part, LevelRates | PairRates):
        return [(part, weight)]
    inner, outside, inside = blended([part.inner], [weight], 0), list[_Term](), list[_Term]()
    for form, own in zip(inner.parts, inner.weights, strict=True):
        if not isinstance(form, Additive):
            inside.append((form, own))
            continue
        if isinstance(part, LevelRates):
            reads_rate = np.isin(form.features, part.features)
        else:
            # The pairs come last, so at most this many of the highest features are theirs.
            reads_rate = form.features > form.features.max(initial=0) - len(part.added)
        outside.append((form.only(~reads_rate, form.intercept), own))
        inside += [(form.only(reads_rate, 0), own)] * int(reads_rate.any())
    if not outside:
        return [(part, weight)]
    rest = Blend(tuple(form for form, _ in inside), tuple(own for _, own in inside), inner.intercept)
    return [*outside, (msgspec.structs.replace(part, inner=rest), 1.0)]


def _likeness(part: Predictor) -> object:
    """The same for parts that can be made one."""
    if isinstance(part, LevelRates):
        return part.features, *(rates.tobytes() for rates in part.rates)
    return type(part) if isinstance(part, Additive | PerClass) else object()


def _merged(terms: list[_Term]) -> _Term:
    if len(terms) == 1:
        return terms[0]
    parts, weights = zip(*terms, strict=True)
    if isinstance(parts[0], Additive):
        return sum_of_lines(parts, weights), 1.0
    if isinstance(parts[0], PerClass):
        by_class = zip(*(part.parts for part in parts), strict=True)
        return PerClass(tuple(blended(own, weights, 0) for own in by_class)), 1.0
    return msgspec.structs.replace(parts[0], inner=blended([part.inner for part in parts], weights, 0)), 1.0
