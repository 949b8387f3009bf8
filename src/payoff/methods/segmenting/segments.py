"""Find the tree on some rows, and measure its nodes on the others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from payoff.arrays import Floats, Ints, Mask
from payoff.learning.problem import Problem
from payoff.learning.splits import Fold, Splits, folds_within
from payoff.measures.intervals import Estimate, Sampling
from payoff.measures.rates import rate
from payoff.measures.scorecard import row_losses, scorecard
from payoff.methods.segmenting.conditions import Condition
from payoff.methods.segmenting.scales import Scale, scale_of
from payoff.methods.segmenting.tree import MOST_ROWS, Grower, Split, leaves_of, simplest_size

HELD_OUT = "35%"
_SIZING_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Node:
    # One for each column asked about on the way here, and the last of them.
    conditions: tuple[Condition, ...]
    last: Condition | None
    # Which rows of the whole table it holds.
    members: Mask
    # The class whose share is the rate, and the rate or mean among the rows that grew the tree.
    label: int
    taught: float
    # On held-out rows. None where there are none.
    rate: Estimate | None
    lift: float | None
    held_out: int
    children: tuple["Node", ...]

    def leaves(self) -> Iterator["Node"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


@dataclass(frozen=True)
class Segments:
    problem: Problem
    root: Node
    # The mean loss in validation of trees with 1, 2, ... leaves.
    losses: Floats
    # For the held-out rows: the tree's predictions, and those of no tree.
    predicted: Floats
    constant: Floats

    @cached_property
    def rules(self) -> list[Node]:
        """Highest first, as the rows that grew the tree had it: the held-out rows do not even choose the order."""
        return sorted(self.root.leaves(), key=lambda leaf: (leaf.label, -leaf.taught))

    @cached_property
    def numbers(self) -> Ints:
        """The rule of each row of the table, from 1."""
        return sum((number * rule.members for number, rule in enumerate(self.rules, 1)), np.zeros(1, np.int64))

    @property
    def fold(self) -> Fold:
        return self.problem.splits.folds[-1]

    def scores(self, predicted: Floats) -> dict[str, Estimate]:
        problem, rows = self.problem, self.fold.test
        return scorecard(problem.truth[rows], predicted, problem.sampling(rows), is_number=problem.is_number)

    @cached_property
    def has_signal(self) -> bool:
        problem, rows = self.problem, self.fold.test
        surprise = problem.truth[rows] - self.constant if self.constant.ndim == 1 else None
        if surprise is not None:
            agreement = surprise * (self.predicted - self.constant)
        else:
            before, after = (
                row_losses(problem.truth[rows], p, is_number=False) for p in (self.constant, self.predicted)
            )
            agreement = before - after
        return len(self.rules) > 1 and problem.sampling(rows).mean_interval(agreement).is_clearly_positive


def with_one_hold_out(problem: Problem) -> Problem:
    """The last fold is the only one measured. Under --time it is the last two periods. Every row gets a rule."""
    splits = problem.splits
    if splits.forward:
        first = len(splits.folds) - (2 if len(splits.folds) > 3 else 1)
        held = Fold(splits.folds[first].train, np.sort(splits.rows_of(range(first, len(splits.folds)))))
        splits = Splits((*splits.folds[:first], held), splits.advisers[: first + 1], (first,), splits.description, True)
    return replace(problem, splits=splits, new=None)


def find_segments(problem: Problem, most_rules: int) -> Segments:
    whole = [scale_of(problem.table, field.name) for field in problem.predictors]
    learned = {replace(scale, bins=scale.bins[problem.known]): scale for scale in whole}
    classes = 0 if problem.is_number else len(problem.target.labels)
    grower = Grower(list(learned), problem.truth, problem.weights, classes, problem.seed)
    fold, folds = problem.splits.folds[-1], _sizing_folds(problem)
    losses, tested = grower.losses_by_size(folds, most_rules), np.concatenate([each.test for each in folds])
    sampling = Sampling(problem.weights[tested], None if problem.groups is None else problem.groups[tested])
    splits = grower.grow(fold.train, simplest_size(losses, sampling))

    reweighted = replace(grower, weights=problem.sampling().weights)
    root = _Survey(problem, [replace(split, scale=learned[split.scale]) for split in splits]).node(0, {}, None)
    mean_losses = losses @ sampling.weights / sampling.weights.sum()
    return Segments(problem, root, mean_losses, reweighted.predictions(splits, fold), reweighted.predictions([], fold))


def _sizing_folds(problem: Problem) -> list[Fold]:
    splits = problem.splits
    if splits.forward and splits.advisers[-1]:
        return [splits.folds[place] for place in splits.advisers[-1]]
    rows = splits.folds[-1].train
    return folds_within(
        rows[:: len(rows) // MOST_ROWS + 1], problem.target.classes, problem.groups, problem.seed, _SIZING_FOLDS
    )


@dataclass(frozen=True)
class _Survey:
    problem: Problem
    splits: list[Split]

    @cached_property
    def leaves(self) -> Ints:
        return leaves_of(self.splits, np.arange(len(self.problem.table)))

    @cached_property
    def weights(self) -> Floats:
        return self.problem.sampling().weights

    def node(self, number: int, asked: dict[Scale, Condition], last: Condition | None) -> Node:
        children = []
        for place, split in enumerate(self.splits):
            for child, side in enumerate((split.left, ~split.left) if split.node == number else (), 2 * place + 1):
                step = Condition(split.scale, side & asked[split.scale].allowed if split.scale in asked else side)
                children.append(self.node(child, asked | {split.scale: step}, step))
        members = children[0].members | children[1].members if children else self.leaves == number

        problem, fold, inside = self.problem, self.problem.splits.folds[-1], members[self.problem.known]
        taught, held = fold.train[inside[fold.train]], fold.test[inside[fold.test]]
        label, outcome = 1, problem.truth
        if problem.target.kind == "many classes":
            label = int(np.bincount(problem.target.classes[taught], self.weights[taught]).argmax())
            outcome = 1.0 * (problem.truth == label)
        measured = self._rate(outcome, held) if len(held) else None
        overall = float(np.average(outcome[fold.test], weights=self.weights[fold.test]))
        return Node(
            tuple(asked.values()),
            last,
            members,
            label,
            float(np.average(outcome[taught], weights=self.weights[taught])),
            measured,
            measured.value / overall if measured and overall > 0 and outcome.min() >= 0 else None,
            len(held),
            tuple(sorted(children, key=lambda child: (child.label, -child.taught))),
        )

    def _rate(self, outcome: Floats, rows: Ints) -> Estimate | None:
        groups, weights = self.problem.groups, self.weights[rows]
        sampling = Sampling(weights, None if groups is None else groups[rows], groups_only_widen=True)
        if not self.problem.is_number:
            return rate(outcome[rows], np.ones(len(rows)), sampling)
        mean = sampling.mean_interval(outcome[rows]) if len(rows) > 1 else Estimate(float(outcome[rows[0]]))
        return mean.within(0) if outcome.min() >= 0 else mean
