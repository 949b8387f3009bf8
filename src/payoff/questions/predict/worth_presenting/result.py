"""A valuation of data as a Result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.valuing.valuation import Price, Valuation
from payoff.questions.predict.decide_presenting.wording import ASSUMPTION, stakes_in_words
from payoff.questions.predict.presenting import learning
from payoff.questions.predict.worth_presenting import wording as said
from payoff.questions.predict.worth_presenting.page import curve_sheet, sources_sheet, valuation_page
from payoff.results.result import Result
from payoff.tables.table import Table


def present_valuation(valuation: Valuation, table: Table, cautions: Sequence[Finding]) -> Result:
    learned, decision, last = valuation.learned, valuation.decision, valuation.curve[-1]
    measure = said.measure(valuation).replace(" ", "_")
    figures = {measure: last.level, f"{measure}_without_data": valuation.blind, "all_data": valuation.whole_gain}
    if decision:
        figures["profit_per_row"] = last.level.times(1 / decision.ledger.population)
    if last.gain:
        figures["last_doubling"] = last.gain
    curve = [
        {"rows": step.rows, measure: step.level.value, "low": step.level.low, "high": step.level.high}
        | _fields("gain", step.gain)
        for step in valuation.curve
    ]
    result = Result(
        headline=said.headline(valuation),
        figures=figures | {"rows": Estimate(round(decision.ledger.population) if decision else last.rows)},
        tables={
            "sources": [_source_record(price, valuation) for price in valuation.prices],
            "learning_curve": curve,
            "columns": learning.learning_tables(learned)["columns"],
        },
        findings=[*cautions, *_notes(valuation, table), *learning.learning_findings(learned, [table])],
        provenance=learning.learning_provenance(learned, [table]) | {"measure": measure, "repeats": valuation.repeats},
        summary=[*([stakes_in_words(decision)] if decision else []), sources_sheet(valuation), curve_sheet(valuation)],
        next_step=said.next_step(valuation),
    )
    return replace(result, page=lambda: valuation_page(valuation, table, result.tables["columns"]))


def _fields(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    ends = (None, None, None) if estimate is None else (estimate.value, estimate.low, estimate.high)
    return dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))


def _source_record(price: Price, valuation: Valuation) -> learning.Record:
    decision = valuation.decision
    return {
        "name": price.source.name,
        "columns": price.source.columns,
        **vars(price.on_top),
        **_fields("alone", price.alone),
        "value_per_row": price.on_top.value / decision.ledger.population if decision else None,
        "most_to_pay": price.most_to_pay if decision else None,
        "most_to_pay_per_row": price.most_to_pay / decision.ledger.population if decision else None,
    }


def _notes(valuation: Valuation, table: Table) -> Iterator[Finding]:
    yield from valuation.findings
    problem, decision = valuation.learned.problem, valuation.decision
    if unknown := len(table) - len(problem.table):
        message = f"Left out {words.count(unknown, 'row')} with no usable {problem.target.column}."
        yield Finding("blank-target", message, (problem.target.column,), routine=True)
    if len(replaceable := said.replaceable(valuation)) > 1:
        message = (
            f"{words.listed(replaceable)} each help alone, but add nothing clear to the rest. They may stand in for "
            "one another, so price them as one --source before dropping more than one."
        )
        yield Finding("overlapping-sources", message)
    if decision is None:
        return
    yield from decision.findings
    if why := decision.earnings.widened_because:
        yield Finding("wide-interval", f"Take these prices as rough: {why}.")
    if decision.terms.rule_of_thumb:
        rule = next(standing for standing in decision.standings if standing.name == "rule of thumb")
        yield Finding("baseline", f"The rule of thumb earns {rule.profit}. The model adds {rule.model_gain} to that.")
    yield Finding("assumption", ASSUMPTION, routine=True)
