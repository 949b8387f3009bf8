"""A model's scores, and moves in them, in words."""

import numpy as np

from payoff import words
from payoff.models.outcomes import ManyClasses, Outcome, Quantity
from payoff.models.reasons.wording import written_moves

NOT_CAUSES = "This is what the model goes by. Changing a value in real life need not change the outcome."


def score_name(outcome: Outcome, label: int | None = None) -> str:
    if isinstance(outcome, ManyClasses):
        return f"chance of each {outcome}" if label is None else f"chance of {outcome} = {outcome.labels[label]}"
    return f"predicted {outcome}" if isinstance(outcome, Quantity) else f"chance of {outcome}"


def written_score(outcome: Outcome, score: float) -> str:
    return words.rounded(score, 4) if isinstance(outcome, Quantity) else words.percent(score)


def written_move(outcome: Outcome, move: float) -> str:
    if isinstance(outcome, Quantity):
        return ("+" if move >= 0 else "") + words.rounded(move)
    return written_moves(outcome, np.array([round(move, 8)]))[0]
