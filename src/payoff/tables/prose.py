"""Whether some files are documents rather than tables, and which of them. This loads no data library."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

HEAD_BYTES = 2**14
_SAMPLED_FILES = 25
_WORDS_IN_A_SENTENCE = 4
# Mail and news archives name their files 10432 or 0001.7c53336b.
_DOCUMENT_SUFFIX = re.compile(r"|\.(txt|text|md|rst|eml|[0-9a-f]*\d[0-9a-f]*)", re.IGNORECASE)
_ABOUT_THE_REST = re.compile(r"(.*[._-])?read_?me\b.*|readme.*|(licen[cs]e|copying)(\.\w+)?", re.IGNORECASE)
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{2}|[^\W\d_]+")


def is_hidden(path: str) -> bool:
    parts = PurePosixPath(path).parts
    return any(part.startswith((".", "~$")) or part in ("__MACOSX", "Thumbs.db", "desktop.ini") for part in parts)


def is_about_the_rest(path: str) -> bool:
    return bool(_ABOUT_THE_REST.fullmatch(PurePosixPath(path).name))


def documents_among(paths: Iterable[str], head_of: Callable[[str], bytes]) -> list[str]:
    """The files that are named as documents, if there are several and most of them read as prose."""
    named = [
        path for path in paths if _DOCUMENT_SUFFIX.fullmatch(PurePosixPath(path).suffix) and not is_about_the_rest(path)
    ]
    return named if len(named) > 1 and mostly_prose(named, head_of) else []


def mostly_prose(paths: list[str], head_of: Callable[[str], bytes]) -> bool:
    heads = map(head_of, sorted(paths)[:: len(paths) // _SAMPLED_FILES + 1])
    votes = [_is_prose(head) for head in heads if head.strip()]
    return sum(votes) > len(votes) / 2


def _is_prose(head: bytes) -> bool:
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Any letter will do in place of one that is not UTF-8.
    text = head.decode("utf-16" if is_wide else "utf-8-sig", "replace").replace("\ufffd", "x")
    lines = [line.strip(" ") for line in text.splitlines() if line.strip()]
    if "\0" in text or not lines or re.match(r'\s*(\[\s*)?\{\s*"|\s*@relation', text) or _has_columns(lines):
        return False
    sentences = [line for line in lines if len(_WORD.findall(line)) >= max(_WORDS_IN_A_SENTENCE, len(line.split()) / 2)]
    return len(lines) == 1 or sum(map(len, sentences)) > sum(map(len, lines)) / 2


def _has_columns(lines: list[str]) -> bool:
    """Prose puts a space after its commas, and has no two lines alike in their marks but by chance."""
    for separator in ",;\t|":
        width, alike = Counter(map(len, csv.reader(lines, delimiter=separator))).most_common(1)[0]
        tight = sum(bool(re.search(rf"\S[{separator}][^ \d]|\d[{separator}](?!\d{{3}}\b)\d", line)) for line in lines)
        if tight > len(lines) / 2 or (width > 1 and alike == len(lines) > 2):
            return True
        if width > 1 and alike > 1 and all(len(name.split()) < 4 for name in lines[0].split(separator)):
            return len(lines[0].split(separator)) == width and not lines[0].endswith(",")
    is_aligned = sum(bool(re.search(r"[^\s.?!]  +\S", line)) for line in lines) > max(len(lines) * 0.8, 1)
    return is_aligned or (len(lines) > 2 and len({len(line.split()) for line in lines}) == 1 and " " in lines[0])
