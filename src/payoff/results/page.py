"""The parts of a report, as plain values that every rendering follows."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

_Record = TypeVar("_Record")
_NUMERIC = re.compile(r"[-+<]?[\d.,]+[%×]?( to [-+]?[\d.,]+%?| \(.*\))?|")  # noqa: RUF001


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Chart:
    """`sentence` says what the chart shows for this data. `spec` is Vega-Lite."""

    title: str
    sentence: str
    spec: dict[str, Any]
    wide: bool = False


@dataclass(frozen=True)
class Sheet:
    title: str
    sentence: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    highlight: int | None = None
    wide: bool = True

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so are set to the right."""
        return [all(_NUMERIC.fullmatch(row[column]) for row in self.rows) for column in range(len(self.header))]


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    note: str = ""
    low: float | None = None
    high: float | None = None
    highlight: bool = False


@dataclass(frozen=True)
class Bars:
    """Bars set as text, so that long labels wrap on a phone."""

    title: str
    sentence: str
    bars: Sequence[Bar]
    wide: bool = False

    def position(self, value: float) -> float:
        """Where a value falls, in percent of the track."""
        ends = [0, *(end for bar in self.bars for end in (bar.value, bar.low, bar.high) if end is not None)]
        return round(100 * (value - min(ends)) / (max(ends) - min(ends) or 1), 2)


@dataclass(frozen=True)
class Branch:
    bar: Bar
    tag: str = ""
    children: Sequence["Branch"] = ()

    def bars(self) -> list[Bar]:
        return [self.bar, *(bar for child in self.children for bar in child.bars())]


@dataclass(frozen=True)
class Tree:
    """Drawn downward, a branch a line, so that it fits a phone and a sheet of paper at any size."""

    title: str
    sentence: str
    root: Branch
    wide: bool = True

    @property
    def scale(self) -> Bars:
        return Bars("", "", self.root.bars())


@dataclass(frozen=True)
class Listing:
    """Pieces of code to copy, each under its label."""

    title: str
    sentence: str
    pieces: Sequence[tuple[str, str]]
    wide: bool = True


@dataclass(frozen=True)
class Prose:
    title: str
    paragraphs: Sequence[str]
    wide: bool = True


@dataclass(frozen=True)
class StakesExplorer:
    """The profit curve with its sliders. `settings` is what assets/stakes.js reads."""

    chart: Chart
    settings: dict[str, Any]
    wide: bool = False


Block = Chart | Sheet | Bars | Tree | Listing | Prose | StakesExplorer


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    intro: str = ""


@dataclass(frozen=True)
class Page:
    """`lead` is the first screen, under the headline. Findings and the command are added to every page."""

    tiles: Sequence[Tile] = ()
    lead: Sequence[Block] = ()
    sections: Sequence[Section] = field(default_factory=tuple)
    # Said on the page, since pages get forwarded.
    holds_rows: bool = False
    # The heading over the routine findings.
    notes_title: str = "What was done along the way"


def sheet(
    title: str,
    sentence: str,
    records: Iterable[_Record],
    columns: Mapping[str, Callable[[_Record], object]],
    *,
    highlight: int | None = None,
    wide: bool = True,
) -> Sheet:
    """A sheet with one row a record. `columns` maps each heading to what its cell shows."""
    rows = [["" if (cell := show(record)) is None else str(cell) for show in columns.values()] for record in records]
    return Sheet(title, sentence, list(columns), rows, highlight, wide)
