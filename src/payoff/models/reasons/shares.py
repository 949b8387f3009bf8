"""What every way of sharing out a raw score takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass

from payoff.arrays import Floats, Ints


@dataclass(frozen=True)
class Setting:
    # The user's column behind each feature, by number.
    column_of: Ints
    columns: int
    # The features of rows that stand for the training rows.
    usual: Floats


@dataclass(frozen=True)
class Sharing:
    """A predictor's raw score is `start` plus what `add` gives to all the columns.

    `add(features, weight, into)` adds `weight` times the shares to `into[output, column, row]`.
    """

    start: Floats
    add: Callable[[Floats, float, Floats], None]
