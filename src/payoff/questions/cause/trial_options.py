"""The options that every question about a treatment shares."""

from typing import Annotated, TypedDict

from payoff.options import Amount, Comparing, Names


class Trial(TypedDict, total=False):
    """The trial"""

    treatment: Annotated[str, "COL", "The column that says which arm each row was in."]
    control: Annotated[str | int | bool, "VALUE", "The arm to compare with. Guessed where it is obvious."]
    propensity: Annotated[str, "COL", "Each row's known probability of getting the arm that it got."]
    value: Annotated[Amount, "AMOUNT", "What one unit of the outcome brings in. Negative for a loss, such as churn."]
    cost: Annotated[Names, "[ARM=]AMOUNT", "What a row costs in one arm, or in every arm but the control."]


class Results(Trial, Comparing, total=False):
    """What happened in the trial."""

    absent: Annotated[str, "HOW", 'A row with no outcome counts as "zero", or is left out with "skip".']
    group: Annotated[str, "COL", "What was randomised, if not rows: the store or the household."]
