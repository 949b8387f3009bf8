"""How hard to try, and for how long."""

import math
import time
from dataclasses import dataclass
from typing import Literal, cast, get_args

from payoff import options as given
from payoff.errors import InputError
from payoff.learning.splits import FOLDS
from payoff.tables.numbers import typed_number

Level = Literal["quick", "normal", "thorough"]

# Rough seconds to learn on two cores: a start, and so much for each cell.
_COSTS: dict[Level, tuple[float, float]] = {"thorough": (8, 4e-5), "normal": (0.5, 2.5e-6), "quick": (0.3, 1e-6)}
# What follows the race, such as pricing a suspect column, may learn again.
_SHARE_OF_WHAT_IS_LEFT = 0.7
_FEWEST_ROWS, _MANY_ROWS = 5000, 40_000


@dataclass(frozen=True)
class Effort:
    level: Level = "normal"
    # By time.monotonic.
    deadline: float = math.inf
    # Where there is no time to learn from them all.
    most_rows: int | None = None

    def folds(self, rows: int) -> int:
        """With more folds each model sees more of the rows, which matters less the more there are."""
        return 2 * FOLDS if self.level == "thorough" and rows <= _MANY_ROWS else FOLDS

    def seconds(self) -> float:
        """For the race that starts now."""
        return _SHARE_OF_WHAT_IS_LEFT * max(self.deadline - time.monotonic(), 0)


def read_effort(options: given.Trying, rows: int, columns: int) -> Effort:
    level = str(options.get("effort", "")).strip().lower()
    if level and level not in get_args(Level):
        raise InputError(f'--effort is quick, normal or thorough, not "{options["effort"]}".')
    if "time_limit" not in options:
        return Effort(cast(Level, level or "normal"))
    limit = typed_number(str(options["time_limit"]).strip().removesuffix("s"), "--time-limit")
    if not 0 < limit < math.inf:
        raise InputError(f"--time-limit is a number of seconds above 0, not {options['time_limit']}.")
    # By size and not by the clock, so that a limit which is never reached leaves the result repeatable.
    affordable = {name: (limit - start) / (each * max(columns, 10)) for name, (start, each) in _COSTS.items()}
    chosen = cast(Level, level or next((name for name in _COSTS if affordable[name] >= rows), "quick"))
    most_rows = max(int(affordable["quick" if level == "thorough" else chosen]), _FEWEST_ROWS)
    return Effort(chosen, time.monotonic() + limit, most_rows if most_rows < rows else None)
