"""Find the columns that are near certain to have been recorded after the outcome."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from payoff.arrays import Ints
from payoff.chance import random_stream
from payoff.learning.leaks.dates import date_written_afterwards
from payoff.learning.leaks.single import gives_away, why_leak
from payoff.learning.leaks.sums import parts_of_target
from payoff.learning.leaks.wording import why_words_leak
from payoff.learning.target import Target
from payoff.tables.column import Column, Field

_MOST_ROWS, _FEWEST_OF_A_CLASS = 40_000, 2000


def find_leaks(fields: Sequence[Field], target: Target, context: Sequence[Field] = ()) -> dict[str, str]:
    """Each leak with its evidence. Every row's target is known. `context` may be compared with, but is not judged."""
    rows = _sample(target)
    if len(rows) < len(target.truth):
        fields, context = ([field.take(rows) for field in group] for group in (fields, context))
        target = target.take(rows)
    leaks = {}
    for field in fields:
        if field.kind == "id" and gives_away(_as_numbers(field), target):
            leaks[field.name] = f"it numbers the rows in order of {target.column}"
        elif field.kind != "id" and (why := why_leak(field, target) or _why_text_leaks(field, target)):
            leaks[field.name] = why
    # Then columns that give it away together, again and again on whatever is left.
    while True:
        rest = [field for field in fields if field.name not in leaks and field.kind != "id"]
        if not (found := date_written_afterwards(rest, target, context) or parts_of_target(rest, target)):
            return leaks
        leaks |= found


def _why_text_leaks(field: Field, target: Target) -> str | None:
    return why_words_leak(field, target) if field.kind == "text" else None


def _sample(target: Target) -> Ints:
    """Enough rows of every class for near certainty, so that the screen's cost does not grow with the table."""
    sizes, generator = np.bincount(target.classes), random_stream(0, "leaks")
    wanted = np.maximum(sizes * _MOST_ROWS // sizes.sum(), _FEWEST_OF_A_CLASS)
    drawn = [generator.permutation(np.flatnonzero(target.classes == label))[:most] for label, most in enumerate(wanted)]
    return np.sort(np.concatenate(drawn))


def _as_numbers(identifier: Field) -> Field:
    return Field(Column(identifier.name, "number"), identifier.values.cast(pl.Float64, strict=False))
