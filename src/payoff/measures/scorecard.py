"""The standard measures of each kind of prediction, with their intervals."""

import numpy as np

from payoff.arrays import Floats
from payoff.measures.curves import auc_interval
from payoff.measures.intervals import Estimate, Sampling
from payoff.measures.probabilities import log_losses


def row_losses(truth: Floats, predicted: Floats, *, is_number: bool) -> Floats:
    """What models are compared by: each row's squared error, or its log loss."""
    return (truth - predicted) ** 2 if is_number else log_losses(truth, predicted)


def scorecard(truth: Floats, predicted: Floats, sampling: Sampling, *, is_number: bool) -> dict[str, Estimate]:
    loss = sampling.mean_interval(row_losses(truth, predicted, is_number=is_number)).within(0)
    if is_number:
        variance = sampling.mean((truth - sampling.mean(truth)) ** 2)
        return {
            "rmse": loss.mapped(lambda squared: squared**0.5),
            "mae": sampling.mean_interval(np.abs(truth - predicted)).within(0),
            "r2": Estimate(1 - loss.value / variance if variance else 0.0),
        }
    chosen = predicted > 0.5 if predicted.ndim == 1 else predicted.argmax(axis=1)
    measures = {"log_loss": loss, "accuracy": sampling.mean_interval(1.0 * (chosen == truth)).within(0, 1)}
    return {"auc": auc_interval(truth, predicted, sampling), **measures} if predicted.ndim == 1 else measures
