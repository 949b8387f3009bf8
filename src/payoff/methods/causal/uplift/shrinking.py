"""Weigh the estimators' departures from one common effect, by no more than held-out rows bear out."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.measures.intervals import Sampling, standard_error

# Standard errors of evidence under which every row gets the common effect. Past it, the blend fades in.
_DOUBT = 2.0
# Pulls each weight to 0 as hard as this many squared standard errors, which shares weight among like estimators.
_RIDGE = 1.0
_SWEEPS = 100


@dataclass(frozen=True)
class Mix:
    common: float
    # One for each estimator. All are 0 where the rows cannot be told apart.
    weights: Floats


def fit_mix(
    departures: Floats, signal: Floats, weights: Floats, judges: Ints, teachers: Ints, groups: Ints | None
) -> Mix:
    """`judges` weigh the estimators, and `teachers` give the common effect."""
    judges, mix = judges[weights[judges] > 0], np.zeros(departures.shape[1])
    if len(judges) > 1:
        sampling = Sampling(weights[judges], None if groups is None else groups[judges], groups_only_widen=True)
        mix = _shrunk_weights(departures[judges], signal[judges], sampling)
    left = signal[teachers] - departures[teachers] @ mix
    return Mix(float(weights[teachers] @ left / max(weights[teachers].sum(), 1e-300)), mix)


def _shrunk_weights(departures: Floats, signal: Floats, sampling: Sampling) -> Floats:
    weights = sampling.weights
    design, signal = departures - np.average(departures, axis=0, weights=weights), signal - sampling.mean(signal)
    gram, pull = design.T @ (weights[:, None] * design), design.T @ (weights * signal)
    ridge = _RIDGE * np.mean(weights * signal**2) * np.ones(len(pull))
    # The first estimator is only a shape, in no unit, so it has no size to be pulled from.
    ridge[0] = 0
    mix = np.zeros(len(pull))
    for place in np.tile(np.flatnonzero(gram.diagonal() > 0), _SWEEPS):
        mix[place] = 0
        mix[place] = max(pull[place] - gram[place] @ mix, 0) / (gram[place, place] + ridge[place])
    agreement = (design @ mix) * signal
    error = standard_error(sampling.deviations(agreement))
    evidence = weights @ agreement / error if error else 0.0
    return mix * (1 - (_DOUBT / evidence) ** 4) if evidence > _DOUBT else 0 * mix
