"""How hard to try, and for how long."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from payoff import options as given
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.choices import one_of
from payoff.errors import InputError
from payoff.learning.splits import FOLDS
from payoff.tables.numbers import typed_number

Level = Literal["quick", "normal", "thorough"]

# Rough seconds to learn on two cores: a start, and so much for each cell.
_COSTS: dict[Level, tuple[float, float]] = {"thorough": (8, 4e-5), "normal": (0.5, 2.5e-6), "quick": (0.3, 1e-6)}
# Pricing a suspect column learns again, and is fair only if it has as long as the first race had.
_SHARE_OF_THE_LIMIT = 0.5
_FEWEST_ROWS, _MANY_ROWS = 5000, 40_000


@dataclass(frozen=True)
class Effort:
    level: Level = "normal"
    # For one race.
    seconds: float = math.inf
    # Where there is no time to learn from them all.
    most_rows: int | None = None

    def folds(self, rows: int, groups: Ints | None) -> int:
        """With more folds each model sees more of the rows, which matters less the more there are."""
        has_room = self.level == "thorough" and (groups is None or len(np.unique(groups)) >= 2 * FOLDS)
        return 2 * FOLDS if has_room and rows <= _MANY_ROWS else FOLDS

    def sampled(self, weights: Floats, classes: Ints, seed: int) -> Floats:
        """Weights that are 0 outside the sample. A rare class is kept whole, and weighs that much less."""
        if self.most_rows is None or self.most_rows >= len(weights):
            return weights
        counts = np.bincount(classes)
        chance = np.clip(self.most_rows / (2 * len(counts) * counts[classes]), self.most_rows / len(weights), 1)
        kept = weights / chance * (random_stream(seed, "time limit").random(len(weights)) < chance)
        return kept / kept[kept > 0].mean()


def read_effort(options: given.Trying, rows: int, columns: int) -> Effort:
    level = one_of(options, "effort", _COSTS, None)
    if "time_limit" not in options:
        return Effort(level or "normal")
    limit = typed_number(str(options["time_limit"]).strip().removesuffix("s"), "--time-limit")
    if not 0 < limit < math.inf:
        raise InputError(f"--time-limit is a number of seconds above 0, not {options['time_limit']}.")
    seconds = _SHARE_OF_THE_LIMIT * limit
    # By size and not by the clock, so that a limit which is never reached leaves the result repeatable.
    affordable = {name: (seconds - start) / (each * max(columns, 10)) for name, (start, each) in _COSTS.items()}
    allowed = list(_COSTS)[list(_COSTS).index(level or "thorough") :]
    if chosen := next((name for name in allowed if affordable[name] >= rows), None):
        return Effort(chosen, seconds)
    return Effort("quick", seconds, max(int(affordable["quick"]), _FEWEST_ROWS))
