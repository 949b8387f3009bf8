"""Who went to which arm, and why the arms got those shares."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.causal.assigning.allotment import Allotment
from payoff.methods.causal.assigning.assignment import Assignment
from payoff.questions.cause.presenting import Scale, resting_on
from payoff.results.page import Bar, Bars, Page, Sheet, sheet
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows

_MOST_SHOWN = 24


def present_assignment(allotment: Allotment, assignment: Assignment | None, tables: Sequence[Table]) -> Result:
    records: list[dict[str, Any]] = [
        {"arm": label, "share": share} for label, share in zip(allotment.labels, allotment.shares, strict=True)
    ]
    columns: dict[str, Any] = {"Arm": lambda arm: arm["arm"], "Share": lambda arm: words.percent(arm["share"])}
    shares = words.listed([f"{words.percent(arm['share'])} to {arm['arm']}" for arm in records])
    headline, assumptions, findings = f"Give the next batch {shares}.", [], list(allotment.findings)
    figures, rows = {}, None
    next_step = "Next: give the table of the next batch too, with its --id, to draw its arms with these shares."

    if assignment:
        counts = dict(assignment.added["arm"].drop_nulls().value_counts(sort=True).sort("arm").iter_rows())
        records += [{"arm": label, "share": 0.0} for label in counts if label not in allotment.labels]
        for record in records:
            record["rows"] = counts.get(record["arm"], 0)
        columns["Rows"] = lambda arm: f"{arm['rows']:,}"
        given = words.listed([f"{arm['rows']:,} to {arm['arm']}" for arm in records])
        headline = f"Assigned {words.count(sum(counts.values()), 'row')}: {given}."
        figures, rows = {"rows": Estimate(sum(counts.values()))}, Rows(assignment.added, assignment.table)
        findings += [*assignment.findings, *rows.findings(), *_exact_warning(assignment)]
        assumptions += [
            f"Each {assignment.id} stays the same from list to list, as do the arms' names.",
            f'No other test of these people is called "{assignment.name}": give each its own --name.',
        ]
        unit = words.flag("id", assignment.id)
        # Matched by a store, outcomes would be added up, and one yes would stand for the whole store.
        unit = f"{words.flag('group', assignment.id)} --id PERSON" if assignment.is_grouped else unit
        options = f"{words.flag('treatment', rows.added_names()[0])} {unit}"
        usable = [name for name in assignment.strata if assignment.table.typed(name).kind not in ("id", "text")]
        options += "".join(f" {words.flag('covariate', name)}" for name in usable)
        next_step = (
            "Next: keep the assigned rows, and when the results are in:\n"
            f"  payoff experiment LIST.csv {options} --outcomes results.csv --target OUTCOME"
        )

    if evidence := allotment.evidence:
        for record, *seen in zip(records, evidence.rows, evidence.means, evidence.chances, strict=False):
            record.update(zip(("rows_so_far", "mean", "chance_of_best"), seen, strict=True))
        scale = Scale(evidence.is_rate)
        columns |= {
            "Rows so far": lambda arm: f"{arm.get('rows_so_far', 0):,}",
            "Result so far": lambda arm: scale.level(arm["mean"]) if arm.get("rows_so_far") else None,
            "Chance of being best": lambda arm: (
                words.percent(arm["chance_of_best"]) if arm.get("rows_so_far") else None
            ),
        }
        assumptions += [
            f"More {evidence.measure} is better (for a loss, pass --value -1), and the outcomes so far are final.",
            f"Every arm keeps at least {words.percent(evidence.floor)}, so that its effect can still be measured.",
            "The propensity column stays with the rows: batches with different shares cannot be compared without it.",
        ]

    sheets, tabled = [sheet("The arms", "", records, columns)], {"arms": records}
    if assignment and assignment.strata:
        tabled["strata"] = _by_stratum(assignment)
        sheets.append(_strata_sheet(assignment, tabled["strata"]))
    bars = [Bar(arm["arm"], arm["share"], words.percent(arm["share"])) for arm in records]
    lead = [Bars("Shares", "A new row's chance of each arm.", bars, wide=True), *sheets]
    result = Result(headline, figures, tabled, findings, row_table=rows, summary=[*sheets], next_step=next_step)
    return resting_on(result, assumptions, tables, lambda: Page(lead=lead))  # type: ignore[arg-type]


def _by_stratum(assignment: Assignment) -> list[dict[str, Any]]:
    rows = assignment.added.select("arm", stratum=assignment.stratum).drop_nulls("arm")
    counts = rows.group_by("stratum", "arm").len("rows").sort("stratum", "arm")
    return counts.with_columns(share=pl.col("rows") / pl.col("rows").sum().over("stratum")).to_dicts()


def _strata_sheet(assignment: Assignment, records: list[dict[str, Any]]) -> Sheet:
    sentence = (
        "New rows were split to within a row."
        if assignment.is_exact
        else "Chance leaves small gaps, which --covariate allows for. For a final list, --exact closes them."
    )
    if len(records) > _MOST_SHOWN:
        sentence += f" The first {_MOST_SHOWN} of {len(records):,} lines are shown."
    columns: dict[str, Any] = {
        "Stratum": lambda line: line["stratum"],
        "Arm": lambda line: line["arm"],
        "Rows": lambda line: f"{line['rows']:,}",
        "Share": lambda line: words.percent(line["share"]),
    }
    return sheet(f"By {words.listed(assignment.strata)}", sentence, records[:_MOST_SHOWN], columns)


def _exact_warning(assignment: Assignment) -> list[Finding]:
    message = (
        "With --exact, a row's arm depends on who else is in the list. "
        "To lengthen it and move nobody, pass this assignment as --previous."
    )
    return [Finding("exact-shares", message, tuple(assignment.strata))] if assignment.is_exact else []
