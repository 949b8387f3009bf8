"""Judged scores as a Result."""

from collections.abc import Sequence
from dataclasses import replace

from payoff.measures.intervals import Estimate
from payoff.methods.deciding.by_group import treatment
from payoff.methods.evaluating import contest
from payoff.methods.evaluating.judged import Judged
from payoff.methods.evaluating.trial import Trial
from payoff.questions.predict.evaluate_presenting import sheets as sheets
from payoff.questions.predict.evaluate_presenting import wording as said
from payoff.questions.predict.evaluate_presenting.page import evaluation_page
from payoff.questions.predict.presenting import groups
from payoff.questions.predict.presenting.confusion import confusion_sheets
from payoff.results.page import Sheet
from payoff.results.result import Result
from payoff.tables.table import Table


def present_evaluation(trial: Trial, table: Table, by: Sequence[str]) -> Result:
    """The figures are the first score's: picking the best would flatter it."""
    judged, ledger = [Judged(trial, score) for score in trial.scores], trial.ledger
    first, blind = judged[0], contest.blind_policies(trial) if trial.has_money else []
    costs = None if trial.is_number else contest.cost_curves(judged)
    treated = [
        (each, treatment(ledger, column, each.score.values, each.act if each.outcomes else None))
        for column in by
        for each in judged
    ]
    tables = {
        "scores": [_score_record(each, first) for each in judged],
        "deciles": [record for each in judged for record in contest.deciles(each)],
        "budgets": contest.budgets(judged),
        "ranges": costs.ranges() if costs else [],
        "baselines": [
            {"name": each.name, "targeted": round(each.targeted), "profit": each.earnings.value} for each in blind
        ],
        "groups": [{"score": each.name} | record for each, one in treated for record in groups.group_records(one)],
    }
    summary: list[str | Sheet] = [sheets.scores_sheet(judged, blind)]
    if not trial.is_number:
        matrix = confusion_sheets(first.cells, trial.target, trial.terms.action, said.setting(first))[0]
        summary += [matrix.sentence, matrix]
    several = len(judged) > 1
    summary.append(sheets.budgets_sheet(trial, tables["budgets"]) if several else sheets.decile_sheet(first))
    for each, one in treated:
        summary += [f"Under {each.name}:", groups.group_sheet(one, "")]
    result = Result(
        headline=said.headline(judged, blind, len(table)),
        figures=first.measures
        | first.outcomes
        | {
            "mean" if trial.is_number else "base_rate": Estimate(trial.mean),
            "rows": Estimate(round(ledger.population)),
        },
        tables=tables,
        findings=[
            *said.cautions(judged),
            *(finding for each, one in treated for finding in groups.unequal_treatment(one, each.name)),
            *trial.findings,
            *table.all_findings(),
        ],
        provenance={
            "inputs": [table.source],
            "target": trial.target.column,
            "positive": None if trial.is_number else trial.target.labels[1],
        },
        summary=summary,
        next_step=said.next_step(trial),
    )
    return replace(result, page=lambda: evaluation_page(judged, blind, costs, treated, result))


def _score_record(judged: Judged, first: Judged) -> contest.Record:
    record: contest.Record = {"name": judged.name, "kind": judged.score.kind, "cutoff": judged.score.cutoff}
    figures = judged.measures | judged.outcomes
    if judged is not first:
        figures["skill_behind_first"] = contest.skill_lead(first, judged)
        if judged.trial.has_money:
            figures["profit_behind_first"] = contest.lead(first, judged)
    for name, figure in figures.items():
        record[name] = figure.value
        if figure.low is not None:
            record |= {f"{name}_low": figure.low, f"{name}_high": figure.high}
    return record if judged.trial.is_number else record | {"policy": judged.policy, **judged.cells.rows}
