"""The people, organisations and places that texts name."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, groupby, islice

import polars as pl

from payoff.chance import random_stream
from payoff.methods.topics.tagger import KINDS, Tagger
from payoff.progress import Progress

DEFAULT_WORDS = 50_000
_WORD = re.compile(r"\w+|[^\w\s]")
# A passage ends with the first sentence past the usual length in pieces, and always within the model's 512.
_USUAL_PASSAGE, _LONGEST_PASSAGE, _PIECES_AT_ONCE = 120, 400, 1000
_JOINERS = "-'\u2019"


@dataclass(frozen=True)
class Entities:
    model: str
    # A `row`, `kind` and `name` for each mention, in order.
    mentions: pl.DataFrame
    # Whether each row was read to its end.
    read: pl.Series

    def ranked(self) -> pl.DataFrame:
        counted = self.mentions.group_by("name", "kind").agg(texts=pl.col("row").n_unique(), mentions=pl.len())
        return counted.sort("texts", "mentions", "name", "kind", descending=[True, True, False, False])


@dataclass(frozen=True)
class _Passage:
    text: str
    words: list[re.Match[str]]
    # Each word's first place in `pieces`.
    starts: list[int]
    pieces: list[int]


def find_entities(
    texts: pl.Series, tagger: Tagger, model: str, most_words: int, seed: int, progress: Progress
) -> Entities:
    """Texts are taken in random order until `most_words` are read. Punctuation marks count as words."""
    distinct, pieces_of = texts.drop_nulls().unique(maintain_order=True), cache(tagger.pieces)
    passages, finished, left = list[_Passage](), list[str](), most_words
    for place in random_stream(seed, "entities").permutation(len(distinct)):
        text = distinct[int(place)]
        found = list(islice(_WORD.finditer(unicodedata.normalize("NFC", text)), left + 1))
        # Only a first text that is too long is read in part.
        if len(found) <= left or not finished:
            passages += _passages(text, found[:left], pieces_of)
        if (left := left - len(found)) < 0:
            break
        finished.append(text)
    named, done = [], 0
    for batch in _batches(passages):
        progress("Finding names", done / len(passages))
        for passage, tags in zip(batch, tagger.tags([passage.pieces for passage in batch]), strict=True):
            named += [(passage.text, *name) for name in names_in(passage.words, [tags[at] for at in passage.starts])]
        done += len(batch)
    by_text = pl.DataFrame(named, dict.fromkeys(("text", "kind", "name"), pl.String), orient="row")
    mentions = pl.DataFrame({"text": texts}).with_row_index("row").join(by_text, "text", maintain_order="left_right")
    return Entities(model, mentions.drop("text"), texts.is_in(finished).fill_null(True))


def names_in(words: Sequence[re.Match[str]], tags: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each kind and name. B starts a name and I carries it on, as does a word joined to it, as in O'Brien."""
    spans: list[tuple[str, int, int]] = []
    for word, tag in zip(words, tags, strict=True):
        kind, start, end = spans[-1] if spans else ("none", 0, 0)
        gap = word.string[end : word.start()] if tag[2:] == kind else "."
        if (not gap.strip() and "\n\n" not in gap and tag[0] == "I") or gap in _JOINERS:
            spans[-1] = (kind, start, word.end())
        elif tag[2:] in KINDS and word[0][0].isalnum():
            spans.append((tag[2:], *word.span()))
    for kind, start, end in spans:
        yield KINDS[kind], " ".join(words[0].string[start:end].rstrip(_JOINERS).split())


def _passages(text: str, words: list[re.Match[str]], pieces_of: Callable[[str], list[int]]) -> Iterator[_Passage]:
    passage = _Passage(text, [], [], [])
    for word in words:
        if pieces := pieces_of(word[0].replace("\u2019", "'")):
            passage.words.append(word)
            passage.starts.append(len(passage.pieces))
            passage.pieces.extend(pieces)
        if len(passage.pieces) > (_USUAL_PASSAGE if word[0] in ".!?" else _LONGEST_PASSAGE):
            yield passage
            passage = _Passage(text, [], [], [])
    if passage.words:
        yield passage


def _batches(passages: list[_Passage]) -> Iterator[list[_Passage]]:
    ends = accumulate(len(passage.pieces) for passage in passages)
    for _, batch in groupby(zip(passages, ends, strict=True), lambda pair: pair[1] // _PIECES_AT_ONCE):
        yield [passage for passage, _ in batch]
