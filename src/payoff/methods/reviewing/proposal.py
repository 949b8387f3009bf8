"""Read a proposal as people type it: any case, bullets, small slips, answers over several lines."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.reviewing.form import ITEMS, STAGES
from payoff.tables.numbers import typed_number
from payoff.tables.sources import as_utf8, read_bytes

_MOST_BYTES, _LONGEST_LABEL = 100_000, 40
_MARKS = re.compile(r"^(?:[\s#>*_•·\u2013\u2014-]|\d+[.)]\s)+")
_SEPARATOR = re.compile(r"[:=\t]|\s[-\u2013\u2014]\s")
_UNANSWERED = {"", "tbd", "tbc", "tba", "todo", "na", "unknown", "notknown", "dontknow", "notsure"}
_YES = re.compile(r"(yes|y|yep|yeah|true)\b|\[?[x✓✔]\]?$|1$")
_NO = re.compile(r"(no|n|nope|false|none|never|not yet)\b(?! (idea|clue))|0$")
_NUMBER = re.compile(
    r"(-?[$€£]?\.?\d(?:[\d.,']|\s(?=\d{3}\b))*)\s?(%|per ?cent\b|thousand\b|million\b|billion\b|bn\b|mn\b|[km]\b)?"
)
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9, "": 1}


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


_LABELS = {letters(item.label): item.label for item in ITEMS} | {"businessquestion": "Question"}
_HEADINGS = {letters(stage) for stage in STAGES}


@dataclass(frozen=True)
class Proposal:
    name: str
    # By label. A question with no answer is absent.
    answers: dict[str, str]
    findings: tuple[Finding, ...] = ()

    def text(self, label: str) -> str:
        return self.answers.get(label, "").casefold()

    def says_yes(self, label: str) -> bool | None:
        return True if _YES.match(self.text(label)) else False if _NO.match(self.text(label)) else None

    def number(self, label: str) -> float | None:
        """The one number in an answer such as "about $1.2m a year". A range or a formula has none."""
        text = self.text(label)
        if text.rstrip(".") in ("free", "nothing", "zero") and label == "Cost":
            return 0
        if len(found := _NUMBER.findall(text)) != 1 or re.search(
            r"\s[*\u00d7x]\s|\*|%\s+of\s+(?!(all|the|our)\b)", text
        ):
            return None
        digits, scale = found[0]
        if scale not in _SCALES and label != "Base rate":
            return None
        try:
            return typed_number(re.sub(r"[\s'$€£]", "", digits).rstrip(".,"), label) * _SCALES.get(scale, 0.01)
        except InputError:
            return None


def read_proposal(path: Path) -> Proposal:
    data = read_bytes(path)
    if len(data) > _MOST_BYTES or data.startswith((b"PK\x03\x04", b"%PDF", b"{\\rtf", b"\xd0\xcf")):
        raise InputError(
            f"{path.name} is not plain text under 100 KB. Save the proposal as text, such as proposal.txt."
        )
    text = unicodedata.normalize("NFKC", as_utf8(path.name, data, None)[0].decode()) if data.strip() else ""
    entries, findings = _entries(text)
    if not entries:
        raise InputError(f'{path.name} has no line such as "Question: ...". Start from `payoff review --new`.')
    answers: dict[str, str] = {}
    for label, line, parts in entries:
        answer = " ".join(" ".join(parts).split()).strip("*_\"'\u201c\u201d ")
        if letters(answer) in _UNANSWERED and not _YES.match(answer):
            continue
        if answers.setdefault(label, answer).casefold() != answer.casefold():
            raise InputError(f"{path.name} answers {label} a second time on line {line}. Keep one answer.")
    return Proposal(path.name, answers, tuple(findings))


def _entries(text: str) -> tuple[list[tuple[str, int, list[str]]], list[Finding]]:
    """Each label, with its line and the lines of its answer."""
    entries, findings = [], []
    answer: list[str] | None = None
    for number, line in enumerate(text.splitlines(), 1):
        bare, is_comment = _MARKS.sub("", line), line.lstrip().startswith("#")
        head, *rest = _SEPARATOR.split(bare, maxsplit=1)
        key = letters(head) if len(head) <= _LONGEST_LABEL else ""
        close = [key] if key in _LABELS else get_close_matches(key, _LABELS, 1, 0.82) if rest else []
        if close and not (is_comment and rest and not line.lstrip().startswith("##")):
            answer = rest
            entries.append((_LABELS[close[0]], number, answer))
        elif is_comment or letters(bare) in _HEADINGS:
            answer = None
        elif key and ":" in bare[: len(head) + 1] and len(head.split()) <= 3 and "://" not in bare and line == bare:
            message = f'Line {number}, "{words.shortened(line)}", is not one of the form\'s questions, so was not read.'
            findings.append(Finding("unread-line", message))
            answer = None
        elif answer is not None:
            answer.append(line)
    return entries, findings
