"""The ways in which a row can surprise. A surprise is minus the logarithm of a probability, or of a ratio of two."""

import msgspec
import numpy as np

from payoff.arrays import Floats, Ints
from payoff.models.encoder import Lookup
from payoff.models.patterns.anomaly_context import Effect, Setting
from payoff.tables.column import Column

# The surprise added each time that a value's distance, once beyond its side's fence, grows by a factor of e.
_FAR_WEIGHT = 5


class Tail(msgspec.Struct, frozen=True):
    """The surprise at each of some quantiles, and how far the fences stand below and above the median."""

    knots: np.ndarray
    surprises: np.ndarray
    median: float
    below: float
    above: float

    def surprise(self, values: Floats) -> Floats:
        """NaN for a blank. Ranks alone cannot tell a large value from one a hundred times as large."""
        away = values - self.median
        beyond = np.maximum(np.maximum(away / self.above, away / -self.below), 1)
        return np.interp(values, self.knots, self.surprises) + _FAR_WEIGHT * np.log(beyond)


class Scale(msgspec.Struct, frozen=True):
    """With a unit, a logarithm that also takes 0 and negatives."""

    log_unit: float | None = None

    def of(self, values: Floats) -> Floats:
        return values if self.log_unit is None else np.arcsinh(values / self.log_unit)

    def back(self, values: Floats) -> Floats:
        return values if self.log_unit is None else np.sinh(values.clip(-200, 200)) * self.log_unit


class Norm(msgspec.Struct, frozen=True):
    """What a number is expected to be for a group and a time, and how much it varies in each group."""

    scale: Scale
    level: float
    effects: tuple[Effect, ...]
    spreads: np.ndarray

    def expected(self, setting: Setting) -> Floats:
        return sum((effect.at(setting) for effect in self.effects), np.full(len(setting.groups), self.level))

    def departures(self, values: Floats, setting: Setting) -> Floats:
        return (self.scale.of(values) - self.expected(setting)) / self.spreads[setting.groups]


class Number(msgspec.Struct, frozen=True, tag="number"):
    """With a norm, the tail and the edges are those of the departures from it."""

    column: Column
    norm: Norm | None
    tail: Tail
    edges: np.ndarray
    blank_surprise: float
    # The 5th and 95th percentiles, as typed.
    usual: tuple[float, float]

    @property
    def size(self) -> int:
        return len(self.edges) + 2

    def judge(self, values: Floats, setting: Setting) -> tuple[Floats, Ints]:
        """Each value's surprise, and its bin. Blanks have the last."""
        values = self.norm.departures(values, setting) if self.norm else values
        surprise, bins, blank = self.tail.surprise(values), np.zeros(len(values), np.uint8), np.isnan(values)
        for edge in self.edges:
            bins += values > edge
        surprise[blank], bins[blank] = self.blank_surprise, self.size - 1
        return surprise, bins


class Category(msgspec.Struct, frozen=True, tag="category"):
    """The lookup's values are bins. `surprises` has a row for each group, or one for all, and a column a level."""

    column: Column
    lookup: Lookup
    surprises: np.ndarray

    @property
    def size(self) -> int:
        return int(self.lookup.values.max()) + 1

    def judge(self, places: Ints, setting: Setting) -> tuple[Floats, Ints]:
        groups = setting.groups if len(self.surprises) > 1 else 0
        return self.surprises[groups, places], self.lookup.values[:, 0].take(places)


Profile = Number | Category


class Pair(msgspec.Struct, frozen=True):
    """How much rarer two columns' bins are together than apart. The place after the last column is the time."""

    first: int
    second: int
    surprises: np.ndarray

    def surprise(self, bins: list[Ints]) -> Floats:
        return self.surprises.take(bins[self.first].astype(np.intp) * self.surprises.shape[1] + bins[self.second])


class Relation(msgspec.Struct, frozen=True):
    """The first of `places` is nearly a weighted sum of the rest, or on logarithmic scales a product."""

    places: tuple[int, ...]
    scales: tuple[Scale, ...]
    intercept: float
    weights: tuple[float, ...]
    # Misses are counted in whole steps, so that rounding errors in an exact relation surprise nobody.
    step: float
    tail: Tail | None = None

    def _sum(self, values: list[Floats]) -> Floats:
        parts = zip(self.places[1:], self.scales[1:], self.weights, strict=True)
        return np.asarray(sum((weight * scale.of(values[place]) for place, scale, weight in parts), self.intercept))

    def expected(self, values: list[Floats]) -> Floats:
        return self.scales[0].back(self._sum(values))

    def misses(self, values: list[Floats]) -> Floats:
        return np.round((self.scales[0].of(values[self.places[0]]) - self._sum(values)) / self.step)

    def surprise(self, values: list[Floats]) -> Floats:
        assert self.tail
        return np.nan_to_num(self.tail.surprise(self.misses(values)))
