"""The words and phrases that move a text's score most."""

import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.models.text.block import Text
from payoff.models.text.vocabulary import by_batch

_MOST_NAMED, _MOST_TRIED = 3, 6


def pushes(block: Text, alone: pl.Series) -> Floats:
    """[word, score]: the weight of each word together with that of the runs of characters in it."""
    return block.vocabulary.counts(alone) @ term_pushes(block)


def term_pushes(block: Text) -> Floats:
    vocabulary, weights = block.vocabulary, block.weights
    weights = weights * vocabulary.idf[:, None] if vocabulary.weighting == "tfidf" else weights
    return weights - weights.mean(axis=1, keepdims=True) if weights.shape[1] > 1 else weights


def telling_words(block: Text, texts: pl.Series, scores: Ints, signs: Floats) -> list[str]:
    """As in 'has "refund" and "not happy"': what most pushes each text's own score of `scores` the way of its sign."""

    def told(first: int, some: pl.Series) -> list[str]:
        found = dict(_strongest(block, some, scores[first:], signs[first:]).iter_rows())
        named = ([*dict.fromkeys(map(written, _without_overlaps(found.get(row, []))))] for row in range(len(some)))
        return [f"has {words.listed(each) if each else 'no telling word'}" for each in named]

    return [each for batch in by_batch(told, texts) for each in batch]


def written(phrase: str) -> str:
    if " " not in phrase and "#####" in phrase:
        return "a long number"
    return "an e-mail address" if phrase == "#email" else f'"{words.shortened(phrase)}"'


def _strongest(block: Text, texts: pl.Series, scores: Ints, signs: Floats) -> pl.DataFrame:
    vocabulary, analyser = block.vocabulary, block.vocabulary.analyser

    def pushing(used: pl.DataFrame, table: Floats) -> pl.DataFrame:
        rows, places = used["row"].to_numpy(), used["place"].to_numpy()
        return used.select("row", "word", push=pl.Series(table[places, scores[rows]] * signs[rows], dtype=pl.Float32))

    used = analyser.words(texts)
    singles = used.drop_nulls()
    distinct = singles["word"].unique()
    singles = singles.with_columns(place=pl.col("word").cast(pl.Enum(distinct)).to_physical())
    found = [pushing(singles, pushes(block, distinct))]
    as_written = analyser.phrases(used.with_columns(term=pl.col("word")))
    for terms, spelt in list(zip(analyser.phrases(used), as_written, strict=True))[1:]:
        phrases = used.select("row", word=spelt, place=vocabulary.term_places(terms)).drop_nulls()
        found.append(pushing(phrases, term_pushes(block)))
    ranked = pl.concat(found).filter(pl.col("push") > 0).unique(["row", "word"])
    ranked = ranked.sort("row", "push", "word", descending=[False, True, False])
    return ranked.group_by("row").agg(pl.col("word").head(_MOST_TRIED))


def _without_overlaps(phrases: list[str]) -> list[str]:
    named: list[str] = []
    for phrase in phrases:
        if not any(set(phrase.split()) & set(other.split()) for other in named):
            named.append(phrase)
    return named[:_MOST_NAMED]
