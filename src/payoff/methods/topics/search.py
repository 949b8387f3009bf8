"""How close each text is to a query."""

from dataclasses import dataclass

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.methods.topics.corpus import Corpus
from payoff.models.text.vocabulary import row_lengths


@dataclass(frozen=True)
class Search:
    query: str
    similarity: Floats
    # The query's words as the texts may spell them, and those of its words that no text uses.
    spellings: list[str]
    unused: list[str]


def search_texts(corpus: Corpus, query: str) -> Search:
    """The cosine of the query's weights and each text's. A term of the query counts however rare it is."""
    vocabulary, counts, asked = corpus.vocabulary, corpus.all_counts, pl.Series([query])
    used = vocabulary.analyser.words(asked)
    terms = pl.concat(vocabulary.analyser.phrases(used)).drop_nulls().unique().sort()
    if terms.is_empty():
        raise InputError(
            f'--search "{words.shortened(query)}" has no word but stop words. Add one, or pass --no-stop-words.'
        )
    if (rare := tuple(terms.filter(vocabulary.term_places(terms).is_null()))) or corpus.is_tidied:
        vocabulary = msgspec.structs.replace(
            vocabulary, terms=vocabulary.terms + rare, spellings=vocabulary.spellings + rare
        )
        counts = vocabulary.counts(corpus.texts)
    users = np.bincount(counts.indices, minlength=vocabulary.width)
    vocabulary = msgspec.structs.replace(vocabulary, idf=1 + np.log((1 + len(corpus.texts)) / (1 + users)))
    weights, wanted = vocabulary.weighted(counts), vocabulary.matrix(asked).toarray()[0] * (users > 0)
    lengths = row_lengths(weights).astype(float) * np.linalg.norm(wanted)
    cosines = np.divide(weights @ wanted, lengths, out=np.zeros(len(lengths)), where=lengths > 0)
    used = used.drop_nulls()
    places = vocabulary.term_places(used["term"]).to_numpy()
    unused = used["word"].filter(users[places] == 0).unique(maintain_order=True).to_list()
    return Search(query, np.minimum(cosines, 1), [*used["word"], *used["term"]], unused)
