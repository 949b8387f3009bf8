"""An audit's page: the warnings, then the other table, the target and the columns."""

from collections.abc import Iterator, Sequence
from typing import Any

from payoff import words
from payoff.findings import Finding
from payoff.methods.auditing.examination import Audit
from payoff.methods.auditing.outcome import Outcome
from payoff.methods.auditing.shift import Shift
from payoff.questions.data.audit_presenting.column_page import column_sections
from payoff.questions.data.audit_presenting.target_page import target_sections
from payoff.results import charts, distributions
from payoff.results.page import Block, Chart, Page, Section, Tile, sheet

_MOST_SHIFT_CHARTS, _MOST_LISTED = 6, 20


def audit_page(audit: Audit, columns: Sequence[dict[str, Any]], findings: Sequence[Finding]) -> Page:
    sections = [
        *([_shift_section(audit.shift, audit.other.name)] if audit.shift and audit.other else []),
        *(target_sections(audit, audit.outcome) if audit.outcome else []),
        Section("Columns that go together", list(_overlaps(audit))),
        *column_sections(audit, columns, findings),
    ]
    sections = [section for section in sections if section.blocks]
    return Page(list(_tiles(audit, columns)), sections=sections, notes_title="Smaller things")


def _tiles(audit: Audit, columns: Sequence[dict[str, Any]]) -> Iterator[Tile]:
    rows, blanks = len(audit.table), [column["missing"] for column in columns]
    repeats = len(audit.duplicates)
    yield Tile("Rows", f"{rows:,}", words.count(repeats, "exact duplicate") if repeats else "no exact duplicates")
    usable = sum(column["role"] == "predictor" for column in columns)
    yield Tile("Columns", f"{len(columns):,}", f"{usable:,} fit to predict from")
    affected = f"in {words.count(sum(map(bool, blanks)), 'column')}" if any(blanks) else "every cell is filled"
    yield Tile("Blank cells", words.percent(sum(blanks) / (rows * len(columns))), affected)
    if audit.outcome:
        yield _average_tile(audit.outcome)
    if audit.shift:
        yield Tile("Columns that differ", f"{len(audit.shift.drifted):,}", f"of {len(audit.shift.columns):,} compared")


def _average_tile(outcome: Outcome) -> Tile:
    target, average = outcome.target, outcome.average
    written = words.rounded if target.kind == "number" else words.percent
    label = {"number": f"Mean {target.column}", "two classes": "Base rate"}.get(target.kind, "Commonest class")
    if average.low is None or average.high is None:
        return Tile(label, written(average.value), "as given by --base-rate")
    low, high = written(average.low), written(average.high)
    if low == high:
        margin = max(average.high - average.value, average.value - average.low)
        margin_text = (
            words.rounded(margin, 1) if target.kind == "number" else f"{words.rounded(100 * margin, 1)} points"
        )
        return Tile(label, written(average.value), f"give or take {margin_text}")
    return Tile(label, written(average.value), f"{low} to {high}")


def _shift_section(shift: Shift, other: str) -> Section:
    blocks: list[Block] = []
    for column in shift.drifted[:_MOST_SHIFT_CHARTS]:
        series = dict(zip(("History", "Other table"), column.shares, strict=True))
        labels = [words.shortened(label, 200) for label in column.labels]
        spec = distributions.share_bars(labels, series, charts.share_axis("Share of rows"), stacked=False)
        blocks.append(Chart(column.column.name, column.sentence("the history", other), spec))
    shown = {
        "Column": lambda record: record["name"],
        "Widest gap: where it": lambda record: record["where"] if record["gap"] else "",
        "History": lambda record: words.percent(record["history_share"]) if record["gap"] else "",
        "Other table": lambda record: words.percent(record["other_share"]) if record["gap"] else "",
        "Verdict": lambda record: "differs" if record["drift"] else "no clear difference",
    }
    sentence = "A column differs when its gap is beyond chance, allowing for every column tried, and is not tiny."
    listed = shift.records[: min(len(shift.drifted) + 5, _MOST_LISTED)]
    blocks.append(sheet("The widest gaps", sentence, listed, shown))
    intro = (
        "Not in every way. What is learned from the history may not hold where the two differ."
        if shift.drifted
        else "As far as these rows can show, yes. Only the columns were compared, each alone."
    )
    return Section(f"Does the history look like {other}?", blocks, intro)


def _overlaps(audit: Audit) -> Iterator[Block]:
    for clusters, title, sentence in (
        (audit.redundant, "They say the same thing", "At 1, either column can be worked out from the other."),
        (audit.blank_together, "They are blank together", "At 1, they are blank in exactly the same rows."),
    ):
        shown = {
            "Columns": lambda cluster: words.listed(cluster.columns, 10),
            "Agreement": lambda cluster: f"{cluster.strength:.3f}",
        }
        if clusters:
            yield sheet(title, sentence, clusters[:_MOST_LISTED], shown, wide=False)
