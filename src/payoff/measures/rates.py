"""Ratios of weighted totals, such as precision and recall, with their intervals."""

import numpy as np

from payoff.arrays import Floats
from payoff.measures.intervals import Z_95, Estimate, Sampling, standard_error


def rate(hits: Floats, among: Floats, sampling: Sampling) -> Estimate | None:
    """Wilson's interval, on as many rows as the weights and groups are worth. None where no row counts."""
    weights = sampling.weights
    total = float(weights @ among)
    if total <= 0:
        return None
    share = min(float(weights @ hits) / total, 1.0)
    variance = (standard_error(sampling.deviations(hits - share * among)) / total) ** 2
    if 1e-12 < share < 1 - 1e-12 and variance > 0:
        return wilson(share, share * (1 - share) / variance)
    together = weights if sampling.groups is None else np.bincount(sampling.groups, weights * among)[sampling.groups]
    return wilson(share, total**2 / float((weights * together) @ among))


def wilson(share: float, rows: float) -> Estimate:
    pull = Z_95**2 / rows
    reach = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4))
    return Estimate(share, *((share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))).within(0, 1)


def confusion_rates(truth: Floats, act: Floats, sampling: Sampling) -> dict[str, Estimate]:
    """`act` is the share of each row that is acted on. A rate with nothing under the line is left out."""
    found, cleared = act * truth, (1 - act) * (1 - truth)
    parts = {
        "accuracy": (found + cleared, np.ones(len(truth))),
        "precision": (found, act),
        "recall": (found, truth),
        "specificity": (cleared, 1 - truth),
        "f1": (found, (act + truth) / 2),
    }
    return {name: value for name, (hits, among) in parts.items() if (value := rate(hits, among, sampling))}
