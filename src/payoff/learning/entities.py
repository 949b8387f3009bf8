"""Which rows are not independent: the same customer again, or a row copied whole."""

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints, Mask
from payoff.tables.column import Field

_FEWEST_ENTITIES = 50
_ROWS_TO_CHECK = 20_000
# How many twins chance alone would give a row: too few to be believed, and few enough to ask the outcome.
_IMPLAUSIBLE, _UNLIKELY = 0.01, 0.5
# No two people write the same text of this many characters. A shorter one may be a stock phrase.
LONG_TEXT, _FEW_REPEATS = 60, 5


def is_entity(field: Field, others: list[Field]) -> bool:
    """Whether a category with many small levels has several detailed columns fixed within each level.

    A customer's age and income stay the same from row to row. A postcode's do not.
    """
    if field.kind != "category" or not _FEWEST_ENTITIES <= field.distinct >= len(field.values) / 100:
        return False
    order = np.argsort(field.codes, kind="stable")[:_ROWS_TO_CHECK]
    again = (field.codes[order[1:]] == field.codes[order[:-1]]) & (field.codes[order[1:]] < field.distinct)
    first, second = order[:-1][again], order[1:][again]
    varied = [other for other in others if other is not field and other.distinct > 1]
    fixed = sum(
        other.values.gather(first).eq_missing(other.values.gather(second)).sum() >= 0.99 * len(first)
        for other in varied
    )
    return len(first) >= 20 and fixed >= max(2, len(varied) / 3)


def groups_of(field: Field) -> Ints:
    """A group number for each row. A row with a blank is a group of its own."""
    return np.where(field.blanks(), field.distinct + np.arange(len(field.values)), field.codes)


def copied_rows(fields: list[Field], truth: Floats | None = None) -> Ints | None:
    """Group numbers that join rows too alike for chance, or None if there are none."""
    if not fields:
        return None
    frame = pl.DataFrame([field.values.alias(str(place)) for place, field in enumerate(fields)])
    hashes = frame.hash_rows()
    if hashes.n_unique() == len(hashes):
        return None
    _, first, group, sizes = np.unique(hashes.to_numpy(), return_index=True, return_inverse=True, return_counts=True)
    log_chance = sum(np.log(np.bincount(field.codes)[field.codes[first]] / len(hashes)) for field in fields)
    twins = np.exp(log_chance) * len(hashes)
    for field in (field for field in fields if field.kind == "text"):
        # How often a text occurs says nothing of how likely it was to be written twice.
        lengths = field.values.str.len_chars().fill_null(0).to_numpy()[first]
        twins[(lengths > 0) & (sizes <= _FEW_REPEATS) & (twins >= _UNLIKELY)] = _IMPLAUSIBLE
        twins[lengths > LONG_TEXT] = 0
    is_copy, is_doubtful = ((sizes > 1) & (twins < most) for most in (_IMPLAUSIBLE, _UNLIKELY))
    if truth is not None and _share_outcomes(truth, first[group], (is_doubtful & ~is_copy)[group]):
        is_copy = is_doubtful
    return np.where(is_copy[group], first[group], np.arange(len(hashes))) if is_copy.any() else None


def _share_outcomes(truth: Floats, originals: Ints, doubtful: Mask) -> bool:
    """Whether these rows repeat their twin's outcome far more often than any two of them agree."""
    repeats = doubtful & (originals != np.arange(len(truth)))
    counts = np.unique(truth[repeats], return_counts=True)[1]
    by_chance = counts.sum() - (counts**2).sum() / max(counts.sum(), 1)
    return bool(by_chance >= 8 and (truth != truth[originals])[repeats].sum() < by_chance / 4)


def joined_groups(one: Ints, other: Ints) -> Ints:
    """Groups in which rows are together if either grouping links them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = int(one.max()) + 1
    size = offset + int(other.max()) + 1
    links = coo_array((np.ones(len(one), bool), (one, other + offset)), shape=(size, size))
    return connected_components(links, directed=False)[1][one]
