"""Probabilities, their log odds, and how good they are."""

import numpy as np

from payoff.arrays import Floats

_SMALLEST = 1e-15


def sigmoid(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def softmax(raw: Floats) -> Floats:
    powers = np.exp(np.maximum(raw - raw.max(axis=1, keepdims=True), -30))
    return powers / powers.sum(axis=1, keepdims=True)


def logit(probability: float) -> float:
    bounded = min(max(probability, _SMALLEST), 1 - _SMALLEST)
    return float(np.log(bounded / (1 - bounded)))


def log_losses(truth: Floats, probability: Floats) -> Floats:
    """`probability` is the positive's, or has a column for each class."""
    if probability.ndim == 1:
        given = np.where(truth == 1, probability, 1 - probability)
    else:
        given = probability[np.arange(len(truth)), truth.astype(int)]
    return -np.log(np.maximum(given, np.finfo(float).eps))


def base_rate_weights(truth: Floats, weights: Floats, base_rate: float) -> Floats:
    """Weights with the same total under which positives have the given share."""
    sampled = weights @ truth / weights.sum()
    return weights * np.where(truth == 1, base_rate / sampled, (1 - base_rate) / (1 - sampled))
