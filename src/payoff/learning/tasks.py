"""What is being predicted, as the learners need to know it: the loss and its derivatives."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats
from payoff.measures.probabilities import log_losses, logit, sigmoid, softmax


class _OneScore:
    """`shape` is that of one row's raw score."""

    shape: tuple[int, ...] = ()


@dataclass(frozen=True)
class Binary(_OneScore):
    """The raw score is log odds, judged by log loss."""

    def losses(self, truth: Floats, raw: Floats) -> Floats:
        return np.log1p(np.exp(-np.abs(raw))) + np.maximum(raw, 0) - truth * raw

    def slope_and_curvature(self, truth: Floats, raw: Floats) -> tuple[Floats, Floats]:
        probability = sigmoid(raw)
        return probability - truth, probability * (1 - probability)

    def best_constant(self, truth: Floats, weights: Floats) -> float:
        # The small prior keeps a period with no positives finite.
        return logit(float((weights @ truth + 1e-3) / (weights.sum() + 2e-3)))


@dataclass(frozen=True)
class Regression(_OneScore):
    """The raw score is the number itself, judged by half its squared error."""

    def losses(self, truth: Floats, raw: Floats) -> Floats:
        return (truth - raw) ** 2 / 2

    def slope_and_curvature(self, truth: Floats, raw: Floats) -> tuple[Floats, Floats]:
        return raw - truth, np.ones_like(raw)

    def best_constant(self, truth: Floats, weights: Floats) -> float:
        return float(weights @ truth / max(weights.sum(), 1e-300))


@dataclass(frozen=True)
class Multinomial:
    """The truth is a class's number. The raw score has a column for each class, judged by its softmax's log loss."""

    classes: int

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.classes,)

    def indicators(self, truth: Floats) -> Floats:
        return np.eye(self.classes)[truth.astype(int)]

    def losses(self, truth: Floats, raw: Floats) -> Floats:
        return log_losses(truth, softmax(raw))

    def slope_and_curvature(self, truth: Floats, raw: Floats) -> tuple[Floats, Floats]:
        probability = softmax(raw)
        return probability - self.indicators(truth), probability * (1 - probability)

    def best_constant(self, truth: Floats, weights: Floats) -> Floats:
        # Half a row keeps a class possible in a fold that lacks it.
        counts = np.bincount(truth.astype(int), weights, self.classes) + 0.5
        return np.log(counts / counts.sum())


Task = Binary | Regression | Multinomial
