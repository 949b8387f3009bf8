"""From the options for free text to the analyser that they describe."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import msgspec
import polars as pl

from payoff import options as given
from payoff import words
from payoff.choices import one_of, whole_number
from payoff.errors import InputError
from payoff.learning.text.languages import guess_language, stop_words_of
from payoff.models.text.analyser import MOST_CHAR_NGRAMS, MOST_NGRAMS, Analyser
from payoff.models.text.vocabulary import Weighting
from payoff.tables.sources import read_bytes

_MIN_TEXTS = 3


def fit_analyser(texts: pl.Series, options: given.Wording) -> Analyser:
    language = _language(options) or guess_language(texts)
    has_runs = str(options.get("char_ngrams", 0)) != "0"
    plain = Analyser(keep_case=bool(options.get("keep_case")))
    return msgspec.structs.replace(
        plain,
        stemmer=language if options.get("stem", True) else None,
        stop_words=stop_words_of(language) if options.get("stop_words", True) else (),
        synonyms=dict(_synonyms(options, plain)),
        dictionary=_common_words(texts, plain, min_texts_of(options)) if options.get("fix_spelling") else (),
        ngrams=whole_number(options, "ngrams", 1, MOST_NGRAMS) or 2,
        char_ngrams=(whole_number(options, "char_ngrams", 2, MOST_CHAR_NGRAMS) or 0) if has_runs else 0,
    )


def min_texts_of(options: given.Wording) -> int:
    return whole_number(options, "min_texts", 1, 1_000_000) or _MIN_TEXTS


def weighting_of(options: given.Wording) -> Weighting:
    return one_of(options, "weighting", get_args(Weighting), "tfidf", {"tf-idf": "tfidf", "normalized": "normalised"})


def _language(options: given.Wording) -> str | None:
    import Stemmer

    return one_of(options, "language", Stemmer.algorithms(), None)


def _synonyms(options: given.Wording, plain: Analyser) -> Iterator[tuple[str, str]]:
    for entry in given.names(options, "synonyms"):
        lines = [entry] if "=" in entry else _lines(Path(entry).expanduser())
        for line in filter(str.strip, lines):
            cells = [cell.strip('" ') for cell in re.split(r"[=,;\t]", line) if cell.strip('" ')]
            found = plain.words(pl.Series(cells, dtype=pl.String))
            if len(cells) < 2 or found["row"].to_list() != list(range(len(cells))):
                raise InputError(
                    f'--synonyms takes single words, as in "refund=repayment,rebate", not "{words.shortened(line)}".'
                )
            meant, *others = found["word"]
            yield from ((other, meant) for other in others)


def _lines(path: Path) -> list[str]:
    try:
        return read_bytes(path).decode("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text. Save the synonyms as that.") from None


def _common_words(texts: pl.Series, plain: Analyser, min_texts: int) -> tuple[str, ...]:
    used = plain.words(texts.unique()).drop_nulls().group_by("word").agg(texts=pl.col("row").n_unique())
    common = used.filter(pl.col("texts") >= max(min_texts, _MIN_TEXTS))
    return tuple(common.sort("texts", "word", descending=[True, False])["word"])
