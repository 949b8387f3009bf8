"""An audit as a Result: the headline, the figures and the tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from payoff import words
from payoff.findings import Finding
from payoff.learning.roles import Role
from payoff.measures.intervals import Estimate
from payoff.methods.auditing.examination import Audit
from payoff.methods.auditing.outcome import Outcome
from payoff.methods.auditing.profiles import Profile
from payoff.methods.auditing.relations import Relation
from payoff.questions.data.audit_presenting.column_page import column_sheet
from payoff.questions.data.audit_presenting.notes import audit_findings
from payoff.questions.data.audit_presenting.page import audit_page
from payoff.questions.data.audit_presenting.target_page import leading_relations
from payoff.results.result import Result
from payoff.tables.dates import written_date

Record = dict[str, Any]
_MOST_PRINTED = 30
_AVERAGE = {"two classes": "base_rate", "many classes": "base_rate", "number": "mean"}


def present_audit(audit: Audit) -> Result:
    findings = audit_findings(audit)
    outcome, rows = audit.outcome, len(audit.table)
    relations = {relation.name: relation for relation in outcome.relations} if outcome else {}
    columns = [
        _column_record(audit, profile, audit.roles[name]) | (_gains(relations.get(name)) if outcome else {})
        for name, profile in audit.profiles.items()
    ]
    figures = {
        "rows": Estimate(rows),
        "columns": Estimate(len(columns)),
        "missing_share": Estimate(sum(column["missing"] for column in columns) / (rows * len(columns))),
        "duplicate_rows": Estimate(len(audit.duplicates)),
    }
    tables: dict[str, Sequence[Record]] = {
        "columns": columns,
        "redundant": [dict(vars(cluster)) for cluster in audit.redundant],
        "blanks_together": [dict(vars(cluster)) for cluster in audit.blank_together],
    }
    if outcome:
        figures |= {_AVERAGE[outcome.target.kind]: outcome.average, "entropy": Estimate(outcome.entropy)}
        classes = zip(outcome.target.labels, outcome.counts.tolist(), outcome.shares.tolist(), strict=False)
        tables["classes"] = [{"class": label or None, "rows": count, "share": share} for label, count, share in classes]
        tables["gains"] = [{"name": relation.name, **_gains(relation)} for relation in outcome.relations]
        tables["outcomes"] = list(_outcome_records(outcome))
    if audit.shift:
        figures["drifted_columns"] = Estimate(len(audit.shift.drifted))
        tables["drift"] = audit.shift.records

    ranked = sorted(columns, key=lambda column: (not column.get("information_gain"), -(column.get("fair_gain") or 0)))
    hidden = len(columns) - _MOST_PRINTED
    return Result(
        _headline(audit, findings),
        figures,
        tables,
        findings,
        {"inputs": [table.source for table in (audit.table, audit.other) if table is not None]},
        summary=[
            column_sheet(audit, ranked[:_MOST_PRINTED], in_brief=True),
            *([f"The report and --json have {words.count(hidden, 'more column')}."] if hidden > 0 else []),
        ],
        next_step="Next: learn whom to act on with `payoff decide`, which leaves out the same columns."
        if outcome
        else "Next: name the outcome with --target, to rank the columns and screen them for leaks.",
        page=lambda: audit_page(audit, columns, findings),
    )


def _column_record(audit: Audit, profile: Profile, role: Role) -> Record:
    field = audit.table.typed(profile.name)
    record = {
        "name": profile.name,
        "kind": "id" if role.name == "id" else field.kind,
        "role": role.name,
        "missing": profile.blanks,
        "distinct": profile.distinct,
        "why": role.why or field.why,
        "why_kind": role.why if role.name == "id" else field.why,
        "blank_codes": list(profile.blank_codes),
        **dict.fromkeys(("min", "q1", "median", "q3", "max", "mean", "std", "skew", "outliers")),
    }
    if spread := profile.spread:
        box = spread.box
        places = {"min": spread.lowest, "q1": box.q1, "median": box.median, "q3": box.q3, "max": spread.highest}
        places["mean"] = spread.mean
        record |= {name: written_date(at) for name, at in places.items()} if field.kind == "date" else places
        record |= {"std": spread.deviation, "skew": spread.skew, "outliers": spread.outliers}
    return record


def _gains(relation: Relation | None) -> Record:
    return {
        "information_gain": relation and relation.gain,
        "fair_gain": relation and relation.fair_gain,
        "gain_ratio": relation and relation.gain_ratio,
        "blank_predicts": relation and relation.by_blank is not None,
    }


def _outcome_records(outcome: Outcome) -> Iterator[Record]:
    target = outcome.target
    for relation in outcome.relations:
        by_bin = relation.outcomes
        for label, rows, values in zip(by_bin.labels, by_bin.rows.tolist(), by_bin.values.tolist(), strict=True):
            record = {"column": relation.name, "value": label, "rows": rows}
            if target.kind == "many classes":
                yield record | {"shares": dict(zip(target.labels, values, strict=True))}
            else:
                yield record | {"mean" if target.kind == "number" else "rate": values[-1]}


def _headline(audit: Audit, findings: list[Finding]) -> str:
    table, warnings = audit.table, sum(not finding.routine for finding in findings)
    size = f"{words.count(len(table), 'row')} and {words.count(len(table.names), 'column')}"
    sentences = [f"{size}, with {words.count(warnings, 'thing') if warnings else 'nothing found'} to check."]
    if leaks := [name for name, role in audit.roles.items() if role.code == "leak"]:
        sentences.append(f"Leave out {words.listed(leaks, 3)}, which would leak the outcome.")
    for suspect in audit.outcome.suspects if audit.outcome else ():
        sentences.append(f"Much rests on {words.listed(suspect.columns)}: be sure that it is known when you decide.")
    if audit.shift and audit.other:
        names = [shift.column.name for shift in audit.shift.drifted]
        sentences.append(
            f"The history differs from {audit.other.name} in {words.listed(names, 3)}."
            if names
            else f"No column differs clearly in the {words.count(len(audit.other), 'row')} of {audit.other.name}."
        )
    if outcome := audit.outcome:
        sentences.append(_average_sentence(outcome))
        if leading := [relation.name for relation in leading_relations(audit, outcome)[:3]]:
            sentences.append(
                f"The most telling {'columns are' if leading[1:] else 'column is'} {words.listed(leading)}."
            )
    return " ".join(sentences)


def _average_sentence(outcome: Outcome) -> str:
    target, average = outcome.target, outcome.average.value
    if target.kind == "number":
        return f"The mean of {target.column} is {words.rounded(average)}."
    if target.kind == "two classes" and outcome.average.low is None:
        return f"By --base-rate, {target.column} is {target.labels[1]} in {words.percent(average)} of the population."
    if target.kind == "two classes":
        return f"In {words.percent(average)} of rows, {target.column} is {target.labels[1]}."
    commonest = target.labels[outcome.shares.argmax()]
    return f"Of {len(target.labels)} classes of {target.column}, {commonest} is commonest ({words.percent(average)})."
