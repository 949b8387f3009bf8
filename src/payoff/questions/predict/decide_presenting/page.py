"""The report of a decision."""

from collections.abc import Sequence

import numpy as np

from payoff import words
from payoff.measures.profit import confusion
from payoff.methods.deciding.baselines import Standing
from payoff.methods.deciding.decision import Decision
from payoff.questions.predict.decide_presenting import wording as said
from payoff.questions.predict.presenting import learning, quality
from payoff.questions.predict.presenting.confusion import confusion_sheets
from payoff.questions.predict.presenting.drivers import drivers_sections
from payoff.results import charts
from payoff.results.page import Bar, Bars, Block, Chart, Page, Prose, Section, Sheet, StakesExplorer, Tile
from payoff.results.result import Result
from payoff.tables.table import Table


def decision_page(decision: Decision, result: Result, inputs: Sequence[Table]) -> Page:
    ledger, problem, tables = decision.ledger, decision.problem, result.tables
    judge = quality.number_charts if problem.is_number else quality.probability_charts
    judged = judge(ledger.truth, ledger.past.predicted, ledger.past.weights)
    matrices = _confusion_sheets(decision) if decision.terms.can_choose and not problem.is_number else []
    lead: list[Block]
    if decision.terms.stakes.has_returns and len(decision.bands.rows):
        lead = [_explorer(decision), _baseline_bars(decision)]
        stakes = Prose("The stakes", [said.stakes_in_words(decision), said.ASSUMPTION])
        opening = Section("Where the money comes from", [stakes, *matrices])
    else:
        lead, judged, opening = judged[:2], judged[2:], Section("Whom the list reaches", matrices)
    measured = (
        f"Measured on {words.count(len(ledger.truth), 'history row')}, each scored by a model that had not seen it."
    )
    sections = [
        opening,
        *drivers_sections(problem, tables),
        Section("How well it predicts", judged, measured),
        Section("The models raced", [learning.models_sheet(decision.learned, tables["models"])]),
        learning.data_section(inputs, tables["columns"]),
    ]
    return Page(_tiles(decision, result), lead, [section for section in sections if section.blocks])


def _tiles(decision: Decision, result: Result) -> list[Tile]:
    figures, terms = result.figures, decision.terms
    tiles = []
    if terms.stakes.has_returns:
        label, profit = "Backtest profit" if decision.is_backtest else "Expected profit", decision.profit
        if decision.matrix_total is not None:
            blanket = said.better_blanket(decision)
            label, profit = (f'Gain over "{said.policy_name(blanket, terms.action).lower()}"', blanket.model_gain)
        gain = said.rival(decision).model_gain
        tiles += [
            Tile(label, words.rounded(profit.value), profit.span()),
            Tile("Gain over the closest baseline", words.rounded(gain.value), gain.span()),
        ]
    elif decision.problem.is_number:
        tiles.append(
            Tile(
                "Mean of the top 10%",
                words.rounded(decision.top_tenth),
                f"{words.rounded(decision.problem.mean)} overall",
            )
        )
    else:
        auc = figures["auc"]
        tiles += [
            Tile("Lift in the top 10%", words.number(figures["lift"].value, 2), "chance gives 1"),
            Tile("AUC", f"{auc.value:.3f}", f"{auc.low:.3f} to {auc.high:.3f}; chance gives 0.5"),
        ]
    if terms.can_choose:
        targeted = figures["targeted"].value
        share = words.percent(targeted / decision.ledger.population)
        tiles.append(Tile(terms.action, f"{targeted:,.0f}", f"{share} of the rows"))
    if "cost" in terms.stakes.amounts:
        budget = (
            "no budget set" if terms.limits.budget is None else f"of a budget of {words.number(terms.limits.budget)}"
        )
        tiles.append(Tile("Spend", words.number(figures["spend"].value), budget))
    elif not decision.problem.is_number:
        tiles.append(Tile("Base rate", words.percent(figures["base_rate"].value), str(decision.problem.outcome)))
    return tiles


def _explorer(decision: Decision) -> StakesExplorer:
    bands, terms, rows = decision.bands, decision.terms, decision.ledger.decided
    is_benefit, limits = terms.stakes.is_benefit, terms.limits
    sliders = {
        "benefit": "Benefit" if is_benefit else "Gain on a positive",
        "cost": "Cost" if is_benefit else "Cost and losses",
    }
    if bands.spend.any():
        sliders["budget"] = "Budget"

    def if_constant(amounts: np.ndarray) -> float | None:
        return float(amounts[rows.eligible][0]) if is_benefit and not np.ptp(amounts[rows.eligible]) else None

    capacity = limits.most_rows(decision.ledger.population)
    totals = {name: values.tolist() for name, values in vars(bands).items() if name != "chosen"}
    settings = {
        "bands": [dict(zip(totals, band, strict=True)) for band in zip(*totals.values(), strict=True) if band[0] > 0],
        "chosen": int(np.count_nonzero(bands.rows[: bands.chosen])),
        "sliders": sliders,
        "benefit": if_constant(rows.payoffs.tp),
        "cost": if_constant(rows.payoffs.cost),
        "budget": limits.budget,
        "capacity": capacity if np.isfinite(capacity) else None,
        "action": terms.action,
        "margin": said.margin_in_words(decision),
    }
    is_cut_short = ((rows.expected_value > 0) & ~decision.act).any()
    stop = (
        "at the limit, with rows left that would still pay"
        if is_cut_short
        else "where the next row is not expected to pay"
    )
    listed = words.count(decision.ledger.targeted(decision.choice), "row")
    sentence = f"The list stops after {listed}, {stop}. The dashed line is a random order."
    if decision.holdout.share:
        sentence += " The curve and the confusion matrices count the control group as if it were acted on."
    curve = charts.profit_curve(charts.Axis("Rows acted on, best first"), charts.Axis("Profit"))
    return StakesExplorer(Chart("Profit curve", sentence, curve), settings)


def _baseline_bars(decision: Decision) -> Bars:
    def note(standing: Standing) -> str:
        parts = [
            standing.detail,
            words.count(standing.targeted, "row"),
            None if standing.within_limits else "over the limit",
        ]
        return " · ".join(filter(None, parts))

    bars = [
        Bar(
            said.policy_name(standing, decision.terms.action),
            standing.profit.value,
            words.rounded(standing.profit.value),
            note(standing),
            standing.profit.low,
            standing.profit.high,
            highlight=standing is decision.standings[0],
        )
        for standing in sorted(decision.standings, key=lambda standing: -round(standing.profit.value, 6))
    ]
    beats = "clearly beats" if said.rival(decision).model_gain.is_clearly_positive else "does not clearly beat"
    allowed = " within the limit" if decision.terms.limits else ""
    return Bars(
        "Against simpler ways to choose",
        f"Each policy's gain over doing nothing, with its 95% interval. The model {beats} every other{allowed}.",
        bars,
    )


def _confusion_sheets(decision: Decision) -> list[Sheet]:
    ledger = decision.ledger
    payoffs = ledger.realised if decision.terms.stakes.has_returns else None
    cells = confusion(ledger.truth, decision.choice.past, ledger.past.weights, payoffs)
    scaled = "" if decision.is_backtest else ", scaled to the size of the table decided"
    return confusion_sheets(cells, decision.problem.target, decision.terms.action, f"In the backtest{scaled}")
