"""A decision by group, and the price of deciding without the column that makes the groups."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.deciding.by_group import treatment
from payoff.methods.deciding.decision import Decision
from payoff.methods.deciding.pricing import compare
from payoff.questions.predict.presenting import groups
from payoff.results.page import Prose, Section
from payoff.results.result import Result


def with_groups(result: Result, decision: Decision, columns: Sequence[str], executor: Executor) -> Result:
    ledger, act = decision.ledger, decision.choice.past if decision.terms.can_choose else None
    records, prices, findings, sheets, sections = [], [], [], [], []
    for column in columns:
        treated = treatment(ledger, column, ledger.past.predicted, act)
        figures, sentence = _price(decision, column, executor)
        records += groups.group_records(treated)
        prices += [{"column": column, "measure": name, **vars(figure)} for name, figure in figures.items()]
        findings += [*groups.unequal_treatment(treated, "this decision"), Finding("left-out", sentence, (column,))]
        sheets.append(groups.group_sheet(treated, ""))
        blocks = [*groups.group_blocks(treated, ""), Prose(f"Deciding without {column}", [sentence])]
        sections.append(Section(f"By {column}", blocks, "Measured on history rows that the model had not seen."))
    return replace(
        result,
        tables={**result.tables, "groups": records, "leaving_out": prices},
        findings=[*findings, *result.findings],
        summary=[*result.summary, *sheets],
        page=lambda: replace(page := result.page(), sections=[*sections, *page.sections]),
    )


def _price(decision: Decision, column: str, executor: Executor) -> tuple[dict[str, Estimate], str]:
    problem = decision.problem
    if problem.roles[column].name != "predictor":
        return {}, f"{column} is not a predictor, so leaving it out costs nothing. Other columns may stand in for it."
    comparison = compare(decision.learned, problem.without([column]), executor)
    loss = "squared error" if problem.is_number else "log loss"
    figures = {loss.replace(" ", "_"): comparison.loss_saved()}
    price = f"changes the {loss} by {comparison.loss_saved()}"
    if decision.terms.stakes.has_returns:
        figures["profit"] = comparison.profit_gained(decision)
        price = f"changes the backtest's profit by {figures['profit'].negated()}"
    sentence = f"Leaving {column} out of the model (--ignore) {price}."
    if decision.terms.can_choose:
        ledger = decision.ledger
        blind = treatment(ledger, column, ledger.past.predicted, 1.0 * decision.choice_with(comparison.other))
        gaps = groups.gaps_in_words(blind, ("selection_rate",))
        sentence += f" Even then, {gaps[0]}." if gaps else " The groups are then selected at rates not clearly apart."
    return figures, sentence
