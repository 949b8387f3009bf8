"""Choose the terms of a column of text. No outcome is looked at."""

from typing import TYPE_CHECKING

import msgspec
import numpy as np
import polars as pl

from payoff import options as given
from payoff.learning.text.preparing import fit_analyser, min_texts_of, weighting_of
from payoff.models.text.analyser import Analyser
from payoff.models.text.vocabulary import Vocabulary, chunk_counts, tally

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TERMS = 200_000
MOST_PIECES = 50_000
# Runs of characters are chosen on this many texts, which is plenty to find the common ones.
_TEXTS_FOR_PIECES = 20_000


def fit_vocabulary(texts: pl.Series, options: given.Wording) -> tuple[Vocabulary, "csr_array"]:
    """The vocabulary, and each text's counts, which `Vocabulary.weighted` turns into its matrix.

    Unless the options say otherwise: stems, no stop words, phrases of two words, no runs of characters, and TF-IDF.
    """
    texts = texts.cast(pl.String)
    analyser, least, weighting = fit_analyser(texts, options), min_texts_of(options), weighting_of(options)
    words = analyser.words(texts)
    # A message that was pasted three times is still one person's.
    is_first = texts.is_first_distinct()
    firsts = words.filter(is_first.gather(words["row"]))
    used = pl.concat(_texts_using(firsts["row"], terms, least) for terms in analyser.phrases(firsts))
    terms = _commonest(used, MOST_TERMS)
    pieces = _common_pieces(analyser, texts.filter(is_first), least) if analyser.char_ngrams else ()
    vocabulary = Vocabulary(analyser, terms, _spellings(terms, words), pieces, np.empty(0), weighting)
    counts = vocabulary.term_counts(words, len(texts))
    del words, firsts
    if pieces:
        counts = vocabulary.with_pieces(counts, analyser.chunks(texts))
    idf = 1 + np.log((1 + len(texts)) / (1 + _column_sizes(counts)))
    return msgspec.structs.replace(vocabulary, idf=idf.astype(np.float32)), counts


def _column_sizes(matrix: "csr_array") -> np.ndarray:
    sizes = np.zeros(matrix.shape[1], np.int64)
    np.add.at(sizes, matrix.indices, 1)
    return sizes


def _texts_using(rows: pl.Series, terms: pl.Series, least: int) -> pl.DataFrame:
    pairs = pl.DataFrame({"row": rows, "term": terms}).drop_nulls().unique()
    return pairs.group_by("term").agg(texts=pl.len()).filter(pl.col("texts") >= least)


def _commonest(used: pl.DataFrame, most: int) -> tuple[str, ...]:
    return tuple(used.sort("texts", "term", descending=[True, False])["term"].head(most).sort().to_list())


def _common_pieces(analyser: Analyser, texts: pl.Series, least: int) -> tuple[str, ...]:
    texts = texts.gather_every(-(-len(texts) // _TEXTS_FOR_PIECES) or 1)
    chunks, uses = chunk_counts(analyser.chunks(texts), len(texts))
    pieces = analyser.pieces(chunks)
    distinct = pieces["piece"].unique()
    found = pieces.select("row", pl.col("piece").cast(pl.Enum(distinct)).to_physical())
    sizes = _column_sizes(uses @ tally(found, (len(chunks), len(distinct))))
    return _commonest(pl.DataFrame({"term": distinct, "texts": sizes}).filter(pl.col("texts") >= least), MOST_PIECES)


def _spellings(terms: tuple[str, ...], words: pl.DataFrame) -> tuple[str, ...]:
    written = words.drop_nulls().group_by("term", "word").len().sort("len", "word", descending=[False, True])
    usual = dict(zip(written["term"].to_list(), written["word"].to_list(), strict=True))
    return tuple(" ".join(usual.get(stem, stem) for stem in term.split(" ")) for term in terms)
