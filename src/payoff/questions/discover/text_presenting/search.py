"""What --search says and shows."""

from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.topics.exploring import Exploration
from payoff.methods.topics.search import Search
from payoff.questions.discover.text_presenting.part import Part, name_of, quoted
from payoff.results.page import Prose, Sheet, Tile, sheet

_LISTED = 10


def search_part(found: Exploration, search: Search) -> Part:
    close, query = search.similarity, words.shortened(search.query, 60)
    ranked = np.argsort(-close, kind="stable")[: np.count_nonzero(close)]
    best = found.corpus.distinct_rows(ranked, _LISTED)
    matches = [{**quoted(found, row, search.spellings), "similarity": close[row]} for row in best]

    def listed(length: int) -> Sheet:
        columns: dict[str, Any] = {
            "Similarity": lambda each: f"{each['similarity']:.2f}",
            "Which": name_of,
            "Text": lambda each: words.shortened(each["text"], length),
        }
        return sheet("The closest texts", "Cosine similarity runs from 0, for no shared term, to 1.", matches, columns)

    sentence = f'No text matches "{query}".'
    if matches:
        sentence = (
            f"{len(ranked):,} of {words.count(found.corpus.size, 'text')} share{'s' * (len(ranked) == 1)} a term with "
            f'"{query}"; the closest is {name_of(matches[0])}.'
        )
    unused = f"No text uses {words.listed(search.unused, joiner='or')}. For misspellings, try --char-ngrams 4."
    return Part(
        "The search",
        sentence,
        [listed(60)] if matches else [],
        [listed(240) if matches else Prose("", [sentence])],
        [Tile("Matches", f"{len(ranked):,}", query)],
        {"matches": Estimate(len(ranked))},
        {"matches": matches},
        {"similarity": pl.Series(close)},
        [Finding("unused-words", unused)] if search.unused else [],
    )
