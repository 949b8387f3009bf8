"""A result as text."""

import re
import textwrap
from typing import TYPE_CHECKING

from payoff.results.page import Sheet

if TYPE_CHECKING:
    from payoff.results.result import Result

WIDTH = 100
_MOST_FINDINGS = 12
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_BOLD, _DIM, _YELLOW = 1, 2, 33


def render_text(result: "Result", width: int = WIDTH, *, colour: bool = False) -> str:
    def styled(text: str, style: int) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    parts = [styled(wrapped(result.headline, width), _BOLD)]
    parts += [_table(part) if isinstance(part, Sheet) else wrapped(part, width) for part in result.summary]
    ordered = sorted(result.findings, key=lambda finding: finding.routine)
    notes = [
        styled(wrapped(finding.message, width, "- " if finding.routine else "! "), _DIM if finding.routine else _YELLOW)
        for finding in ordered[:_MOST_FINDINGS]
    ]
    if len(ordered) > _MOST_FINDINGS:
        notes.append(f"- {len(ordered) - _MOST_FINDINGS} more notes are in the report, and in --json.")
    # Left whole, so that a command in it can be copied.
    next_step = "\n".join(map(printable, result.next_step.splitlines()))
    return "\n\n".join(filter(None, [*parts, "\n".join(notes), next_step]))


def printable(text: str) -> str:
    """A cell must not be able to move the cursor or recolour the terminal."""
    return _CONTROL.sub(" ", text)


def wrapped(text: str, width: int, bullet: str = "") -> str:
    return textwrap.fill(
        printable(text),
        width,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _table(sheet: Sheet) -> str:
    rows = [[printable(cell) for cell in row] for row in (sheet.header, *sheet.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if is_numeric else str.ljust for is_numeric in sheet.numeric]
    rows.insert(1, ["-" * width for width in widths])
    lines = [
        "  " + "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)) for row in rows
    ]
    return "\n".join(line.rstrip() for line in lines)
