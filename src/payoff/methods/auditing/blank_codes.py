"""Values that look as if they were typed in place of a blank, such as -1 and 999."""

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.tables.categories import category_keys, is_blank_mark
from payoff.tables.dates import written_date

_NINES = [10**digits - 1 for digits in range(2, 11)]
_NUMBERS = (-1, -9, 0, *_NINES, *(-code for code in _NINES))
# Days since 1970: the first days of spreadsheets, SQL Server and Unix, and two that stand for "never".
_DATES = (-25569, -25568, -25567, -79257, 0, 47481, 2932896)
_NEIGHBOURS = 10


def number_codes(values: Floats, counts: Ints) -> dict[str, int]:
    """The codes among these distinct sorted values, as they are typed, with their rows."""
    places = _places(values, _NUMBERS)
    rest = np.delete(values, places[np.abs(values[places]) > 1]) if len(places) else values
    return {f"{values[at]:.0f}": int(counts[at]) for at in places if _is_code(at, values, counts, rest)}


def _places(values: Floats, codes: tuple[int, ...]) -> Ints:
    places = np.minimum(np.searchsorted(values, codes), len(values) - 1)
    return places[values[places] == codes]


def _is_code(at: int, values: Floats, counts: Ints, rest: Floats) -> bool:
    code, rest = values[at], rest[rest != values[at]]
    if len(rest) < 2:
        return False
    gap, span = max(rest[0] - code, code - rest[-1]), rest[-1] - rest[0]
    near = np.delete(counts[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1], min(at, _NEIGHBOURS))
    is_spike = counts[at] >= max(10 * near.max(), counts.sum() / 200)
    if code == 0:
        # Zero is usually meant, unless it is a small heap well short of everything else, like an age of 0.
        return bool(len(rest) >= 20 and rest[0] > span / 5 and 3 <= counts[at] <= counts.sum() / 10)
    if code == -1:
        # In -1, 0, 1, 2 with thinning ends, it is one more step of the scale.
        is_step = rest[0] == 0 and counts[at] < counts[at + 1] / 3 and counts[at] < 3
        return bool(len(rest) > 2 and rest[0] >= 0 and not is_step)
    if gap > 0:
        return bool(gap > span / (2 if counts[at] >= 3 else 0.5) or is_spike)
    # Inside the range, 99 and 999 are as likely to be prices.
    return bool(is_spike and not 0 < code <= 999)


def date_codes(days: Floats, counts: Ints) -> dict[str, int]:
    found = {}
    for at in _places(days, _DATES) if len(days) > 2 else ():
        near = np.delete(np.arange(max(at - 1, 0), min(at + 2, len(days))), min(at, 1))
        if np.abs(days[near] - days[at]).min() > 3650 or counts[at] >= max(20 * counts[near].max(), counts.sum() / 200):
            found[written_date(days[at])] = int(counts[at])
    return found


def level_codes(levels: pl.Series, counts: Ints) -> dict[str, int]:
    """Marks such as "unknown" among categories. "None" is an answer, and so are "+" and "-" where all are signs."""
    keys = category_keys(levels)
    marked = (is_blank_mark(levels) & (keys != "none")) | keys.is_in(["-1", "-99", "-999"])
    if marked.sum() > len(levels) / 2:
        return {}
    return {levels[int(at)]: int(counts[at]) for at in np.flatnonzero(marked.to_numpy())}
