"""A screening as a Result."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.patterns.anomalies.known import KnownCases
from payoff.methods.patterns.anomalies.screening import SIMPLE_LIMIT, Screening
from payoff.methods.patterns.comparing import identifier_at
from payoff.models.patterns.anomaly_reasons import label
from payoff.questions.discover.anomalies_presenting.page import anomaly_page
from payoff.results.result import Result
from payoff.tables.write import Rows

_LISTED, _IN_TERMINAL = 25, 5
_DEPTHS = (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


def present_anomalies(screening: Screening, cases: KnownCases | None) -> Result:
    model, described = screening.model, screening.described
    rows = Rows(model.columns_for(screening.judged), described.table)
    tables = {
        "oddest": _oddest(screening, rows.added, cases),
        "causes": _causes(screening),
        "columns": described.column_records(),
        **({"known_cases": _depths(cases)} if cases else {}),
    }
    figures = _figures(screening, cases)
    findings = [*_case_findings(cases), *model.context_findings(screening.judged), *described.findings()]
    if not model.context.time and (dates := [each.name for each in model.columns if each.kind == "date"]):
        message = f"To allow for trends and seasons, pass {words.flag('time', dates[0])}."
        findings.append(Finding("no-time", message, (dates[0],), routine=True))
    return Result(
        headline=_headline(screening, cases, figures),
        figures=figures,
        tables=tables,
        findings=[*findings, *rows.findings()],
        provenance={"inputs": [described.table.source]},
        model=model,
        row_table=rows,
        summary=[
            f"{row.get('id') or row['place']} ({row['anomaly']:.1f}): {words.shortened(row['reason'], 300)}"
            for row in tables["oddest"][:_IN_TERMINAL]
        ],
        next_step=(
            "Next: check the oddest rows against their source: odd is not the same as wrong. "
            "Screen later rows with `payoff score model.payoff NEW.csv`."
        ),
        page=lambda: anomaly_page(screening, cases, figures, tables),
    )


def _figures(screening: Screening, cases: KnownCases | None) -> dict[str, Estimate]:
    figures: dict[str, Estimate | None] = {
        "rows": Estimate(len(screening.simple)),
        "flagged": Estimate(len(screening.top)),
        "threshold": Estimate(screening.model.threshold),
        "missed_by_simple_check": Estimate(int((screening.simple[screening.top] <= SIMPLE_LIMIT).sum())),
    }
    if cases:
        figures |= {
            "precision": cases.precision,
            "recall": cases.recall,
            "lift": cases.lift,
            "auc": cases.auc,
            "base_rate": Estimate(cases.ours.base_rate),
            "average_precision": Estimate(cases.ours.average_precision()),
            "baseline_average_precision": Estimate(cases.simple.average_precision()) if cases.simple else None,
        }
    return {name: figure for name, figure in figures.items() if figure}


def _headline(screening: Screening, cases: KnownCases | None, figures: dict[str, Estimate]) -> str:
    if not np.ptp(screening.judged.scores):
        return f"None of the {words.count(len(screening.simple), 'row')} is odder than another."
    if not cases and (screening.judged.causes[0] < 0).all():
        return f"None of the {words.count(len(screening.simple), 'row')} stands out."
    context = screening.model.context
    within = [f"for their {label(context.group)}"] if context.group else []
    within += [f"over {label(context.time)}"] if context.time else []
    lead = f"Review the {len(screening.top):,} oddest of {words.count(len(screening.simple), 'row')}"
    lead += f", judged {' and '.join(within)}." if within else "."
    if cases and cases.precision and cases.lift:
        share = cases.precision
        return (
            f"{lead} Known cases make up {words.percent(share.value)} of them "
            f"(95%: {words.percent(share.low or 0)} to {words.percent(share.high or 0)}), against "
            f"{words.percent(cases.ours.base_rate)} by chance: a lift of {words.number(cases.lift.value, 2)}."
        )
    if not screening.simple.any():
        return lead
    missed = figures["missed_by_simple_check"].value
    outcome = (
        "find them too"
        if not missed
        else "miss them all"
        if missed == len(screening.top)
        else f"miss {missed:,} of them"
    )
    return f"{lead} A check for numbers over {SIMPLE_LIMIT} standard deviations from the mean would {outcome}."


def _case_findings(cases: KnownCases | None) -> list[Finding]:
    if not cases:
        return []
    name, known = cases.target.column, len(cases.target.known())
    message = (
        f"A known case has {name} = {cases.target.labels[1]}: {cases.ours.positives[-1]:,.0f} of the "
        f"{words.count(known, 'row')} measured. The column took no part in the ranking."
    )
    findings = [Finding("known-cases", message, (name,), routine=True), *cases.target.findings]
    if not cases.auc.plus(-0.5).is_clearly_positive and not (cases.lift and cases.lift.plus(-1).is_clearly_positive):
        message = (
            "The known cases are not clearly odder than other rows. "
            f"To learn from them, run train {words.flag('target', name)}."
        )
        findings.append(Finding("no-signal", message, (name,)))
    return findings


def _oddest(screening: Screening, added: pl.DataFrame, cases: KnownCases | None) -> list[dict[str, Any]]:
    table, identifier = screening.described.table, screening.described.identifier
    records = []
    for row in screening.top[:_LISTED].tolist():
        record = {"row": row + 1, "place": table.locate(np.array([row])), **added.row(row, named=True)}
        if identifier:
            record["id"] = identifier_at(screening.described, row)
        if cases:
            record["known_case"] = None if np.isnan(truth := cases.target.truth[row]) else bool(truth)
        records.append(record)
    return records


def _causes(screening: Screening) -> list[dict[str, Any]]:
    """The columns behind each reviewed row's first reason."""
    judged, terms = screening.judged, screening.model.terms
    counts: Counter[tuple[str, ...]] = Counter()
    for cause, rows in Counter(judged.causes[0, screening.top].tolist()).items():
        if cause >= 0:
            counts[tuple(map(label, judged.cells.columns_of(terms[cause])))] += rows
    return [
        {"columns": columns, "kind": "combination" if len(columns) > 1 else "value", "rows": rows}
        for columns, rows in counts.most_common()
    ]


def _depths(cases: KnownCases) -> list[dict[str, Any]]:
    ours, rows = cases.ours, len(cases.target.known())
    return [
        {
            "share": share,
            "rows": round(share * rows),
            "precision": float(ours.lift_at(share)) * ours.base_rate,
            "recall": float(ours.recall_at(share)),
            "lift": float(ours.lift_at(share)),
            "baseline_lift": float(cases.simple.lift_at(share)) if cases.simple else None,
        }
        for share in _DEPTHS
        if share * rows >= 5 or share == _DEPTHS[-1]
    ]
