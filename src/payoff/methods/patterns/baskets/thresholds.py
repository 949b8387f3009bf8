"""The least support and confidence, as asked for or as chosen, and the limits of a search."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from payoff import words
from payoff.errors import InputError
from payoff.tables.numbers import typed_number

_Found = TypeVar("_Found")
DEFAULT_CONFIDENCE = 0.2
_LADDER = (*(step / 10**power for power in range(5, 0, -1) for step in (1, 2, 5)), 0.7, 0.9, 1.0)
_USUAL_SUPPORT, _ENOUGH_PATTERNS = 0.001, 200


class TooManyError(Exception):
    """The search went past its allowance."""


@dataclass
class Allowance:
    """What a search may still find and do. A step takes about a nanosecond."""

    patterns: int
    steps: float

    def spend(self, *, patterns: int = 0, steps: float = 0) -> None:
        self.patterns -= patterns
        self.steps -= steps
        if self.patterns < 0 or self.steps < 0:
            raise TooManyError


@dataclass(frozen=True)
class Thresholds:
    support: float | None = None
    confidence: float = DEFAULT_CONFIDENCE
    max_size: int | None = None

    @staticmethod
    def read(support: float | str | None, confidence: float | str | None, max_size: int | None) -> "Thresholds":
        if max_size is not None and (not isinstance(max_size, int) or max_size < 2):
            raise InputError(f"--max-size is a whole number from 2, not {max_size}.")
        least = None if support is None else _share(support, "--support")
        return Thresholds(
            least, DEFAULT_CONFIDENCE if confidence is None else _share(confidence, "--confidence"), max_size
        )


def _share(typed: float | str, option: str) -> float:
    share = typed_number(str(typed), option)
    if not 0 <= share <= 1:
        raise InputError(f"{option} is a share from 0 to 1, such as 0.05 or 5%, not {typed}.")
    return share


def least_count(support: float, size: int) -> int:
    # 0.07 * 100 is a little over 7.
    return max(math.ceil(support * size - 1e-9), 1)


def search(
    mine: Callable[[float, Allowance], _Found],
    found: Callable[[_Found], int],
    support: float | None,
    size: int,
    entries: int,
) -> tuple[float, _Found]:
    """Mine at the support given, or at a round one that finds plenty and does not explode."""

    def attempt(support: float, patterns: int, steps: float) -> _Found | None:
        try:
            return mine(support, Allowance(patterns, steps * (1 + entries / 1e6)))
        except TooManyError:
            return None

    if support is not None:
        if (asked := attempt(support, 500_000, 3e9)) is not None:
            return support, asked
        raise InputError(
            f"--support {words.number(support)} ({least_count(support, size):,} of {size:,}) lets through too many "
            "combinations to list. Raise it, leave it out to have one chosen, or lower --max-size."
        )
    # What was seen under ten times says little, unless there is little to see.
    ladder = [step for step in _LADDER if least_count(step, size) >= min(10, max(size // 10, 2), size)]
    start = next(place for place, step in enumerate(ladder) if step >= _USUAL_SUPPORT)
    usual = attempt(ladder[start], 30_000, 6e8)
    best = None if usual is None else (ladder[start], usual)
    # A search that fails is the dearest, so the others go downward, and stop at the first that does.
    for step in reversed(ladder[:start] if best else ladder[start + 1 :]):
        if usual is not None and best and found(best[1]) >= _ENOUGH_PATTERNS:
            break
        if (more := attempt(step, 30_000, 6e8)) is None:
            break
        best = step, more
    if best is None:
        raise InputError("there are too many combinations to list at any support. Pass --max-size 2 or 3.")
    return best
