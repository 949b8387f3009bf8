"""Choices in which rows that cannot be told apart share the room, as a lottery would have it on average."""

from dataclasses import replace

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.models.limits import Candidates, Limits, find_cutoff


def evenly(tied: Ints) -> Floats:
    return np.linspace(0, 1, len(tied), endpoint=False)


def by_lot(rows: Candidates, wanted: Floats | Mask, limits: Limits) -> Floats:
    """The wanted rows, drawn by lot where they pass a limit."""
    shares = (wanted * rows.eligible).astype(float)
    taken = rows.weights * shares
    return shares * limits.share_that_fits(taken.sum(), taken @ rows.cost, rows.weights.sum())


def best_within(rows: Candidates, limits: Limits) -> Floats:
    """The rows worth most that fit the limits."""
    rows = replace(rows, ties=evenly)
    cutoff = find_cutoff(rows, limits)
    act = cutoff.chosen(rows).astype(float)
    if (tied := cutoff.affordable(rows) & (cutoff.priority(rows) == cutoff.threshold)).any():
        act[tied] = np.average(act[tied], weights=rows.weights[tied])
    return by_lot(rows, act, limits)
