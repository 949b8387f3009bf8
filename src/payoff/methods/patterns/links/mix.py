"""The ways to score a pair: three classic measures, and a logistic mix learned from hidden links."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats
from payoff.learning.newton import Newton
from payoff.learning.tasks import Binary
from payoff.methods.patterns.links.graph import Graph, Pairs

Scorer = Callable[[Graph, Pairs], Floats]
MIX, ADAMIC_ADAR = "learned mix", "Adamic-Adar"
CLASSICS: dict[str, Scorer] = {
    ADAMIC_ADAR: lambda graph, pairs: pairs.adamic_adar,
    "Jaccard": Graph.jaccard,
    "common neighbours": lambda graph, pairs: pairs.common,
}
INGREDIENTS = ("adamic_adar", "common_neighbours", "jaccard", "resource_allocation", "lower_degree", "higher_degree")


@dataclass(frozen=True)
class Mix:
    # One for the logarithm of each of INGREDIENTS.
    weights: Floats
    intercept: float

    def __call__(self, graph: Graph, pairs: Pairs) -> Floats:
        """From 0, for a pair that shares no neighbour, to 1."""
        # Summed term by term, so that like pairs tie exactly.
        raw = sum(weight * logs for weight, logs in zip(self.weights, _logarithms(graph, pairs), strict=True))
        return np.where(pairs.common > 0, 1 / (1 + np.exp(np.minimum(-raw - self.intercept, 700))), 0)


def _logarithms(graph: Graph, pairs: Pairs) -> list[Floats]:
    one, other = graph.degrees[pairs.first], graph.degrees[pairs.second]
    overlaps = pairs.adamic_adar, pairs.common, graph.jaccard(pairs), pairs.allocation
    return [np.log(np.maximum(part, 1e-12)) for part in (*overlaps, np.minimum(one, other), np.maximum(one, other))]


def learn_mix(graph: Graph, pairs: Pairs, truth: Floats, weights: Floats) -> Mix:
    """The penalty pulls towards Adamic-Adar alone, which is where a few examples leave it."""
    logarithms = np.column_stack(_logarithms(graph, pairs))
    means = logarithms.mean(axis=0)
    design = np.column_stack([logarithms - means, np.ones(len(truth))])
    centre = np.eye(design.shape[1])[0]
    penalty = np.append(np.ones(len(INGREDIENTS)), 0)
    *found, intercept = Newton(design, truth, weights, Binary(), 1e-7).solve(np.zeros_like(centre), penalty, centre)
    return Mix(np.array(found), float(intercept - means @ found))
