"""A trial's result: its figures, tables and page."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.causal.experiments.checks import ALARM, p_text
from payoff.methods.causal.experiments.reading import Readout
from payoff.methods.causal.experiments.subgroups import Breakdown
from payoff.questions.cause.experiment_presenting import wording as said
from payoff.questions.cause.experiment_presenting.contrasts import contrast_record, p_cell, relative_text
from payoff.questions.cause.presenting import Scale, resting_on
from payoff.results.forest_plot import forest_plot
from payoff.results.page import Block, Chart, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.table import Table

_MOST_BALANCE_ROWS = 15


def present_readout(readout: Readout, tables: Sequence[Table]) -> Result:
    lead, labels = said.leading_arm(readout), readout.trial.arms.labels
    effect = readout.effects[lead]
    figures = {"effect": effect.estimate, "p_value": Estimate(effect.p_value), "rows": Estimate(readout.rows.sum())}
    if effect.relative:
        figures["relative_effect"] = effect.relative
    if readout.split.p_value is not None:
        figures["split_p_value"] = Estimate(readout.split.p_value)
    if profit := readout.profit:
        figures |= {"profit": profit.total, "profit_per_treated_row": profit.total.times(1 / profit.treated)}
    records: dict[str, list[dict[str, Any]]] = {
        "effects": [_effect_record(readout, place) for place in range(1, len(labels))],
        "arms": [
            {"arm": label, "rows": rows, "mean": mean}
            for label, rows, mean in zip(labels, readout.rows, readout.means.mean, strict=True)
        ],
        "balance": [asdict(each) for each in readout.balance],
    }
    summary: list[str | Sheet] = [_arms_sheet(readout)]
    for by in readout.breakdowns:
        summary += [said.subgroup_verdict(by), _subgroup_sheet(readout, by)]
        records.setdefault("variation", []).append({"column": by.column, "p_value": by.p_value})
        records.setdefault("subgroups", []).extend(
            {"column": by.column, "level": each.level, "arm": labels[each.arm], "rows": each.rows}
            | contrast_record(each.contrast)
            for each in by.subgroups
        )
    step = "Next: `payoff uplift` finds whom the treatment moves, from the same rows and their other columns."
    if any(finding.code == "sample-ratio" for finding in readout.findings):
        step = "Next: find why the split is not as planned before acting on this."
    elif not any(each.is_clear for each in readout.effects):
        step = "Next: `payoff assign --effect` says how many rows it takes to find an effect that matters to you."
    result = Result(said.headline(readout), figures, records, readout.findings, summary=summary, next_step=step)
    return resting_on(result, said.assumptions(readout), tables, lambda: _page(readout))


def _effect_record(readout: Readout, place: int) -> dict[str, Any]:
    record = {"arm": readout.trial.arms.labels[place], **contrast_record(readout.effects[place - 1])}
    if readout.profit:
        money = readout.profit.by_arm[place - 1]
        record |= {"profit_per_row": money.effect, "profit_low": money.low, "profit_high": money.high}
    return record


def _arms_sheet(readout: Readout) -> Sheet:
    scale, labels = Scale(readout.trial.outcome.is_rate), readout.trial.arms.labels
    header = ["Arm", "Rows", "Rate" if scale.is_rate else "Mean", scale.heading("Effect"), "95%", "Relative", "p"]
    rows = [
        [label, f"{n:,}", scale.level(mean)]
        for label, n, mean in zip(labels, readout.rows, readout.means.mean, strict=True)
    ]
    for row, each in zip(rows[1:], readout.effects, strict=True):
        relative = relative_text(each.relative, span=readout.profit is None)
        row += [scale.change(each.effect), scale.span(each.estimate), relative, p_cell(each.p_value)]
    if readout.profit:
        header.append("Profit a row")
        for row, each in zip(rows[1:], readout.profit.by_arm, strict=True):
            row.append(f"{Scale().change(each.effect)} ({each.estimate.span(2)})")
    rows[0] += [""] * (len(header) - len(rows[0]))
    adjusted = f", adjusted for {words.listed(readout.covariates)}" if readout.covariates else ""
    return Sheet("The arms", f"{readout.trial.outcome.name} in each arm against {labels[0]}{adjusted}.", header, rows)


def _subgroup_sheet(readout: Readout, by: Breakdown) -> Sheet:
    scale = Scale(readout.trial.outcome.is_rate)
    return sheet(
        "In figures",
        "Rows count the arm and the control.",
        by.subgroups,
        {
            f"{by.column} ": lambda each: each.level,
            "Arm": lambda each: readout.trial.arms.labels[each.arm],
            "Rows": lambda each: f"{each.rows:,}",
            scale.heading("Effect"): lambda each: scale.change(each.contrast.effect),
            "95%": lambda each: scale.span(each.contrast.estimate),
            "p": lambda each: p_cell(each.contrast.p_value),
        },
    )


def _page(readout: Readout) -> Page:
    control, *others = readout.trial.arms.names
    scale, name, lead = Scale(readout.trial.outcome.is_rate), readout.trial.outcome.name, said.leading_arm(readout)
    effect, profit = readout.effects[lead], readout.profit
    tiles = [
        Tile(control, scale.level(readout.means.mean[0]), f"{name}, in {words.count(readout.rows[0], 'row')}"),
        Tile(
            others[lead], scale.level(readout.means.mean[lead + 1]), f"in {words.count(readout.rows[lead + 1], 'row')}"
        ),
        Tile(scale.heading("Effect"), scale.change(effect.effect), scale.span(effect.estimate)),
    ]
    chart = forest_plot(others, [scale.drawn(each.estimate) for each in readout.effects], scale.axis("Effect"))
    sentence = f"Against {control}. A range that crosses the dashed line could be chance."
    blocks: list[Block] = [Chart(f"Effect on {name}", sentence, chart, wide=profit is None)]
    if profit:
        tiles.append(Tile("Profit", words.rounded(profit.total.value), profit.total.span()))
        chart = forest_plot(others, [each.estimate for each in profit.by_arm], Scale().axis("Profit a row"))
        blocks.append(Chart("Profit", f"What a row earns after costs, over what it would in {control}.", chart))
    sections = [_subgroups(readout, by) for by in readout.breakdowns if by.subgroups]
    return Page(tiles, [*blocks, _arms_sheet(readout)], [*sections, _checks(readout)])


def _subgroups(readout: Readout, by: Breakdown) -> Section:
    scale, arms = Scale(readout.trial.outcome.is_rate), readout.trial.arms.names
    charts: list[Block] = []
    for arm in sorted({each.arm for each in by.subgroups}):
        own = [each for each in by.subgroups if each.arm == arm]
        estimates = [scale.drawn(each.contrast.estimate) for each in own]
        chart = forest_plot([each.level for each in own], estimates, scale.axis("Effect"))
        charts.append(Chart(arms[arm], f"Against {arms[0]}, in each subgroup.", chart, wide=len(arms) == 2))
    return Section(f"By {by.column}", [*charts, _subgroup_sheet(readout, by)], said.subgroup_verdict(by))


def _checks(readout: Readout) -> Section:
    split, trial = readout.split, readout.trial
    if split.p_value is None:
        intro = "The split was not checked, since no --share was given."
    else:
        fits = "do not fit" if split.p_value < ALARM else "fit"
        intro = f"The arms' sizes {fits} {split.against} ({p_text(split.p_value)})."
    sampled = (
        f" Checked on {len(trial.sampled):,} rows drawn at random." if len(trial.sampled) < len(trial.table) else ""
    )
    table = sheet(
        "Are the arms alike?",
        f"The widest gap between an arm and the rest, in standard deviations, least alike first.{sampled}",
        readout.balance[:_MOST_BALANCE_ROWS],
        {
            "Column": lambda each: each.column,
            "Gap": lambda each: f"{each.gap:.3f}",
            "Verdict": lambda each: "differs beyond chance" if each.p_value < ALARM else "alike",
        },
    )
    return Section("Was the trial fair?", [table] if readout.balance else [], intro)
