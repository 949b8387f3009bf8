"""What only some kinds of model can show: weights, evidence lifts and neighbours."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from payoff import words
from payoff.models.outcomes import ManyClasses, Outcome, Quantity
from payoff.results.page import Sheet, sheet

Record = dict[str, Any]
_MOST_NEIGHBOURS = 10


def weight_sheets(outcome: Outcome, weights: Sequence[Record], most: int) -> list[Sheet]:
    columns: dict[str, Callable[[Record], str]] = {
        "Column": lambda each: words.shortened(each["column"]),
        "Change": lambda each: each["change"],
    }
    odds = str(outcome)
    if isinstance(outcome, ManyClasses):
        columns["Class"], odds = lambda each: each["class"], f"the class against {outcome.labels[0]}"
    columns["Weight"] = lambda each: words.number(each["weight"])
    said = f"A weight is what the change adds to the predicted {outcome}, with all else the same."
    if not isinstance(outcome, Quantity):
        columns["Odds ratio"] = lambda each: written_ratio(each["odds_ratio"])
        said = f"With all else the same, the change multiplies the odds of {odds} by its odds ratio."
    return [sheet("Weights", said + _rest(weights, most), weights[:most], columns)] if weights else []


def written_ratio(ratio: float) -> str:
    """With digits enough to tell it from 1, since one more of a large amount moves the odds very little."""
    zeros = -math.floor(math.log10(abs(ratio - 1))) if 0 < abs(ratio - 1) < 1 else 0
    return words.number(ratio, max(4, zeros + 2))


def lift_sheets(lifts: Sequence[Record], most: int) -> list[Sheet]:
    shown = lifts if len(lifts) <= most else [*lifts[: most - most // 3], *lifts[-(most // 3) :]]
    columns: dict[str, Callable[[Record], str]] = {
        "Evidence": lambda each: f"{words.shortened(each['column'])} is {each['value']}",
        "For": lambda each: each["class"],
        "Lift": lambda each: words.number(round(each["lift"], 4)),
    }
    said = "How many times likelier a value makes the class, taken alone. Below 1, it is evidence against."
    return [sheet("Evidence lifts", said + _rest(lifts, most), shown, columns)] if lifts else []


def neighbour_sheets(outcome: Outcome, neighbours: Sequence[Record], names: Sequence[str]) -> list[Sheet]:
    if not neighbours:
        return []
    shown = [name for name in names if name in neighbours[0]["values"]]
    rows = [
        [
            words.number(each["distance"]),
            words.percent(each["vote"]),
            words.number(each["outcome"]) if isinstance(outcome, Quantity) else each["outcome"],
            *(each["values"][name] for name in shown),
        ]
        for each in neighbours[:_MOST_NEIGHBOURS]
    ]
    said = "The rows of the history that vote on its score, nearest first." + _rest(neighbours, _MOST_NEIGHBOURS)
    return [Sheet("", said, ["Distance", "Vote", outcome.column, *shown], rows)]


def _rest(records: Sequence[Record], most: int) -> str:
    return f" All {len(records):,} are in result.json." if len(records) > most else ""
