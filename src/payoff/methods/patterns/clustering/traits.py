"""What each column is like in a cluster, and the name that follows from it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.learning.unlabelled import Terms
from payoff.methods.patterns.clustering.rules import WordScale, held_out
from payoff.methods.patterns.levels import level_name, level_shares
from payoff.methods.patterns.texts import marking_terms, shares_using, written_term
from payoff.models.patterns.written import written_value
from payoff.tables.column import Field

# A trait can name a cluster if it is this many standard deviations from the other rows.
_NOTABLE = 0.4
# With no level this much commoner than among the other rows, the commonest is shown.
_LEAST_EXCESS = 0.05
_NAMED_WORDS, _ASKED_WORDS = 3, 5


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
    shift, distance = _shift(features, members)
    is_about_blanks = field.is_numeric and len(shift) > 1 and shift[1] > abs(shift[0])
    if field.is_numeric and field.distinct > 2 and not is_about_blanks:
        own, every = (_median(field, field.numbers()[rows]) for rows in (members, slice(None)))
        sides = ("early", "late") if field.kind == "date" else ("low", "high")
        return Trait(field.name, None, own, every, distance, f"{sides[int(shift[0] > 0)]} {field.name}")
    shares, overall = level_shares(field, members), level_shares(field)
    stands_out = (shares - overall).max() > _LEAST_EXCESS * (1 - members.mean())
    code = field.distinct if is_about_blanks else int((shares - overall * stands_out).argmax())
    level = level_name(field, code)
    phrase = f"{field.name} = {words.shortened(level, 30)}"
    return Trait(field.name, level, float(shares[code]), float(overall[code]), distance, phrase)


def word_trait(column: str, terms: Terms, rows: Ints, features: Floats, members: Mask) -> tuple[Trait, list[WordScale]]:
    """The share that uses any of the cluster's most telling words, and what a rule may ask about its words."""
    # A rule is measured on the other rows, so those choose no word.
    taught = ~held_out(len(rows))
    here, everywhere = shares_using(terms, rows[members & taught]), shares_using(terms, rows[taught])
    marks = marking_terms(terms.vocabulary, here, everywhere, _ASKED_WORDS)
    names, uses = [written_term(terms.vocabulary, term) for term in marks], terms.matrix[:, marks][rows].toarray() > 0
    scales = [
        WordScale.of(column, words.listed(names[:count], count, joiner="or"), uses[:, :count].any(axis=1))
        for count in range(1, len(names) + 1)
    ]
    level = words.listed(names[:_NAMED_WORDS], joiner="or") or "no telling word"
    has_any = uses[:, :_NAMED_WORDS].any(axis=1) | (not names)
    shares = float(has_any[members].mean()), float(has_any.mean())
    return Trait(column, level, *shares, _shift(features, members)[1], f"{column} has {level}"), scales


def _shift(features: Floats, members: Mask) -> tuple[Floats, float]:
    shift = features[members].mean(axis=0) - features.mean(axis=0)
    return shift, float(np.linalg.norm(shift) / (np.sqrt(features.var(axis=0).sum()) or 1))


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
