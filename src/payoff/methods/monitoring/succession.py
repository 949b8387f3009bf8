"""The old model against the new one, on rows that neither learned from."""

from dataclasses import dataclass, replace

import numpy as np

from payoff.arrays import Mask
from payoff.measures.intervals import Estimate, Sampling
from payoff.measures.scorecard import row_losses
from payoff.methods.deciding.decision import Decision
from payoff.methods.monitoring.actions import read_actions
from payoff.methods.monitoring.outcomes import FEWEST_OUTCOMES
from payoff.models.limits import find_cutoff
from payoff.models.model import Model


@dataclass(frozen=True)
class Pair:
    old: float
    new: float
    # New less old.
    change: Estimate


@dataclass(frozen=True)
class Succession:
    rows: int
    # How those rows are known, or assumed, to be new to the old model.
    basis: str
    loss: Pair
    profit_per_row: Pair | None


def compare_with_old(old: Model, decision: Decision) -> Succession | str:
    """The comparison, or why there can be none. The new model's predictions are held out."""
    problem, ledger = decision.problem, decision.ledger
    history = old.prepared(problem.history)
    if str(old.outcome).casefold() != str(problem.outcome).casefold():
        return "they predict different outcomes"
    if missing := [column.name for column in old.encoder.columns if not history.find(column.name)]:
        return f"the old one needs {missing[0]}, which this table lacks"
    features = old.encoder.encode(history)
    unseen, basis = _unseen(old, decision, old.recipe.history_among(features) if old.recipe else None)
    rows = np.flatnonzero(unseen[decision.learned.measured])
    if len(rows) < FEWEST_OUTCOMES:
        return f"under {FEWEST_OUTCOMES} rows are new to both"
    whole = ledger.sampling
    sampling = Sampling(*(None if part is None else part[rows] for part in (whole.weights, whole.groups, whole.strata)))  # type: ignore[arg-type]

    def pair(before: np.ndarray, after: np.ndarray) -> Pair:
        return Pair(
            sampling.mean(before[rows]), sampling.mean(after[rows]), sampling.mean_interval((after - before)[rows])
        )

    both = (replace(ledger.past, predicted=old.predict(features)[decision.learned.measured]), ledger.past)
    loss = pair(*(row_losses(ledger.truth, each.predicted, is_number=problem.is_number) for each in both))
    if not decision.terms.stakes.has_returns:
        return Succession(len(rows), basis, loss, None)
    gains = (
        find_cutoff(each.candidates, decision.terms.limits).chosen(each.candidates) * ledger.gains for each in both
    )
    return Succession(len(rows), basis, loss, pair(*gains))


def _unseen(old: Model, decision: Decision, seen: Mask | None) -> tuple[Mask, str]:
    problem, recipe = decision.problem, old.recipe
    if seen is not None:
        return ~seen, "The old model's history was found in this table by its checksum, and is not counted."
    if recipe and recipe.latest is not None and problem.time and problem.time.name == recipe.options.get("time"):
        return problem.time.numbers() > recipe.latest, f"They are later in {problem.time.name} than its history."
    if (recorded := read_actions(problem.history, old).recorded).any():
        return recorded, "Rows with a value in act are taken to have been scored after the old model was made."
    return np.ones(len(problem.history), bool), (
        "It is assumed that the old model learned from none of them; any that it did would flatter it. "
        "With --time on both models, that is known."
    )
