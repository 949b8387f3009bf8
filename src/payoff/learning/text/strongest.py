"""The terms that a model of text leans on most."""

from typing import Any

import numpy as np
import polars as pl

from payoff.learning.text.languages import guess_language, stop_words_of
from payoff.models.model import Model
from payoff.models.outcomes import ManyClasses
from payoff.models.text.block import Text
from payoff.models.text.telling import pushes, term_pushes

_MOST = 12


def strongest_terms(model: Model) -> list[dict[str, Any]]:
    """For each text and each way that it can point, the terms that are both strong and common."""
    records = []
    for block in model.encoder.blocks:
        if not isinstance(block, Text):
            continue
        vocabulary, outcome = block.vocabulary, model.outcome
        spelt = pl.Series(vocabulary.spellings, dtype=pl.String)
        moves = term_pushes(block)[: len(spelt)].copy()
        singles = np.flatnonzero(~spelt.str.contains(" ").to_numpy())
        moves[singles] = pushes(block, spelt.gather(singles))
        labels = outcome.labels if isinstance(outcome, ManyClasses) else ("higher", "lower")
        moves = moves if isinstance(outcome, ManyClasses) else np.hstack([moves, -moves])
        small = stop_words_of(vocabulary.analyser.stemmer or guess_language(spelt))
        says_little = spelt.str.to_lowercase().str.split(" ").list.eval(pl.element().is_in(small)).list.all()
        shares = np.exp(1 - vocabulary.idf[: len(spelt)]) * ~says_little.to_numpy()
        for label, strengths in zip(labels, moves.T * np.sqrt(shares), strict=True):
            records += [
                {"column": block.column, "toward": label, "term": vocabulary.spellings[place]}
                for place in np.argsort(-strengths, kind="stable")[:_MOST]
                if strengths[place] > 0
            ]
    return records
