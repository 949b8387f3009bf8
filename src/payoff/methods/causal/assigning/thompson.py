"""The next batch's shares, by each arm's probability of being the best."""

import numpy as np

from payoff.arrays import Floats
from payoff.measures.arm_means import ArmMeans
from payoff.measures.contrasts import guarded_variances

DRAWS = 20_000


def chances_of_best(
    means: ArmMeans, untried: int, random: np.random.Generator, *, is_rate: bool, draws: int = DRAWS
) -> Floats:
    """For the arms in `means`, then for `untried` more, each of which gets an equal share until it has results."""
    size = (draws, len(means.mean))
    if is_rate:
        successes = np.clip(means.mean, 0, 1) * means.units
        plausible = random.beta(1 + successes, 1 + means.units - successes, size)
    else:
        plausible = means.mean + np.sqrt(guarded_variances(means)) * random.standard_t(means.degrees, size)
    arms = size[1] + untried
    wins = np.bincount(plausible.argmax(axis=1), minlength=size[1]) / draws
    return np.append(wins * size[1] / arms, np.full(untried, 1 / arms))


def with_floor(chances: Floats, floor: float) -> Floats:
    return floor + (1 - floor * len(chances)) * chances


def usual_floor(arms: int) -> float:
    return min(0.1, 0.5 / arms)
