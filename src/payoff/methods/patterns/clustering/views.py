"""The ways to look at a table's rows: the usual one, and others where that could hide a gap."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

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
from payoff.methods.patterns.clustering.request import Request
from payoff.methods.patterns.clustering.search import Sample
from payoff.methods.patterns.clustering.valleys import has_valley
from payoff.methods.patterns.spaces import column_weights, fit_space, logged_columns
from payoff.methods.patterns.texts import main_directions
from payoff.models.patterns.space import Space

_MOST_DIMENSIONS = 1500


@dataclass(frozen=True)
class View:
    described: Unlabelled
    space: Space
    # The rows of the table that make up the sample.
    searched: Ints
    sample: Sample


def views(described: Unlabelled, request: Request, order: Ints, most: int) -> Iterator[View]:
    """Each searches the same rows, at `most` so many, from the start of `order`."""
    weights, seed = column_weights(described, request.weigh), request.seed
    fit = partial(
        fit_space, weights=weights, texts=[main_directions(described, name, request.k or 0) for name in described.texts]
    )
    table, space = described.table, fit(described)
    if (width := len(space.sources())) > _MOST_DIMENSIONS:
        raise InputError(
            f"these columns and their levels make {width:,} dimensions, and the limit is {_MOST_DIMENSIONS:,}. "
            "Leave some out with --ignore, or run payoff reduce first."
        )
    relations = Relations(space.points(table.take(order[:most]), np.float64), space.sources())
    amounts = {field.name for field in described.fields if field.is_numeric and field.distinct > 2}
    usual = without_unrelated(described, relations, {*weights, *amounts, *described.texts}, UNRELATED)
    searched = without_stray_blanks(usual, relations, order)[:most]
    rows = table.take(searched)

    def view(columns: Unlabelled, space: Space) -> View:
        sample = Sample(space.points(rows).astype(np.float64), space.sources(), seed, tuple(columns.texts))
        return View(columns, space, searched, sample)

    yield (tamed := view(usual, space if usual is described else fit(usual)))
    heaped = _heaped(tamed.sample)
    # A small, far group looks like a long tail, and a logarithm draws it in.
    if logged := logged_columns(tamed.space):
        typed = np.column_stack([table.typed(name).numbers()[searched] for name in logged])
        if far := _heaped(Sample(np.nan_to_num(typed), logged, seed)):
            heaped |= far
            yield view(usual, fit(usual, untamed=far))
    spared = {*weights, *heaped, *(set(table.names) - amounts)}
    if (fewer := without_unrelated(usual, relations, spared, BLURRING)) is not usual:
        yield view(fewer, fit(fewer))


def _heaped(sample: Sample) -> set[str]:
    return {source for source, values in zip(sample.sources, sample.blurred.T, strict=True) if has_valley(values)}
