"""What the examples and their nearest rows have in common, and most other rows lack."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Ints, Mask
from payoff.learning.unlabelled import Unlabelled
from payoff.methods.patterns.levels import level_name, level_shares
from payoff.methods.patterns.similar.examples import Examples
from payoff.methods.patterns.texts import marking_terms, shares_using, written_term
from payoff.models.patterns.written import written_value
from payoff.tables.column import Field

_MOST_TRAITS, _MOST_WORDS, _LEAST_EXCESS = 8, 5, 0.1


@dataclass(frozen=True)
class Trait:
    column: str
    value: str
    # The share that has it.
    examples: float
    nearest: float
    everyone: float

    @property
    def excess(self) -> float:
        return min(self.examples, self.nearest) - self.everyone


def shared_traits(described: Unlabelled, examples: Examples, near: Ints, background: Ints) -> list[Trait]:
    """`background` stands for the whole table."""
    traits = []
    for field in described.fields:
        if terms := described.texts.get(field.name):
            shares = [shares_using(terms, rows) for rows in (examples.rows, near, background)]
            traits += [
                Trait(field.name, written_term(terms.vocabulary, term), *(float(each[term]) for each in shares))
                for term in marking_terms(terms.vocabulary, np.minimum(shares[0], shares[1]), shares[2], _MOST_WORDS)
            ]
            continue
        own = [
            field.values[examples.inside],
            *([examples.outside.typed_as(field.column).values] if examples.outside else []),
        ]
        parts = [pl.concat(own), field.values[near], field.values[background]]
        whole, ends = Field(field.column, pl.concat(parts)), np.cumsum([len(part) for part in parts])[:2]
        value, holds = _range(whole, ends) if field.is_numeric and whole.distinct > 2 else _level(whole, ends)
        traits.append(
            Trait(field.name, words.shortened(value), *(float(part.mean()) for part in np.split(holds, ends)))
        )
    shared = (each for each in traits if each.excess >= _LEAST_EXCESS)
    return sorted(shared, key=lambda each: -each.excess)[:_MOST_TRAITS]


def _level(field: Field, ends: Ints) -> tuple[str, Mask]:
    own, near, rest = (level_shares(field, rows) for rows in np.split(np.arange(len(field.values)), ends))
    best = int(np.argmax(np.minimum(own, near) - rest))
    return level_name(field, best), field.codes == best


def _range(field: Field, ends: Ints) -> tuple[str, Mask]:
    values = field.numbers()
    own, near, _ = (part[~np.isnan(part)] for part in np.split(values, ends))
    if not len(own) or not len(near):
        return "blank", np.isnan(values)
    spans = [np.quantile(part, [0.15, 0.85], method="nearest") for part in (own, near)]
    low, high = np.min(spans), np.max(spans)
    span = " to ".join(dict.fromkeys(written_value(field.column, end) for end in (low, high)))
    return span, (values >= low) & (values <= high)
