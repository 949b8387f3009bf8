"""A table with free text as one sparse matrix: the other columns' dimensions, and then each text's terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from payoff.arrays import Floats
from payoff.learning.unlabelled import Unlabelled
from payoff.methods.patterns.reducing.factoring import variances
from payoff.methods.patterns.texts import word_axes
from payoff.models.patterns.space import Space


@dataclass(frozen=True)
class WordedPoints:
    described: Unlabelled
    others: Space
    # What gives each text's terms, together, the variance of its weight.
    scales: dict[str, float]

    @classmethod
    def of(cls, described: Unlabelled, others: Space, weights: dict[str, float]) -> "WordedPoints":
        spreads = {name: max(variances(terms.matrix).sum(), 1e-6) for name, terms in described.texts.items()}
        return cls(described, others, {name: (weights.get(name, 1) / each) ** 0.5 for name, each in spreads.items()})

    def matrix(self) -> Any:
        terms = (self.described.texts[name].matrix * scale for name, scale in self.scales.items())
        return hstack([csr_array(self.others.points(self.described.table)), *terms], format="csr", dtype=float)

    def sources(self) -> list[str]:
        terms = (name for name, each in self.described.texts.items() for _ in range(each.vocabulary.width))
        return [*self.others.sources(), *terms]

    def narrowed(self, axes: Floats) -> tuple[Space, Floats]:
        """The same components, in a space that keeps only the directions among the terms that they use."""
        sources, texts = np.array(self.sources()), []
        parts, scales = [axes[:, : len(self.others.scale)]], [self.others.scale]
        for name, scale in self.scales.items():
            basis, weights = np.linalg.qr(axes[:, sources == name].T)
            texts.append(word_axes(self.described, name, basis))
            parts.append(weights.T)
            scales.append(np.full(len(weights), scale))
        centre = np.pad(self.others.centre, (0, sum(text.width for text in texts)))
        return Space(self.others.encoder, centre, np.concatenate(scales), tuple(texts)), np.hstack(parts)


def with_shuffled_terms(others: list[Any], terms: Any, random: np.random.Generator) -> Any:
    """Each term's uses move to other rows, so that no word goes with any other."""
    terms = terms.tocsc()
    places = [random.choice(terms.shape[0], uses, replace=False) for uses in np.diff(terms.indptr)]
    return hstack([*others, type(terms)((terms.data, np.concatenate(places), terms.indptr), terms.shape)], format="csr")
