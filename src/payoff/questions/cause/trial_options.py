"""The options that every question about a treatment shares."""

from typing import Annotated, TypedDict


class Trial(TypedDict, total=False):
    """The trial"""

    treatment: Annotated[str, "COL", "The column that says which arm each row was in."]
    control: Annotated[str | int | bool, "VALUE", "The arm to compare with. Guessed where it is obvious."]
    propensity: Annotated[str, "COL", "Each row's known probability of getting the arm that it got."]
