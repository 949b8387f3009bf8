"""The report of an evaluation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from payoff import words
from payoff.methods.deciding.by_group import Treatment
from payoff.methods.evaluating.contest import Blind, CostCurves, best_first
from payoff.methods.evaluating.judged import Judged
from payoff.questions.predict.evaluate_presenting import sheets as sheets
from payoff.questions.predict.evaluate_presenting.wording import error_of_the_mean, outcome, setting, yardstick
from payoff.questions.predict.presenting import groups, quality, ranking
from payoff.questions.predict.presenting.confusion import confusion_sheets
from payoff.results import charts
from payoff.results.page import Bar, Bars, Block, Chart, Page, Section, Tile
from payoff.results.result import Result


def evaluation_page(
    judged: Sequence[Judged],
    blind: Sequence[Blind],
    costs: CostCurves | None,
    treated: Sequence[tuple[Judged, Treatment]],
    result: Result,
) -> Page:
    ordered, trial = best_first(judged), judged[0].trial
    curves = _curves(ordered)
    lead: list[Block] = curves[:2]
    if trial.has_money:
        lead, curves = [_profit_chart(ordered), _profit_bars(ordered, blind)], lead + curves[2:]
    else:
        curves = curves[2:]
    wins: list[Block] = [sheets.budgets_sheet(trial, result.tables["budgets"])]
    if costs:
        wins += [_cost_chart(costs, ordered), sheets.ranges_sheet(costs, trial.has_money)]
    matrices = [
        replace(block, title=f"{block.title}: {words.shortened(each.name, 24)}")
        for each in (() if trial.is_number else ordered)
        for block in confusion_sheets(each.cells, trial.target, trial.terms.action, setting(each))
    ]
    by_group = [block for each, one in treated for block in groups.group_blocks(one, f"Under {each.name}")]
    sections = [
        Section("How well it predicts", [sheets.scores_sheet(ordered, blind), *curves]),
        Section("Which score wins, and when" if len(judged) > 1 else "When it is of use", wins),
        Section("By group", by_group),
        Section("Whom it selects", matrices),
        Section("Tenth by tenth", [sheets.decile_sheet(each) for each in ordered]),
    ]
    return Page(_tiles(ordered[0], blind), lead, [section for section in sections if section.blocks])


def _tiles(best: Judged, blind: Sequence[Blind]) -> list[Tile]:
    trial, measures = best.trial, best.measures
    tiles = []
    if trial.has_money:
        blanket, gain = yardstick(best, blind)
        tiles.append(Tile(f"Gain over {blanket.name}", words.rounded(gain.value), gain.span()))
    if trial.is_number:
        return [
            *tiles,
            Tile("RMSE", words.rounded(measures["rmse"].value), f"{words.rounded(error_of_the_mean(trial))} with none"),
            Tile("MAE", words.rounded(measures["mae"].value), measures["mae"].span()),
            Tile("Mean overshoot", words.rounded(measures["bias"].value), measures["bias"].span()),
        ]
    return [
        *tiles,
        Tile("AUC", f"{measures['auc'].value:.3f}", f"{measures['auc'].span()}; chance gives 0.5"),
        Tile("Lift in the top 10%", words.number(measures["lift"].value, 2), "chance gives 1"),
        Tile("Base rate", words.percent(trial.mean), outcome(trial)),
    ]


def _curves(ordered: Sequence[Judged]) -> list[Block]:
    ledger = ordered[0].trial.ledger
    truth, weights = ledger.truth, ledger.sampling.weights
    if ordered[0].trial.is_number:
        return [
            replace(chart, title=f"{chart.title}: {each.name}")
            for each in ordered
            for chart in quality.number_charts(truth, each.score.values, weights)
            if isinstance(chart, Chart)
        ]
    stated = {each.name: each.score.values for each in ordered if each.score.kind == "probability"}
    calibration = [ranking.calibration_chart(truth, stated, weights)] if stated else []
    return [*quality.ranking_charts({each.name: each.ranking for each in ordered}), *calibration]


def _profit_chart(ordered: Sequence[Judged]) -> Chart:
    best, ledger, shares = ordered[0], ordered[0].trial.ledger, np.linspace(0, 1, 201)
    gains, rows = ledger.sampling.weights * ledger.gains, shares * ledger.population
    return Chart(
        "Profit curve",
        f"The list by {best.name} stops after {words.count(best.outcomes['targeted'].value, 'row')}, {best.policy}. "
        "A curve's peak is hindsight. The dashed line is a random order.",
        charts.line_chart(
            {each.name: (rows, each.best_first.totals(gains, shares)) for each in ordered},
            charts.Axis("Rows acted on, best first"),
            charts.Axis("Profit"),
            reference=([0, rows[-1]], [0, gains.sum()]),
        ),
    )


def _profit_bars(ordered: Sequence[Judged], blind: Sequence[Blind]) -> Bars:
    ledger = ordered[0].trial.ledger
    policies = [(each.name, each.outcomes["targeted"].value, each.earnings) for each in ordered]
    policies += [(each.name.capitalize(), each.targeted, each.earnings) for each in blind]
    bars = []
    for name, targeted, earnings in sorted(policies, key=lambda policy: -policy[2].value):
        profit, is_best = ledger.estimate(earnings), earnings is ordered[0].earnings
        text, note = words.rounded(profit.value), words.count(targeted, "row")
        bars.append(Bar(name, profit.value, text, note, profit.low, profit.high, highlight=is_best))
    return Bars("What each would have earned", "The gain over doing nothing, with its 95% interval.", bars)


def _cost_chart(costs: CostCurves, ordered: Sequence[Judged]) -> Chart:
    lines = {each.name: (costs.break_evens, costs.saved[each.name].clip(-0.1)) for each in ordered}
    return Chart(
        "Savings at other costs",
        "The share of the cost of mistakes that a score saves, against acting on all or on none. "
        "Losses are cut off at 10%.",
        charts.line_chart(
            lines,
            charts.share_axis("Break-even probability"),
            charts.share_axis("Cost saved"),
            reference=(costs.break_evens[[0, -1]], [0, 0]),
        ),
    )
