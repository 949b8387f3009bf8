"""A column of free text as a few directions among its terms."""

from typing import TYPE_CHECKING

import msgspec
import numpy as np
import polars as pl

from payoff.arrays import Floats
from payoff.models.checks import check_vocabulary
from payoff.models.form_checks import require
from payoff.models.text.block import sized
from payoff.models.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class WordAxes(msgspec.Struct, frozen=True):
    column: str
    vocabulary: Vocabulary
    # [term, direction]
    axes: np.ndarray
    # The share of the fitted table's running words that are in the vocabulary.
    known_share: float
    # With this, only a text's bearing from here counts, and not how far out it is.
    middle: np.ndarray | None = None

    @property
    def width(self) -> int:
        return int(self.axes.shape[1])

    def features(self, texts: pl.Series) -> Floats:
        return self.projected(sized(self.vocabulary, self.vocabulary.counts(texts)))

    def projected(self, matrix: "csr_array") -> Floats:
        """A text with no known term is at 0."""
        features = (matrix @ self.axes).astype(float)
        if self.middle is None:
            return features
        features -= self.middle * (np.diff(matrix.indptr) > 0)[:, None]
        return features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-6)

    def check(self) -> None:
        check_vocabulary(self.vocabulary)
        fits = self.axes.ndim == 2 and len(self.axes) == self.vocabulary.width and (abs(self.axes) <= 2).all()
        require(fits and (self.middle is None or self.middle.shape == (self.width,)), "a text's terms and axes differ")
