"""The way that text becomes terms, the same in learning and in scoring."""

from collections.abc import Iterator
from functools import cached_property, reduce
from operator import add

import msgspec
import polars as pl

MOST_NGRAMS, MOST_CHAR_NGRAMS = 4, 6
# Scripts without spaces are read a character at a time, and phrases then stand in for their words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Emoji_Presentation}"
_LETTER = rf"[\w#--{_UNSPACED}]"
_BREAKS = ".,;:!?"
_TOKEN = rf"{_LETTER}+(?:'{_LETTER}+)*|[{_UNSPACED}{_BREAKS}]"
_LONGEST_CHUNK = 30
_SHORTEST_CORRECTED = 5
# Odd and unrelated, one for each place in a phrase.
_KEY_FACTORS = (1, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9)


class Analyser(msgspec.Struct, frozen=True, dict=True):
    # Words are stemmed in this language, if in any.
    stemmer: str | None = None
    keep_case: bool = False
    stop_words: tuple[str, ...] = ()
    synonyms: dict[str, str] = {}
    # Commonest first. Any other word that is one slip from one of these is read as it.
    dictionary: tuple[str, ...] = ()
    ngrams: int = 1
    char_ngrams: int = 0

    def normalised(self, texts: pl.Series) -> pl.Series:
        """E-mail addresses and long numbers are masked, so that no model holds one."""
        texts = texts.cast(pl.String).fill_null("").str.normalize("NFKC")
        texts = texts.str.replace_many(["\u2019", "\u00ad", "\u200b"], ["'", "", ""])
        texts = texts.str.replace_all(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", "#email").str.replace_all(r"[0-9]{5,}", "#####")
        return texts if self.keep_case else texts.str.to_lowercase()

    def words(self, texts: pl.Series) -> pl.DataFrame:
        """Each use of a word, in order: its text's `row`, the `word`, and its `term` and `key`, null at punctuation.

        What stands between two spaces is mostly a repeat, so each such chunk is read only once.
        """
        used = _exploded(texts.cast(pl.String).str.split(" "), "chunk")
        chunks = used["chunk"].unique()
        found = _exploded(self.normalised(chunks).str.extract_all(_TOKEN), "word").rename({"row": "chunk"})
        if self.stop_words:
            spelt = pl.col("word").str.to_lowercase() if self.keep_case else pl.col("word")
            found = found.filter(~spelt.is_in(self.stop_words))
        known = found.select("word").unique().filter(~pl.col("word").is_in(list(_BREAKS)))
        known = known.with_columns(term=self._terms_of(known["word"])).with_columns(key=pl.col("term").hash())
        used = used.with_columns(pl.col("chunk").cast(pl.Enum(chunks)).to_physical().cast(pl.UInt32))
        return used.join(
            found.join(known, "word", "left", maintain_order="left"), "chunk", maintain_order="left_right"
        ).drop("chunk")

    def phrases(self, words: pl.DataFrame) -> Iterator[pl.Series]:
        """For each length from one word up, the term that starts at each of `words`, or null."""
        for length in range(1, self.ngrams + 1):
            joined = pl.concat_str([pl.col("term").shift(-step) for step in range(length)], separator=" ")
            yield words.select(pl.when(pl.col("row") == pl.col("row").shift(1 - length)).then(joined)).to_series()

    def phrase_keys(self, words: pl.DataFrame) -> Iterator[pl.Series]:
        """As `phrases`, but as 64-bit hashes, which are far quicker to count. They are never saved."""
        for length in range(1, self.ngrams + 1):
            key = _phrase_key([pl.col("key").shift(-step) for step in range(length)])
            yield words.select(key=pl.when(pl.col("row") == pl.col("row").shift(1 - length)).then(key)).to_series()

    def chunks(self, texts: pl.Series) -> pl.DataFrame:
        """Each `chunk` between spaces, punctuation and all, with its text's `row`."""
        return _exploded(self.normalised(texts).str.extract_all(rf"\S{{1,{_LONGEST_CHUNK}}}"), "chunk")

    def pieces(self, chunks: pl.Series) -> pl.DataFrame:
        """Each run of characters, as `piece`, with its chunk's `row`. A space marks either end of the chunk."""
        padded = pl.DataFrame({"chunk": " " + chunks + " "}).with_row_index("row")
        starts = padded.with_columns(start=pl.int_ranges(pl.col("chunk").str.len_chars() - 1)).explode("start")
        return pl.concat(
            starts.filter(pl.col("start") + length <= pl.col("chunk").str.len_chars()).select(
                "row", piece=pl.col("chunk").str.slice(pl.col("start"), length)
            )
            for length in range(2, self.char_ngrams + 1)
        )

    def _terms_of(self, words: pl.Series) -> pl.Series:
        spelt = words.to_list()
        if self.dictionary:
            spelt = [word if word in self.synonyms else self._corrected(word) for word in spelt]
        stems = self._stems(spelt)
        terms = pl.Series([self._synonym_stems.get(stem, stem) for stem in stems], dtype=pl.String)
        return terms.str.normalize("NFD").str.replace_all(r"(\p{Latin})\p{Mn}+", "$1").str.normalize("NFC")

    def _stems(self, words: list[str]) -> list[str]:
        import Stemmer

        return Stemmer.Stemmer(self.stemmer, 0).stemWords(words) if self.stemmer else words

    @cached_property
    def _synonym_stems(self) -> dict[str, str]:
        return dict(zip(self._stems([*self.synonyms]), self._stems([*self.synonyms.values()]), strict=True))

    def _corrected(self, word: str) -> str:
        if len(word) < _SHORTEST_CORRECTED or not word.isalpha() or word in self._known:
            return word
        near = [self._place_of_slip[slip] for slip in _slips(word) if slip in self._place_of_slip]
        return self.dictionary[min(near)] if near else word

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.dictionary)

    @cached_property
    def _place_of_slip(self) -> dict[str, int]:
        return {slip: place for place, word in reversed([*enumerate(self.dictionary)]) for slip in _slips(word)}


def term_keys(terms: pl.Series) -> pl.Series:
    parts = terms.str.splitn(" ", MOST_NGRAMS).struct.unnest()
    keys = [pl.when(pl.col(part).is_not_null()).then(pl.col(part).hash()).otherwise(0) for part in parts.columns]
    return parts.select(key=_phrase_key(keys)).to_series()


def _phrase_key(keys: list[pl.Expr]) -> pl.Expr:
    return reduce(add, (key * pl.lit(factor, pl.UInt64) for key, factor in zip(keys, _KEY_FACTORS, strict=False)))


def _slips(word: str) -> list[str]:
    """Two words share one of these if a letter was added, dropped, changed or moved."""
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word) if len(word) <= _LONGEST_CHUNK else 0))]


def _exploded(lists: pl.Series, name: str) -> pl.DataFrame:
    return pl.DataFrame({name: lists}).with_row_index("row").explode(name).drop_nulls()
