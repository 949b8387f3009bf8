"""Hide some links to teach the mix, and others to judge every method."""

from dataclasses import dataclass, field

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.chance import random_stream
from payoff.measures.curves import auc_terms, rank_with_places
from payoff.measures.intervals import Estimate, Sampling, interval
from payoff.methods.patterns.links.graph import Graph, Pairs, is_among, joined
from payoff.methods.patterns.links.mix import ADAMIC_ADAR, CLASSICS, MIX, Mix, Scorer, learn_mix
from payoff.methods.patterns.links.suggesting import best, candidates

FEWEST_HIDDEN = 20
_HIDDEN_SHARE, _MOST_HIDDEN = 0.1, 10_000
_DRAWS = 40_000
_NODES_TRIED = 500


@dataclass(frozen=True)
class Examples:
    """Hidden links, and then non-links that each stand for `weights` of their kind."""

    pairs: Pairs
    truth: Floats
    weights: Floats

    @property
    def are_enough(self) -> bool:
        return bool(min(self.truth.sum(), (1 - self.truth).sum()) >= FEWEST_HIDDEN)

    def auc(self, scores: Floats, rival: Floats | None = None) -> Estimate:
        """The AUC, or its lead over the rival's on the same pairs."""
        value, terms = self._auc_and_terms(scores)
        if rival is not None:
            other, other_terms = self._auc_and_terms(rival)
            value, terms = value - other, terms - other_terms
        return interval(value, Sampling(self.weights).deviations(terms)).within(0 if rival is None else -1, 1)

    def _auc_and_terms(self, scores: Floats) -> tuple[float, Floats]:
        ranking, places = rank_with_places(self.truth, scores, self.weights)
        return ranking.auc(), auc_terms(ranking, places, self.truth)


@dataclass(frozen=True)
class Trial:
    """The links that one side hides, and the graph that is left to it."""

    graph: Graph
    hidden: Ints
    two_step: Examples
    random: Examples


@dataclass(frozen=True)
class Verdict:
    """Each measure is by method, and is empty where there were too few pairs for it."""

    mix: Mix | None
    taught: int
    hidden: int
    # How many of the hidden links joined nodes that were still two steps apart.
    reached: int
    two_step: dict[str, Estimate] = field(default_factory=dict)
    random: dict[str, Estimate] = field(default_factory=dict)
    recall: dict[str, Estimate] = field(default_factory=dict)
    recall_by_chance: float = 0
    lead: Estimate | None = None

    @property
    def method(self) -> str:
        return MIX if self.mix else ADAMIC_ADAR

    @property
    def scorer(self) -> Scorer:
        return self.mix or CLASSICS[ADAMIC_ADAR]


def judge(graph: Graph, top: int, seed: int) -> Verdict:
    teaching, judging = draw_trials(graph, seed)
    lesson, test = teaching.two_step, judging.two_step
    mix = learn_mix(teaching.graph, lesson.pairs, lesson.truth, lesson.weights) if lesson.are_enough else None
    counts = len(teaching.hidden), len(judging.hidden), int(test.truth.sum())
    scorers: dict[str, Scorer] = {MIX: mix, **CLASSICS} if mix else CLASSICS

    def aucs(examples: Examples) -> dict[str, Estimate]:
        judged = scorers if examples.are_enough else {}
        return {name: examples.auc(scorer(judging.graph, examples.pairs)) for name, scorer in judged.items()}

    if not test.are_enough:
        return Verdict(mix, *counts, random=aucs(judging.random))
    lead = test.auc(mix(judging.graph, test.pairs), test.pairs.adamic_adar) if mix else None
    return Verdict(mix, *counts, aucs(test), aucs(judging.random), *_recalls(judging, scorers, top, seed), lead)


def draw_trials(graph: Graph, seed: int) -> tuple[Trial, Trial]:
    """The teaching trial and the judging one. No pair is in both, and neither's graph has a judging link."""
    chance = random_stream(seed, "hidden links")
    count = min(int(_HIDDEN_SHARE * len(graph.links)), _MOST_HIDDEN)
    taught, judged = np.sort(chance.choice(graph.links, (2, count), replace=False))
    left = graph.without(judged)
    # Non-links are shared out too: a pair's side is settled by a coin that each of its nodes holds.
    coins = chance.random(graph.size) < 0.5

    def trial(visible: Graph, hidden: Ints, side: bool) -> Trial:
        def is_usable(first: Ints, second: Ints) -> Mask:
            return np.asarray(
                (first != second) & ((coins[first] == coins[second]) == side) & ~graph.are_linked(first, second)
            )

        links, routes = visible.measured(hidden)
        first, second, paths = _two_step_paths(visible, chance)
        keys, times = np.unique(graph.key(first, second)[is_usable(first, second)], return_counts=True)
        near, near_routes = visible.measured(keys)
        # A pair is drawn once for each path between its nodes. These weights make every pair count the same.
        two_step = _examples(links.take(routes > 0), near, times / near_routes * 2 * paths / _DRAWS)
        first, second = chance.integers(graph.size, size=(2, _DRAWS // 2))
        far, _ = visible.measured(np.unique(graph.key(first, second)[is_usable(first, second)]))
        return Trial(visible, hidden, two_step, _examples(links, far, np.ones(len(far.first))))

    return trial(left.without(taught), taught, False), trial(left, judged, True)


def _examples(links: Pairs, others: Pairs, weights: Floats) -> Examples:
    ones = np.ones(len(links.first))
    return Examples(joined([links, others]), np.append(ones, np.zeros(len(weights))), np.append(ones, weights))


def _two_step_paths(graph: Graph, chance: np.random.Generator) -> tuple[Ints, Ints, float]:
    """The ends of paths drawn evenly from those through any node but a hub, and how many such paths there are."""
    paths = graph.degrees * (graph.degrees - 1) / 2 * ~graph.is_hub
    if not paths.any():
        return np.arange(0), np.arange(0), 0
    via = chance.choice(graph.size, _DRAWS, p=paths / paths.sum())
    degrees = graph.degrees[via]
    one = chance.integers(degrees)
    other = (one + chance.integers(1, degrees)) % degrees
    return graph.neighbours[graph.starts[via] + one], graph.neighbours[graph.starts[via] + other], paths.sum()


def _recalls(trial: Trial, scorers: dict[str, Scorer], top: int, seed: int) -> tuple[dict[str, Estimate], float]:
    """The share of some nodes' hidden links that each method's lists hold, and that lists drawn by lot would."""
    graph = trial.graph
    owners, lost = np.unique(np.concatenate(graph.ends(trial.hidden)), return_counts=True)
    tried = np.sort(random_stream(seed, "nodes tried").permutation(len(owners))[:_NODES_TRIED])
    nodes, lost = owners[tried], lost[tried]
    found, by_chance = {name: np.zeros(len(nodes)) for name in scorers}, 0.0
    for pairs in candidates(graph, nodes):
        is_hidden = is_among(graph.key(pairs.first, pairs.second), trial.hidden)
        owner = np.searchsorted(nodes, pairs.first)
        by_chance += np.minimum(top / np.bincount(owner)[owner[is_hidden]], 1).sum()
        for name, scorer in scorers.items():
            rows = best(pairs, scorer(graph, pairs), top)
            found[name] += np.bincount(owner[rows], is_hidden[rows], len(nodes))
    by_node = Sampling(lost.astype(float))
    recalls = {name: by_node.mean_interval(hits / lost).within(0, 1) for name, hits in found.items()}
    return recalls, by_chance / lost.sum()
