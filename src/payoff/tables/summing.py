"""Findings that count rows, worded from parts that can be added up when a table is read in pieces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import polars as pl

from payoff import words
from payoff.findings import Finding

SHOWN_PLACES, _SHOWN_VALUES = 8, 4


@dataclass(frozen=True)
class Count:
    """As in "3 rows"."""

    total: int
    noun: str = "row"

    def __str__(self) -> str:
        return words.count(self.total, self.noun)

    def __add__(self, other: "Count") -> "Count":
        return replace(self, total=self.total + other.total)


class Has(Count):
    """The verb that agrees with a count."""

    def __str__(self) -> str:
        return "has" if self.total == 1 else "have"


@dataclass(frozen=True)
class Places:
    """As in "lines 12, 40 and 3 more"."""

    total: int
    noun: str
    first: tuple[object, ...]

    def __str__(self) -> str:
        return f"{self.noun}{'s' * (self.total > 1)} {words.listed(self.first, SHOWN_PLACES, self.total)}"

    def __add__(self, other: "Places") -> "Places":
        return Places(self.total + other.total, self.noun, (*self.first, *other.first)[:SHOWN_PLACES])


@dataclass(frozen=True)
class Examples:
    """The first few of some different values, in quotes."""

    first: tuple[str, ...]
    # None where there are more, but pieces may have counted the same ones.
    total: int | None

    @classmethod
    def of(cls, values: pl.Series) -> "Examples":
        distinct = values.unique().sort()
        return cls(tuple(distinct.head(_SHOWN_VALUES)), len(distinct))

    def __str__(self) -> str:
        quoted = [f'"{words.shortened(value)}"' for value in self.first]
        return words.listed([*quoted, "more"]) if self.total is None else words.listed(quoted, total=self.total)

    def __add__(self, other: "Examples") -> "Examples":
        pooled = sorted({*self.first, *other.first})
        are_all = all(each.total == len(each.first) for each in (self, other)) and len(pooled) <= _SHOWN_VALUES
        return Examples(tuple(pooled[:_SHOWN_VALUES]), len(pooled) if are_all else None)


Phrase = str | Count | Places | Examples


def worded(parts: Iterable[Phrase]) -> str:
    return "".join(map(str, parts))


def counted(code: str, parts: Sequence[Phrase], columns: tuple[str, ...] = (), *, routine: bool = False) -> Finding:
    return Finding(code, worded(parts), columns, routine, tuple(parts))


def summed(findings: Iterable[Finding]) -> list[Finding]:
    """The findings of the whole. Of those that count nothing and are about the same columns, the first is kept."""
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        wording = [part for part in finding.parts if isinstance(part, str)]
        key = (finding.code, finding.columns, *wording) if wording or finding.columns else (finding.message,)
        alike.setdefault(key, []).append(finding)
    return [reduce(_sum, group) for group in alike.values()]


def _sum(one: Finding, other: Finding) -> Finding:
    if not one.parts:
        return one
    pairs: Iterable[tuple[Any, Any]] = zip(one.parts, other.parts, strict=True)
    parts = [ours if isinstance(ours, str) else ours + theirs for ours, theirs in pairs]
    return counted(one.code, parts, one.columns, routine=one.routine and other.routine)
