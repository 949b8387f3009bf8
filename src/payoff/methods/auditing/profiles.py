"""What one column holds."""

from dataclasses import dataclass, field, replace

import numpy as np

from payoff.arrays import Floats
from payoff.measures.spread import Spread, far_apart, spread_of
from payoff.methods.auditing.blank_codes import date_codes, level_codes, number_codes
from payoff.methods.auditing.sampling import FEWEST_ROWS_SHOWN
from payoff.tables.column import Field

_LEVELS_SHOWN = 7
_LEVELS_SEARCHED = 100


@dataclass(frozen=True)
class Profile:
    name: str
    blanks: int
    distinct: int
    # The chance that two rows drawn at random agree.
    agreement: float = 0
    # The share of all rows that hold the commonest value.
    top_share: float = 0
    spread: Spread | None = None
    # The commonest values of a category or of a number with few, and their rows.
    common: dict[str | float, int] = field(default_factory=dict)
    blank_codes: dict[str, int] = field(default_factory=dict)
    far_values: Floats = field(default_factory=lambda: np.empty(0))


def profile_column(column: Field, *, is_private: bool) -> Profile:
    """Nothing is kept of the values of a private column, such as an identifier."""
    blanks, rows = column.values.null_count(), len(column.values)
    if is_private or blanks == rows:
        return Profile(column.name, blanks, column.distinct, agreement=1 / max(column.distinct, 1))
    if column.is_numeric:
        ordered = np.sort(column.numbers())[: rows - blanks]
        starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
        counts = np.diff(starts, append=len(ordered))
    else:
        counts = np.bincount(column.codes, minlength=column.distinct)[: column.distinct]
    agreement = (np.square(counts, dtype=float).sum() + blanks**2) / rows**2
    profile = Profile(column.name, blanks, len(counts), float(agreement), float(counts.max() / rows))

    if not column.is_numeric:
        top = np.argsort(-counts, kind="stable")[:_LEVELS_SEARCHED]
        shown = [int(at) for at in top[:_LEVELS_SHOWN] if counts[at] >= FEWEST_ROWS_SHOWN]
        common = {column.levels[at]: int(counts[at]) for at in shown}
        return replace(profile, common=common, blank_codes=level_codes(column.levels.gather(top), counts[top]))
    values = ordered[starts]
    codes = (date_codes if column.kind == "date" else number_codes)(values, counts)
    return replace(
        profile,
        spread=spread_of(ordered),
        common=dict(zip(values.tolist(), counts.tolist(), strict=True)) if len(values) <= _LEVELS_SHOWN else {},
        blank_codes=codes,
        far_values=ordered[:0].copy() if codes else far_apart(ordered),
    )
