"""Segments as a Result."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.learning.roles import column_records
from payoff.measures.intervals import Estimate
from payoff.methods.segmenting.money import Returns
from payoff.methods.segmenting.segments import Segments
from payoff.methods.segmenting.sql import SqlColumn, rule_sql
from payoff.questions.predict.presenting.learning import Record
from payoff.questions.predict.segment_presenting import page as shown
from payoff.results.result import Result
from payoff.tables.write import Rows


def present_segments(segments: Segments, returns: Returns | None, cautions: Sequence[Finding]) -> Result:
    problem, table = segments.problem, segments.problem.table
    used = {each.scale: SqlColumn(table, each.scale) for rule in segments.rules for each in rule.conditions}
    rules = [
        {**record, "sql": rule_sql(rule.conditions, used)}
        for record, rule in zip(_rule_records(segments, returns), segments.rules, strict=True)
    ]
    rows = Rows(pl.DataFrame({"segment": segments.numbers} | ({"act": 1 * returns.act} if returns else {})), table)
    sizes = [
        {"rules": size, "loss": loss, "chosen": size == len(rules)} for size, loss in enumerate(segments.losses, 1)
    ]
    result = Result(
        headline=" ".join([*_headline(segments, returns), *(caution.message for caution in cautions)]),
        figures=_figures(segments, returns),
        tables={"rules": rules, "sizes": sizes, "columns": column_records(table, problem.roles)},
        findings=[
            *cautions,
            *_findings(segments, list(used.values())),
            *(returns.decision.findings if returns else ()),
            # Rows with a blank target get a rule like any other, so none is "to predict".
            *(finding for finding in problem.findings if not (finding.code == "blank-target" and finding.routine)),
            *table.all_findings(),
            *rows.findings(),
        ],
        provenance={
            "inputs": [table.source],
            "target": problem.target.column,
            "task": problem.target.kind,
            "positive": problem.target.labels[1] if problem.target.kind == "two classes" else None,
            "validation": problem.splits.description,
        },
        row_table=rows,
        summary=[
            replace(shown.rules_sheet(segments, returns, rules, with_words=False), title=""),
            *(f"{rule['segment']}. If {rule['rule']}." for rule in rules if len(rules) > 1),
        ],
        next_step=_next_step(returns),
        out_saves="the tree, each rule's SQL, and every row's segment",
    )
    return replace(result, page=lambda: shown.segments_page(segments, returns, result))


def _next_step(returns: Returns | None) -> str:
    if returns:
        return "Next: select the segments that pay with the report's SQL."
    return "Next: add --benefit and --cost to see which segments pay."


def _rule_records(segments: Segments, returns: Returns | None) -> list[Record]:
    problem, records = segments.problem, []
    for place, rule in enumerate(segments.rules):
        record = {
            "segment": place + 1,
            "rule": shown.in_words(rule),
            "rows": int(rule.members.sum()),
            "share": float(rule.members.mean()),
            "held_out_rows": rule.held_out,
            **({"class": problem.target.labels[rule.label]} if problem.target.kind == "many classes" else {}),
            **_ends(rule.rate, "mean" if problem.is_number else "rate", ""),
            "lift": rule.lift,
        }
        if returns:
            record |= {"act": int(returns.acts[place]), **_ends(returns.gains[place], "profit_per_row", "profit_")}
        records.append(record)
    return list(records)


def _ends(estimate: Estimate | None, name: str, prefix: str) -> dict[str, float | None]:
    values = vars(estimate).values() if estimate else [None] * 3
    return dict(zip((name, f"{prefix}low", f"{prefix}high"), values, strict=True))


def _figures(segments: Segments, returns: Returns | None) -> dict[str, Estimate]:
    problem = segments.problem
    figures = {"rules": Estimate(len(segments.rules)), "rows": Estimate(len(problem.table))}
    if problem.target.kind != "many classes":
        figures["mean" if problem.is_number else "base_rate"] = Estimate(problem.mean)
    if returns:
        figures |= {
            "profit": returns.profit,
            "profit_per_row": returns.profit.times(1 / returns.decision.ledger.population),
            "targeted": Estimate(round(returns.targeted)),
            "model_profit": returns.decision.profit,
            "given_up": returns.given_up,
        }
    return figures | segments.scores(segments.predicted)


def _headline(segments: Segments, returns: Returns | None) -> list[str]:
    problem, top = segments.problem, segments.rules[0]
    if not segments.has_signal:
        sentences = [f"No simple rule tells {problem.outcome} apart clearly better than chance."]
    else:
        sentences = [f"{len(segments.rules)} rules sort {words.count(len(problem.table), 'row')} by {problem.outcome}."]
        if problem.target.kind == "many classes":
            ours, guess = (segments.scores(each)["accuracy"].value for each in (segments.predicted, segments.constant))
            sentences.append(
                f"They name the right class for {words.percent(ours)} of rows held out, "
                f"against {words.percent(guess)} for guessing the commonest."
            )
        elif top.rate and segments.root.rate:
            sentences.append(
                f"Where {shown.in_words(top)}, the {'mean' if problem.is_number else 'rate'} on rows held out is "
                f"{shown.level(segments, top.rate.value)} (95%: {shown.span(segments, top.rate)}), "
                f"against {shown.level(segments, segments.root.rate.value)} overall."
            )
    return [*sentences, *shown.money_sentences(returns)] if returns else sentences


def _findings(segments: Segments, used: Sequence[SqlColumn]) -> list[Finding]:
    findings, table = [], segments.problem.table
    if not segments.has_signal:
        message = (
            f"No tree predicts {segments.problem.target.column} clearly better than chance on rows held out. "
            "More rows or other columns may change that."
        )
        findings.append(Finding("no-signal", message))
    if listed := tuple(
        each.scale.field.name for each in used if each.lists_values and not each.scale.field.column.order
    ):
        message = (
            f"SQL cannot compare {words.listed(listed)} as spelt here, so the conditions list this table's values. "
            "For later rows, write the comparison from the rule's words."
        )
        findings.append(Finding("sql-lists-values", message, listed))
    names = {each.scale.field.name for each in used}
    if derived := tuple(made.name for made in table.derivations if made.name in names):
        message = f"The SQL names {words.listed(derived)}, made by --derive. Add the same to the table that it runs on."
        findings.append(Finding("sql-derived", message, derived))
    return findings
