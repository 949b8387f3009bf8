"""The ways to look at a table's rows: the usual one, and others where that could hide a gap."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.learning.unlabelled import Unlabelled
from payoff.methods.patterns.clustering.columns import (
    BLURRING,
    UNRELATED,
    Relations,
    without_stray_blanks,
    without_unrelated,
)
from payoff.methods.patterns.clustering.search import Sample
from payoff.methods.patterns.clustering.valleys import has_valley
from payoff.methods.patterns.spaces import fit_space, logged_columns
from payoff.models.patterns.space import Space

_MOST_DIMENSIONS = 1500


@dataclass(frozen=True)
class View:
    described: Unlabelled
    space: Space
    # The rows of the table that make up the sample.
    searched: Ints
    sample: Sample


def views(described: Unlabelled, weights: Mapping[str, float], order: Ints, most: int, seed: int) -> Iterator[View]:
    """Each searches the same rows, at `most` so many, from the start of `order`."""
    table, space = described.table, fit_space(described, weights)
    if (width := len(space.sources())) > _MOST_DIMENSIONS:
        raise InputError(
            f"these columns and their levels make {width:,} dimensions, and the limit is {_MOST_DIMENSIONS:,}. "
            "Leave some out with --ignore, or run payoff reduce first."
        )
    relations = Relations(space.points(table.take(order[:most]), np.float64), space.sources())
    amounts = {field.name for field in described.fields if field.is_numeric and field.distinct > 2}
    usual = without_unrelated(described, relations, {*weights, *amounts}, UNRELATED)
    searched = without_stray_blanks(usual, relations, order)[:most]
    rows = table.take(searched)

    def view(columns: Unlabelled, space: Space) -> View:
        return View(columns, space, searched, Sample(space.points(rows).astype(np.float64), space.sources(), seed))

    yield (tamed := view(usual, space if usual is described else fit_space(usual, weights)))
    heaped = _heaped(tamed.sample)
    # A small, far group looks like a long tail, and a logarithm draws it in.
    if logged := logged_columns(tamed.space):
        typed = np.column_stack([table.typed(name).numbers()[searched] for name in logged])
        if far := _heaped(Sample(np.nan_to_num(typed), logged, seed)):
            heaped |= far
            yield view(usual, fit_space(usual, weights, untamed=far))
    spared = {*weights, *heaped, *(set(table.names) - amounts)}
    if (fewer := without_unrelated(usual, relations, spared, BLURRING)) is not usual:
        yield view(fewer, fit_space(fewer, weights))


def _heaped(sample: Sample) -> set[str]:
    return {source for source, values in zip(sample.sources, sample.blurred.T, strict=True) if has_valley(values)}
