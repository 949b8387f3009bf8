"""A decision as a Result."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.deciding.baselines import Standing
from payoff.methods.deciding.decision import Decision
from payoff.models.reasons.wording import reason_columns
from payoff.questions.predict.decide_presenting import wording as said
from payoff.questions.predict.decide_presenting.page import decision_page
from payoff.questions.predict.presenting import learning
from payoff.results.page import Sheet, sheet
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows

_BACKTEST_REASONS = Finding(
    "backtest-reasons",
    "The reasons are the saved model's. The remainder includes its difference from the held-out prediction.",
    routine=True,
)


def present_decision(decision: Decision, inputs: Sequence[Table], caveats: Sequence[Finding], reasons: int) -> Result:
    learned, decided, has_money = decision.learned, decision.ledger.decided, decision.terms.stakes.has_returns
    added = decision.holdout.marked(decided.columns(decision.act if decision.terms.can_choose else None))
    if reasons:
        added = added.hstack(reason_columns(decision.model, decided.table, reasons, decided.predicted))
        caveats = [*caveats, *[_BACKTEST_REASONS] * decision.is_backtest]
    # The control group comes after every treated row, so that the top of the list is safe to take.
    order = decision.order[np.argsort(~decision.holdout.treated[decision.order], kind="stable")]
    rows = Rows(added, decided.table, order)
    stakes = said.stakes_in_words(decision)
    result = Result(
        headline=said.headline(decision, caveats),
        figures=_decision_figures(decision) | learning.skill_figures(learned),
        tables={**learning.learning_tables(learned), "baselines": _baseline_records(decision) if has_money else []},
        findings=[*learning.learning_findings(learned, inputs), *caveats, *rows.findings()],
        provenance=learning.learning_provenance(learned, inputs),
        model=decision.model,
        row_table=rows,
        summary=[stakes, _baseline_sheet(decision)] if has_money else [stakes],
        next_step="Next: apply the saved model to later rows with `payoff score model.payoff NEW.csv`.",
    )
    return replace(result, page=lambda: decision_page(decision, result, inputs))


def _decision_figures(decision: Decision) -> dict[str, Estimate]:
    ledger, figures = decision.ledger, {}
    if decision.terms.stakes.has_returns:
        figures["profit"] = decision.profit
        figures["profit_per_row"] = decision.profit.times(1 / ledger.population)
        if decision.matrix_total is not None:
            figures["payoff_per_row"] = decision.matrix_total.times(1 / ledger.population)
    if decision.terms.can_choose:
        figures["targeted"] = Estimate(round(ledger.targeted(decision.treated)))
        figures["spend"] = Estimate(round(ledger.spend(decision.treated), 8))
    if not decision.problem.is_number:
        figures["lift"] = Estimate(decision.top_tenth / ledger.sampling.mean(ledger.truth))
    return figures | {"rows": Estimate(round(ledger.population))}


def _baseline_records(decision: Decision) -> list[learning.Record]:
    return [
        {
            "name": standing.name,
            "rule": standing.detail,
            "targeted": round(standing.targeted),
            "spend": standing.spend,
            "profit": standing.profit.value,
            "low": standing.profit.low,
            "high": standing.profit.high,
            "profit_per_row": standing.profit.value / decision.ledger.population,
            "model_gain": standing.model_gain.value,
            "model_gain_low": standing.model_gain.low,
            "model_gain_high": standing.model_gain.high,
            "within_limits": standing.within_limits,
        }
        for standing in decision.standings
    ]


def _baseline_sheet(decision: Decision) -> Sheet:
    total, population = decision.matrix_total, decision.ledger.population
    columns: dict[str, Callable[[Standing], str]] = {
        "Policy": lambda each: said.policy_name(each, decision.terms.action),
        "Rows": lambda each: f"{each.targeted:,.0f}",
        "Profit" if total is None else "Gain over none": lambda each: words.rounded(each.profit.value),
        "95% interval": lambda each: each.profit.span(),
    }
    if total is not None:
        columns["Payoff a row"] = lambda each: words.number((total.value - each.model_gain.value) / population)
    columns["Note"] = lambda each: words.shortened(each.detail or "") if each.within_limits else "over the limit"
    return sheet("", "", decision.standings, columns)
