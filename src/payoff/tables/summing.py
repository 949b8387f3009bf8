"""The findings of a table's pieces, as those of the whole: counts are added, and examples pooled."""

import re
from collections.abc import Iterable
from dataclasses import replace

from payoff import words
from payoff.findings import Finding

# The forms of `words.count`, `words.percent`, `words.listed` and `Table.locate`, whatever sentence they stand in.
_COUNT = re.compile(r"(?<![^ ])(\d[\d,]*) (row|cell|line)s?(?=[ ,]|\.( |$))")
_SHARE = re.compile(r"[\d.]+%(?= of )")
_VALUES = re.compile(r'(?<=[( ])".*"( and [\d,]+ more)?(?=\)|\.$)', re.DOTALL)
_PLACES = re.compile(r"(?<=\()(?:line|row)s? (\d.*?)(?=\) ha)|(?<=: line )(\d.*)(?=\.$)")
_SHOWN_VALUES, _SHOWN_PLACES = 4, 8


def summed(findings: Iterable[Finding]) -> list[Finding]:
    """Of findings that count nothing and differ only in an example or a share, the first is kept."""
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        wording = _SHARE.sub("", _PLACES.sub("", _VALUES.sub("", _recounted(finding, 0))))
        alike.setdefault((finding.code, finding.columns, wording), []).append(finding)
    return [_sum(group) if len(group) > 1 and _count(group[0]) else group[0] for group in alike.values()]


def _count(finding: Finding) -> re.Match[str] | None:
    """The first count in the message, other than in a column's name."""
    message = finding.message
    for name in finding.columns:
        if _COUNT.search(name + " "):
            message = message.replace(name, "_" * len(name), 1)
    return _COUNT.search(message)


def _recounted(finding: Finding, total: int) -> str:
    if not (count := _count(finding)):
        return finding.message
    before, after = finding.message[: count.start()], finding.message[count.end() :]
    return before + words.count(total, count[2]) + after.replace(") has ", ") have ")


def _sum(group: list[Finding]) -> Finding:
    messages = [finding.message for finding in group]
    total = sum(int(count[1].replace(",", "")) for count in map(_count, group) if count)
    message = _recounted(group[0], total)
    if lists := [found for found in map(_VALUES.search, messages) if found]:
        values = sorted({value for found in lists for value in re.findall(r'(?s)".*?"(?=, "| and |$)', found[0])})
        has_more = len(values) > _SHOWN_VALUES or any(found[1] for found in lists)
        message = _VALUES.sub(lambda _: words.listed([*values[:_SHOWN_VALUES], *["more"] * has_more]), message)
    elif lists := [found for found in map(_PLACES.search, messages) if found]:
        places = [place for found in lists for place in re.split(r"(?:, | and )(?=\d)", found[1] or found[2])]
        places = [place for place in places if not re.fullmatch(r"[\d,]+ more", place)]
        shown = (
            f"lines {words.listed(places, _SHOWN_PLACES, total)}" if lists[0][1] else words.listed(places, total=total)
        )
        message = _PLACES.sub(lambda _: shown, message)
    return replace(group[0], message=message, routine=all(finding.routine for finding in group))
