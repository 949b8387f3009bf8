"""The settings to try: each learner's own grid, or the user's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from payoff import words
from payoff.chance import random_stream
from payoff.errors import InputError, suggest
from payoff.learning.lessons import Learner

MOST_CANDIDATES, _USUAL_CANDIDATES = 60, 12


@dataclass(frozen=True, eq=False)
class Candidate:
    learner: Learner
    # The settings that the search varies.
    varied: dict[str, Any]
    # The values of the learner's knob to keep near. Empty for all of them.
    knobs: tuple[float, ...] = ()
    is_typed: bool = False

    @property
    def depth(self) -> int:
        """That of a learner's own grid, which is only climbed as far as it pays. Otherwise 0."""
        return 0 if self.is_typed else self.varied.get("depth", 0)

    @property
    def settings_in_words(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.varied.items())


def candidates(learners: Sequence[Learner], typed: Sequence[str], seed: int) -> list[Candidate]:
    """`typed` holds entries such as "depth=2,4,6". Each replaces the learners' own values for that setting."""
    known = [name for learner in learners for name in (*learner.grid, learner.knob) if name]
    given: dict[str, list[str]] = {}
    for entry in typed:
        name, _, listed = (part.strip() for part in entry.partition("="))
        if not (values := [value.strip() for value in listed.split(",") if value.strip()]):
            raise InputError(f'--grid takes a setting and its values, such as depth=2,4,6; not "{entry}".')
        if name not in known:
            hint = suggest(name, known, "settings") if known else "It has none: drop --grid."
            raise InputError(f'{words.listed([each.name for each in learners])} has no setting "{name}". {hint}')
        given[name] = [*given.get(name, ()), *values]

    found: list[Candidate] = []
    for learner in learners:
        grid = {
            name: list(dict.fromkeys(_value(name, text, usual) for text in given[name])) if name in given else usual
            for name, usual in learner.grid.items()
            # A setting that is fixed makes the learner what it is.
            if name in given or name not in learner.settings
        }
        if given and (size := len(found) + math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
            raise InputError(f"--grid makes {size:,} combinations, and the limit is {MOST_CANDIDATES}. List fewer.")
        knobs = tuple(_value(learner.knob, text, (0.0,)) for text in given.get(learner.knob, ()))
        combinations = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        if not given and len(combinations) > _USUAL_CANDIDATES:
            kept = sorted(random_stream(seed, "grid").permutation(len(combinations))[:_USUAL_CANDIDATES])
            combinations = [combinations[place] for place in kept]
        is_typed = bool(given.keys() & grid.keys())
        found += [
            Candidate(replace(learner, settings={**learner.settings, **varied}), varied, knobs, is_typed)
            for varied in combinations
        ]
    return found


def _value(name: str, text: str, usual: Sequence[Any]) -> Any:
    """Read as the learner's own values are."""
    for value in usual:
        if str(value).casefold() == text.casefold():
            return value
    numbers = [value for value in usual if isinstance(value, int | float) and not isinstance(value, bool)]
    if not numbers:
        raise InputError(f'--grid {name} is {words.listed(usual, joiner="or")}, not "{text}".')
    is_whole = all(isinstance(value, int) for value in numbers)
    try:
        number = int(text) if is_whole else float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise InputError(f'--grid {name} takes {"whole " * is_whole}numbers above 0, not "{text}".')
    return number
