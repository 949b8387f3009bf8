"""Rows of mixed kinds as points, with each of the user's columns on the same scale."""

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.findings import Finding
from payoff.models.checks import check_encoder
from payoff.models.encoder import Encoder, Lookup, read_columns
from payoff.models.form_checks import require
from payoff.models.patterns.word_axes import WordAxes
from payoff.models.text.block import unseen_words
from payoff.tables.column import Column, Field
from payoff.tables.table import Table

# Near enough that a sum of squares stays finite in float32.
_FARTHEST = 1e15


class Space(msgspec.Struct, frozen=True):
    """A point is `(features - centre) * scale`, where the features are the encoder's and then the texts'."""

    encoder: Encoder
    centre: np.ndarray
    scale: np.ndarray
    texts: tuple[WordAxes, ...] = ()

    def text_spans(self) -> list[tuple[WordAxes, slice]]:
        ends = len(self.encoder.sources()) + np.cumsum([text.width for text in self.texts], dtype=int)
        return [(text, slice(end - text.width, end)) for text, end in zip(self.texts, ends.tolist(), strict=True)]

    def _read_texts(self, table: Table) -> dict[str, Field]:
        return read_columns(table, tuple(Column(text.column, "text") for text in self.texts))

    def sources(self) -> list[str]:
        """The user's column behind each dimension."""
        return [*self.encoder.sources(), *(text.column for text in self.texts for _ in range(text.width))]

    def points(self, table: Table, dtype: type = np.float32) -> Floats:
        """A row for each of the table's."""
        fields = read_columns(table, self.encoder.columns)
        points: Floats = np.empty((len(table), len(self.scale)), dtype)
        for block, span in self.encoder.spans():
            if isinstance(block, Lookup):
                points[:, span] = self._placed(block.values, span).astype(dtype)[block.places(fields[block.column])]
            else:
                # Centred before the cast to float32, which would round away small steps in a large number.
                features = np.empty((len(table), block.width), order="F")
                block.encode(fields, features)
                points[:, span] = self._placed(features, span)
        texts = self._read_texts(table)
        for text, span in self.text_spans():
            points[:, span] = self._placed(text.features(texts[text.column].values), span)
        return points

    def _placed(self, features: Floats, span: slice) -> Floats:
        return np.clip((features - self.centre[span]) * self.scale[span], -_FARTHEST, _FARTHEST)

    def surprises(self, table: Table) -> list[Finding]:
        """Values in this table of a sort that the fitted one did not have."""
        texts = self._read_texts(table)
        unseen = (unseen_words(text.vocabulary, text.known_share, texts[text.column]) for text in self.texts)
        return [*self.encoder.surprises(table), *(finding for each in unseen for finding in each)]

    def check(self) -> None:
        """Raises ValueError unless the parts fit together."""
        check_encoder(self.encoder)
        for text in self.texts:
            text.check()
        width = len(self.sources())
        require(width and self.centre.shape == self.scale.shape == (width,), "its scales do not fit its columns")
        require(np.isfinite(self.centre).all() and (self.scale >= 0).all(), "a column has no centre or scale")
