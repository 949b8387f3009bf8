"""What a rule asks of one column, and the same in words."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from payoff import words
from payoff.arrays import Mask
from payoff.methods.segmenting.scales import Scale

_MOST_LISTED = 12


@dataclass(frozen=True)
class Condition:
    scale: Scale
    # Which of the scale's bins meet it.
    allowed: Mask

    @property
    def takes_blanks(self) -> bool:
        return bool(self.allowed[-1])

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        """For a number or date that may be filled: at least the first, and under the second."""
        ends, inside = (None, *self.scale.cuts, None), np.flatnonzero(self.allowed[:-1])
        return ends[inside[0]], ends[inside[-1] + 1]

    def __str__(self) -> str:
        field = self.scale.field
        present = np.bincount(self.scale.bins, minlength=self.scale.size) > 0
        if not (self.allowed & present)[:-1].any():
            return f"{field.name} is blank"
        if (self.allowed | ~present)[:-1].all():
            return f"{field.name} is not blank"
        if not field.is_numeric:
            return f"{field.name} is {self._levels(present)}"
        return f"{field.name} is {self._range()}" + " (or blank)" * bool(self.takes_blanks and present[-1])

    def _levels(self, present: Mask) -> str:
        names = np.array([*self.scale.levels, "a rare value", "blank"], object)
        inside, outside = names[self.allowed & present].tolist(), names[~self.allowed & present].tolist()
        has_rare = present[-2]
        if self.allowed[-2] if has_rare else len(inside) > max(len(outside), 3):
            return ("anything but " if len(outside) > 1 else "not ") + words.listed(outside, _MOST_LISTED, joiner="or")
        return words.listed(inside, _MOST_LISTED, joiner="or")

    def _range(self) -> str:
        (low, high), field = self.bounds, self.scale.field
        if field.kind == "date":
            if low is None or high is None:
                return f"before {iso_day(high)}" if high is not None else f"{iso_day(low or 0)} or later"
            return f"{iso_day(low)} to {iso_day(high - 1)}"
        levels = field.levels.to_numpy()
        held = levels[(levels >= (-np.inf if low is None else low)) & (levels < (np.inf if high is None else high))]
        if field.column.order:
            return words.listed([field.column.order[int(rank) - 1] for rank in held], _MOST_LISTED, joiner="or")
        if len(held) == 1:
            return _written(held[0])
        if low is None or high is None:
            return f"under {_written(high)}" if high is not None else f"{_written(low or 0)} or more"
        return f"{_written(low)} to under {_written(high)}"


def iso_day(days: float) -> str:
    return (date(1970, 1, 1) + timedelta(days)).isoformat()


def _written(value: float) -> str:
    """In full, since it is a rule's edge. A year has no comma."""
    return f"{value:,.15g}" if abs(value) >= 10_000 else f"{value:.15g}"
