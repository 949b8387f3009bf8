"""What the results about trials have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.results.charts import Axis
from payoff.results.page import Page, Prose, Section
from payoff.results.result import Result
from payoff.tables.table import Table


@dataclass(frozen=True)
class Scale:
    """How an outcome is written: a rate in percent and its changes in points, a number as it is."""

    is_rate: bool = False

    def level(self, value: float) -> str:
        return words.number(100 * value, 4 if value >= 0.1 else 3) + "%" if self.is_rate else words.number(value, 4)

    def size(self, change: float) -> str:
        return f"{words.rounded(abs(100 * change))} points" if self.is_rate else words.rounded(abs(change))

    def change(self, change: float) -> str:
        return ("+" if change > 0 else "") + words.rounded(100 * change if self.is_rate else change)

    def span(self, estimate: Estimate) -> str:
        return " to ".join(self.change(end) for end in (estimate.low, estimate.high) if end is not None)

    def drawn(self, estimate: Estimate) -> Estimate:
        return estimate.times(100) if self.is_rate else estimate

    def heading(self, title: str) -> str:
        return f"{title}, points" if self.is_rate else title

    def axis(self, title: str) -> Axis:
        return Axis(self.heading(title))


def resting_on(result: Result, assumptions: Sequence[str], tables: Sequence[Table], page: Callable[[], Page]) -> Result:
    """The result with its assumptions in every rendering, and with what reading the tables noticed."""

    def whole_page() -> Page:
        own = page()
        return replace(own, sections=[*own.sections, Section("What this rests on", [Prose("", assumptions)])])

    findings: list[Finding] = [*result.findings, *(note for table in tables for note in table.all_findings())]
    return replace(
        result,
        tables={**result.tables, "assumptions": [{"assumption": each} for each in assumptions]},
        findings=list(dict.fromkeys(findings)),
        provenance={"inputs": [table.source for table in tables]},
        summary=[*result.summary, "What this rests on: " + " ".join(assumptions)],
        page=whole_page,
    )
