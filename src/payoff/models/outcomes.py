"""What a model predicts, and how its raw score becomes a prediction and the columns that report it."""

import msgspec
import numpy as np
import polars as pl

from payoff.arrays import Floats
from payoff.measures.probabilities import sigmoid, softmax
from payoff.models.predictors import Predictor


class TwoClasses(msgspec.Struct, frozen=True, tag="two_classes"):
    """The raw score is the log odds of `positive`, and the prediction its probability."""

    column: str
    positive: str
    # None where every other value counts as negative.
    negative: str | None
    # The base rate.
    mean: float
    # Added to the log odds, to undo oversampling.
    shift: float = 0

    def predicted(self, raw: Floats) -> Floats:
        return sigmoid(raw + self.shift)

    def columns(self, predicted: Floats, features: Floats) -> pl.DataFrame:
        labels = pl.Series([self.negative or f"not {self.positive}", self.positive])
        return pl.DataFrame({"prediction": labels.gather((predicted > 0.5).astype(int)), "probability": predicted})

    def __str__(self) -> str:
        return f"{self.column} = {self.positive}"


class ManyClasses(msgspec.Struct, frozen=True, tag="many_classes"):
    """The raw score has a column for each class, and the prediction is its softmax."""

    column: str
    labels: tuple[str, ...]
    shares: tuple[float, ...]

    def predicted(self, raw: Floats) -> Floats:
        return softmax(raw)

    def columns(self, predicted: Floats, features: Floats) -> pl.DataFrame:
        each = {f"probability_{label}": column for label, column in zip(self.labels, predicted.T, strict=True)}
        likeliest = pl.Series(self.labels).gather(predicted.argmax(axis=1))
        return pl.DataFrame({"prediction": likeliest, "probability": predicted.max(axis=1), **each})

    def __str__(self) -> str:
        return self.column


class Spread(msgspec.Struct, frozen=True):
    """A 95% interval: the prediction plus `below` and `above` times the row's own scale of error.

    `root_error` predicts the square root of that scale, from the features and then the prediction.
    """

    root_error: Predictor
    least_root: float
    below: float
    above: float
    # Each feature's range in training. Past it the model knows less, and the scale grows.
    lowest: np.ndarray
    highest: np.ndarray

    def interval(self, predicted: Floats, features: Floats) -> tuple[Floats, Floats]:
        root = np.maximum(self.root_error.predict(with_prediction(features, predicted)), self.least_root)
        outside = np.zeros(len(features))
        for values, lowest, highest in zip(features.T, self.lowest, self.highest, strict=True):
            if highest > lowest:
                outside = np.maximum(outside, np.maximum(values - highest, lowest - values) / (highest - lowest))
        scale = root**2 * (1 + outside)
        return predicted + self.below * scale, predicted + self.above * scale


def with_prediction(features: Floats, predicted: Floats) -> Floats:
    return np.vstack([features.T, predicted.astype(np.float32)]).T


class Quantity(msgspec.Struct, frozen=True, tag="quantity"):
    """The raw score is the number itself."""

    column: str
    mean: float
    # 0 for a quantity that was never negative, which no prediction or interval then is.
    floor: float | None = None
    spread: Spread | None = None

    def predicted(self, raw: Floats) -> Floats:
        return raw if self.floor is None else np.maximum(raw, self.floor)

    def columns(self, predicted: Floats, features: Floats) -> pl.DataFrame:
        if self.spread is None:
            return pl.DataFrame({"prediction": predicted})
        low, high = map(self.predicted, self.spread.interval(predicted, features))
        return pl.DataFrame({"prediction": predicted, "low": low, "high": high})

    def __str__(self) -> str:
        return self.column


Outcome = TwoClasses | ManyClasses | Quantity
