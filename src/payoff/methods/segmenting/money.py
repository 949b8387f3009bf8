"""Which segments pay, and what acting on whole segments gives up against the full model."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Mask
from payoff.measures.intervals import Estimate, Sampling
from payoff.methods.deciding.decision import Decision
from payoff.methods.deciding.ledger import Choice
from payoff.methods.segmenting.segments import Segments


@dataclass(frozen=True)
class Returns:
    decision: Decision
    # For each rule: whether to act, as the rows that grew the tree had it, and what that gains on a held-out row.
    acts: Mask
    gains: tuple[Estimate | None, ...]
    # For each row of the table.
    act: Mask
    targeted: float
    profit: Estimate
    given_up: Estimate


def price_segments(segments: Segments, decision: Decision) -> Returns:
    problem, ledger, realised = segments.problem, decision.ledger, decision.history.realised
    rule_of, taught = segments.numbers[problem.known] - 1, segments.fold.train
    gained = problem.sampling().weights * np.where(realised.usable, realised.expected_value(problem.truth), 0)
    acts = np.bincount(rule_of[taught], gained[taught], len(segments.rules)) > 0

    act = acts[segments.numbers - 1] & ledger.decided.payoffs.usable & problem.table.sound_rows()
    choice = Choice(1.0 * act, 1.0 * act[ledger.places])
    earnings, held = ledger.earnings(choice), decision.learned.measured
    # Counted on every row, since the ledger would scale up the rows held out, and so disagree with the rules' sizes.
    stands_for, weights = np.ones(len(act)), problem.sampling().weights
    stands_for[problem.known] = weights / weights.mean()

    def gain(rule: int) -> Estimate | None:
        own, groups = rule_of[held] == rule, ledger.sampling.groups
        sampling = Sampling(ledger.past.weights[own], None if groups is None else groups[own], groups_only_widen=True)
        return sampling.mean_interval(ledger.gains[own]) if own.sum() > 1 else None

    return Returns(
        decision,
        acts,
        tuple(map(gain, range(len(acts)))),
        act,
        ledger.population * float(np.average(act, weights=stands_for)),
        ledger.estimate(earnings),
        ledger.estimate(decision.earnings.minus(earnings)),
    )
