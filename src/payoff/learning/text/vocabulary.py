"""Choose the terms of a column of text. No outcome is looked at."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import polars as pl

from payoff import options as given
from payoff.arrays import Ints
from payoff.chance import random_stream
from payoff.learning.text.preparing import fit_analyser, min_texts_of, weighting_of
from payoff.models.text.analyser import Analyser
from payoff.models.text.vocabulary import Vocabulary, by_batch, chunk_counts, piece_counts, tally
from payoff.tables.column import looked_up

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TERMS = 200_000
MOST_PIECES = 50_000
# Terms and runs of characters are chosen on this much text, which is plenty to find the common ones.
_BYTES_A_TERM, _LEAST_BYTES, _BYTES_FOR_PIECES = 100, 6_000_000, 2_000_000


def fit_vocabulary(
    texts: pl.Series, options: given.Wording, *, writers: Ints | None = None, most_terms: int = MOST_TERMS
) -> tuple[Vocabulary, "csr_array"]:
    """The vocabulary, and each text's counts, which `Vocabulary.weighted` turns into its matrix.

    Unless the options say otherwise: stems, no stop words, phrases of two words, no runs of characters, and TF-IDF.
    Texts with the same number in `writers` count as one toward --min-texts, so that a signature is not kept.
    """
    texts, least, weighting = texts.cast(pl.String), min_texts_of(options), weighting_of(options)
    rows = np.arange(len(texts))
    size, enough = int(texts.str.len_bytes().cast(pl.Int64).sum()), max(_BYTES_A_TERM * most_terms, _LEAST_BYTES)
    if size > enough:
        rows = random_stream(0, "terms").permutation(rows)[: len(rows) * enough // size + 1]
    some, writer = texts.gather(rows), pl.Series(rows if writers is None else writers[rows]).rank("dense") - 1
    analyser = fit_analyser(some, options)
    words, written = _cut_up(analyser, some)
    # A message that was pasted three times is still one person's.
    is_first = some.is_first_distinct()
    firsts = words.filter(is_first.gather(words["row"]))
    terms = _commonest(pl.concat(_texts_using(analyser, firsts, written, writer, least)), most_terms)
    pieces: tuple[str, ...] = ()
    if analyser.char_ngrams:
        used = _texts_using_pieces(analyser, some.filter(is_first), writer.filter(is_first), least)
        pieces = _commonest(used, min(MOST_PIECES, most_terms))
    vocabulary = Vocabulary(analyser, terms, _spellings(terms, written), pieces, np.empty(0), weighting)
    is_at_hand = size <= enough and not pieces
    counts = vocabulary.term_counts(words, len(texts)) if is_at_hand else vocabulary.counts(texts)
    idf = 1 + np.log((1 + len(texts)) / (1 + _column_sizes(counts)))
    return msgspec.structs.replace(vocabulary, idf=idf.astype(np.float32)), counts


def _column_sizes(matrix: "csr_array") -> np.ndarray:
    sizes = np.zeros(matrix.shape[1], np.int64)
    np.add.at(sizes, matrix.indices, 1)
    return sizes


def _cut_up(analyser: Analyser, texts: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each use of a word as its `row` and `key`; and for each key, its `term` and its commonest `word`."""

    def cut(first: int, some: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
        used = analyser.words(some)
        spelt = used.drop_nulls().group_by("word").agg(pl.first("key", "term"), uses=pl.len())
        return used.select(pl.col("row") + first, "key"), spelt

    words, spelt = map(pl.concat, zip(*by_batch(cut, texts), strict=True))
    spelt = spelt.group_by("word").agg(pl.first("key", "term"), pl.sum("uses"))
    return words, spelt.sort("uses", "word", descending=[True, False]).unique("key", keep="first")


def _texts_using(
    analyser: Analyser, words: pl.DataFrame, written: pl.DataFrame, writer: pl.Series, least: int
) -> Iterator[pl.DataFrame]:
    """For each length of phrase, each `term` that enough `texts` use."""
    for length, keys in enumerate(analyser.phrase_keys(words), 1):
        # Most phrases are used once, and sorting finds the others sooner than counting them all would.
        ordered = np.sort(keys.drop_nulls().to_numpy())
        later = ordered[least - 1 :]
        common = pl.DataFrame({"key": later[later == ordered[: len(later)]]}).unique().with_row_index("place")
        used = words.select(keys, writer.gather(words["row"]).alias("row")).with_row_index("at").join(common, "key")
        texts = _column_sizes(tally(used.select("row", "place"), (len(writer), len(common))))
        starts = np.empty(len(common), np.int64)
        starts[used["place"].to_numpy()] = used["at"].to_numpy()
        parts = [words["key"].gather(starts[texts >= least] + step) for step in range(length)]
        stems = [pl.lit(looked_up(part, written["key"], written["term"])) for part in parts]
        yield pl.select(term=pl.concat_str(stems, separator=" "), texts=texts[texts >= least])


def _commonest(used: pl.DataFrame, most: int) -> tuple[str, ...]:
    return tuple(used.sort("texts", "term", descending=[True, False])["term"].head(most).sort().to_list())


def _texts_using_pieces(analyser: Analyser, texts: pl.Series, writer: pl.Series, least: int) -> pl.DataFrame:
    step = int(texts.str.len_bytes().sum()) // _BYTES_FOR_PIECES + 1
    cut, writer = analyser.chunks(texts.gather_every(step)), writer.gather_every(step).rank("dense") - 1
    chunks, uses = chunk_counts(cut.with_columns(row=writer.gather(cut["row"])), len(writer))
    pieces = analyser.pieces(chunks)
    distinct = pieces["piece"].unique()
    sizes = _column_sizes(uses @ piece_counts(pieces, len(chunks), pl.Enum(distinct)))
    return pl.DataFrame({"term": distinct, "texts": sizes}).filter(pl.col("texts") >= least)


def _spellings(terms: tuple[str, ...], written: pl.DataFrame) -> tuple[str, ...]:
    usual = dict(zip(written["term"].to_list(), written["word"].to_list(), strict=True))
    return tuple(" ".join(usual.get(stem, stem) for stem in term.split(" ")) for term in terms)
