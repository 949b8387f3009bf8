"""Components in the user's own columns."""

from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.methods.patterns.texts import marking_terms, written_term
from payoff.models.encoder import Block, Lookup
from payoff.models.patterns.components import ComponentModel
from payoff.tables.categories import category_keys
from payoff.tables.column import Column
from payoff.tables.table import Table


@dataclass(frozen=True)
class Loading:
    column: str
    # The level that counts most, in a category.
    level: str | None
    # The length of the column's part of the axis, with the sign of that level. The squares add up to 1.
    loading: float

    @property
    def label(self) -> str:
        return words.shortened(self.column) + ("" if self.level is None else f" = {words.shortened(self.level, 24)}")


class WordLoading(Loading):
    """The words of a text that raise a score, or those that lower it."""

    @property
    def label(self) -> str:
        return f"{words.shortened(self.column)} has {self.level}"


def loadings(model: ComponentModel, table: Table) -> list[list[Loading]]:
    """For each component, every column, the largest first."""
    found: list[list[Loading]] = [[] for _ in model.axes]
    for block, span in model.space.encoder.spans():
        levels = _levels(block, table)
        for own, weights in zip(found, model.axes[:, span], strict=True):
            # Of two levels that mirror each other, the one that raises the score is the easier to read.
            sizes = np.abs(weights) * np.where(weights > 0, 1.5 if isinstance(block, Lookup) else 1, 1)
            lead = int(sizes.argmax())
            own.append(Loading(block.column, levels[lead], float(np.copysign(np.linalg.norm(weights), weights[lead]))))
    for text, span in model.space.text_spans():
        for own, weights in zip(found, model.axes[:, span] @ text.axes.T, strict=True):
            for sign in (1, -1):
                side = np.maximum(sign * weights, 0)
                if leading := marking_terms(text.vocabulary, side[: len(text.vocabulary.terms)], np.zeros(1), 3):
                    named = words.listed([written_term(text.vocabulary, term) for term in leading], joiner="or")
                    own.append(WordLoading(text.column, named, sign * float(np.linalg.norm(side))))
    return [sorted(own, key=lambda each: -round(abs(each.loading), 6)) for own in found]


def _levels(block: Block, table: Table) -> list[str | None]:
    if not isinstance(block, Lookup):
        return [None, "blank"]
    field = table.typed(block.column)
    spelt = (field if field.kind == "category" else table.typed_as(Column(field.name, "category"))).levels
    labels = [*map(dict(zip(category_keys(spelt), spelt, strict=True)).get, block.levels), "blank", "a rare value"]
    return [labels[each.argmax()] if each.max() == 1 else "a rare value" for each in block.values.T]


def component_name(own: list[Loading]) -> str:
    """As in "Milk and Grocery, against Fresh"."""
    if not own:
        return "no telling word"
    leading = [each for each in own[:4] if abs(each.loading) >= 0.5 * abs(own[0].loading)]
    up, down = (words.listed([each.label for each in leading if (each.loading > 0) == side]) for side in (True, False))
    return f"{up}, against {down}" if up and down else up or f"low {down}"
