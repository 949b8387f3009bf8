"""The Qini curve, from scores whose mean over any group of rows estimates that group's effect.

Q(s) is the sum of the scores of the top share s of rows, divided by the number of all rows. Each score already
allows for its arm's probability, so arms may be of any size, and nothing is divided by the total effect, so the
sign is right where a treatment harms.
"""

import numpy as np

from payoff.arrays import Floats
from payoff.measures.curves import pooled_totals
from payoff.measures.intervals import Estimate, Sampling, interval


def qini_curve(ranking: Floats, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Shares of the rows, best first, and Q at each. Ties are pooled."""
    _, (rows, gained) = pooled_totals(ranking, weights, weights * scores)
    return rows / rows[-1], gained / rows[-1]


def share_ahead(ranking: Floats, weights: Floats) -> Floats:
    """For each row, the share of rows ranked above it, with half of those tied."""
    cutoffs, (rows,) = pooled_totals(ranking, weights)
    places = np.searchsorted(-cutoffs, -ranking)
    return np.asarray((rows[places] + rows[places - 1]) / 2 / rows[-1])


def qini(ranking: Floats, scores: Floats, sampling: Sampling) -> Estimate:
    """The area between the curve and the straight line of choosing at random."""
    return sampling.mean_interval((0.5 - share_ahead(ranking, sampling.weights)) * (scores - sampling.mean(scores)))


def group_effect(members: Floats, scores: Floats, sampling: Sampling) -> Estimate:
    """The mean score of the rows marked 1."""
    size = float(sampling.weights @ members)
    effect = float(sampling.weights @ (members * scores)) / size
    return interval(effect, sampling.deviations(members * (scores - effect)) / size)
