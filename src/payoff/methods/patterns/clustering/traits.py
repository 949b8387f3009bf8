"""What each column is like in a cluster, and the name that follows from it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats, Mask
from payoff.models.patterns.written import written_value
from payoff.tables.column import Field

# A trait can name a cluster if it is this many standard deviations from the other rows.
_NOTABLE = 0.4


@dataclass(frozen=True)
class Trait:
    """A number's median, or the share of rows at `level`, in the cluster and in all."""

    column: str
    level: str | None
    value: float | str | None
    overall: float | str | None
    # How far the cluster's mean is from that of all rows, in standard deviations.
    distance: float
    phrase: str


def trait_of(field: Field, features: Floats, members: Mask) -> Trait:
    """`features` are the column's, in the scaled space. A number's second one marks its blanks."""
    shift = features[members].mean(axis=0) - features.mean(axis=0)
    distance = float(np.linalg.norm(shift) / (np.sqrt(features.var(axis=0).sum()) or 1))
    is_about_blanks = field.is_numeric and len(shift) > 1 and shift[1] > abs(shift[0])
    if field.is_numeric and field.distinct > 2 and not is_about_blanks:
        own, every = (_median(field, field.numbers()[rows]) for rows in (members, slice(None)))
        sides = ("early", "late") if field.kind == "date" else ("low", "high")
        return Trait(field.name, None, own, every, distance, f"{sides[int(shift[0] > 0)]} {field.name}")
    size = len(field.levels) + 1
    shares, overall = (np.bincount(codes, minlength=size) / len(codes) for codes in (field.codes[members], field.codes))
    code = size - 1 if is_about_blanks else int((shares - overall + 1e-9 * shares).argmax())
    level = "blank" if code == size - 1 else written_value(field.column, field.levels[code])
    phrase = f"{field.name} = {words.shortened(level, 30)}"
    return Trait(field.name, level, float(shares[code]), float(overall[code]), distance, phrase)


def _median(field: Field, values: Floats) -> float | str | None:
    if not len(values := values[~np.isnan(values)]):
        return None
    if field.kind == "date" or field.column.order:
        return written_value(field.column, np.quantile(values, 0.5, method="lower"))
    return float(np.median(values))


def cluster_names(traits: Sequence[Sequence[Trait]], shares: Floats) -> list[str]:
    """From each cluster's two strongest traits, or more where two clusters would have one name."""
    if len(traits) == 1 and shares[0] == 1:
        return ["All rows"]
    phrases = [
        [
            each.phrase
            for each in sorted(own, key=lambda each: -each.distance)
            if each.distance >= _NOTABLE * (1 - share)
        ]
        for own, share in zip(traits, shares, strict=True)
    ]
    lengths = [2] * len(phrases)
    for _ in range(3):
        parts = [own[:length] for own, length in zip(phrases, lengths, strict=True)]
        uses = Counter(map(frozenset, parts))
        lengths = [length + (uses[frozenset(own)] > 1) for own, length in zip(parts, lengths, strict=True)]
    names = [", ".join(own) or "near the average" for own in parts]
    return [name if names.count(name) == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)]
