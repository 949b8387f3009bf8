"""What is being predicted, as the learners need to know it: the loss and its derivatives."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats
from payoff.measures.probabilities import logit, sigmoid


@dataclass(frozen=True)
class Binary:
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
class Regression:
    """The raw score is the number itself, judged by half its squared error."""

    def losses(self, truth: Floats, raw: Floats) -> Floats:
        return (truth - raw) ** 2 / 2

    def slope_and_curvature(self, truth: Floats, raw: Floats) -> tuple[Floats, Floats]:
        return raw - truth, np.ones_like(raw)

    def best_constant(self, truth: Floats, weights: Floats) -> float:
        return float(weights @ truth / max(weights.sum(), 1e-300))


Task = Binary | Regression
