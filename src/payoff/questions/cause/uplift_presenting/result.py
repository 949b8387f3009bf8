"""A campaign as a Result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from payoff import words
from payoff.findings import Finding
from payoff.learning.encoding import preparation
from payoff.learning.roles import column_records
from payoff.measures.intervals import Estimate
from payoff.methods.auditing.shift import population_shift
from payoff.methods.causal.uplift.campaign import Campaign
from payoff.methods.causal.uplift.people import Group, contrasting_groups, deciles
from payoff.models.offers import ineligible_rows
from payoff.questions.cause.uplift_presenting import wording as said
from payoff.questions.cause.uplift_presenting.page import campaign_page, effects_sheet
from payoff.results.page import Sheet, sheet
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows

Records = list[dict[str, Any]]


def present_campaign(campaign: Campaign, inputs: Sequence[Table]) -> Result:
    problem, model, holdout, ours = campaign.trial.problem, campaign.model, campaign.holdout, campaign.standings[0]
    added = holdout.marked(model.row_columns(campaign.ledger.decided, campaign.arms, holdout.treated))
    rows, groups, tenths = Rows(added, campaign.table), contrasting_groups(campaign), deciles(campaign)
    prepared, assumptions = preparation(model.encoder, problem.impute), said.assumptions(campaign)
    result = Result(
        headline=said.headline(campaign),
        figures={
            "profit": ours.profit,
            "profit_per_row": ours.profit.times(1 / len(campaign.table)),
            "targeted": Estimate(round(ours.targeted)),
            "spend": Estimate(round(ours.spend, 8)),
            "qini": campaign.qini,
            "rows": Estimate(len(campaign.table)),
        },
        tables={
            "effects": _effect_records(campaign),
            "baselines": _baseline_records(campaign),
            "deciles": [{"decile": int(group.name), **_group_record(group)} for group in tenths],
            "groups": [
                {"name": group.name, **_group_record(group), "traits": [vars(trait) for trait in group.traits]}
                for group in groups
            ],
            "models": _model_records(campaign),
            "columns": [
                {**column, "prepared": prepared.get(column["name"], "")}
                for column in column_records(problem.table, problem.roles)
            ],
            "assumptions": [{"assumption": assumption} for assumption in assumptions],
        },
        findings=[*_findings(campaign, inputs), *rows.findings()],
        provenance={
            "inputs": [table.source for table in inputs],
            "target": problem.target.column,
            "positive": None if problem.is_number else problem.target.labels[1],
            "treatment": campaign.trial.arms.column,
            "control": model.control,
            "validation": problem.splits.description,
        },
        model=model,
        row_table=rows,
        summary=[
            effects_sheet(campaign),
            _baseline_sheet(campaign),
            *(said.group_in_words(campaign, group) for group in groups),
            f"This assumes that {'; '.join(assumptions)}.",
        ],
        next_step=said.next_step(campaign),
    )
    return replace(result, page=lambda: campaign_page(campaign, result, groups, tenths, inputs))


def _findings(campaign: Campaign, inputs: Sequence[Table]) -> list[Finding]:
    problem = campaign.trial.problem
    findings = [*problem.findings, *campaign.holdout.findings()]
    if not campaign.tells_rows_apart:
        message = (
            "On rows held out, the columns do not tell who is moved more, so each arm has one common effect. "
            "A larger trial or other columns may change that."
        )
        findings.append(Finding("no-signal", message))
    findings += ineligible_rows(campaign.table, campaign.ledger.decided, campaign.model.columns)
    if problem.new is not None:
        columns = [field.column for field in problem.predictors]
        findings += campaign.model.encoder.surprises(problem.new)
        findings += population_shift(problem.history, problem.new, columns, problem.seed, problem.weights).findings
    return findings + list(dict.fromkeys(finding for table in inputs for finding in table.all_findings()))


def _ends(estimate: Estimate, name: str, prefix: str = "") -> dict[str, float | None]:
    return {name: estimate.value, f"{prefix}low": estimate.low, f"{prefix}high": estimate.high}


def _group_record(group: Group) -> dict[str, Any]:
    return {"share": group.share, "predicted": group.predicted, **_ends(group.measured, "effect")}


def _effect_records(campaign: Campaign) -> Records:
    arms = campaign.trial.arms
    by_arm = zip(arms.labels[1:], arms.sizes()[1:], campaign.average_effects, said.rows_by_arm(campaign), strict=True)
    return [
        {"arm": label, "rows": size, **_ends(effect, "effect"), "targeted": targeted}
        for label, size, effect, targeted in by_arm
    ]


def _baseline_records(campaign: Campaign) -> Records:
    return [
        {
            "name": standing.name,
            "arm": None if standing.arm is None else campaign.model.treatments[standing.arm].label,
            "targeted": round(standing.targeted),
            "spend": standing.spend,
            **_ends(standing.profit, "profit"),
            "profit_per_row": standing.profit.value / len(campaign.table),
            **_ends(standing.model_gain, "model_gain", "model_gain_"),
            "within_limits": standing.within_limits,
        }
        for standing in campaign.standings
    ]


def _model_records(campaign: Campaign) -> Records:
    """How much of the spread in each arm's effects comes from each estimator."""
    records = []
    for treatment, arm in zip(campaign.model.treatments, campaign.effects.arms, strict=True):
        spreads = arm.mix.weights * [racer.held_out.std() for racer in arm.racers]
        records += [
            {"arm": treatment.label, "name": racer.name, "share": spread / (spreads.sum() or 1)}
            for racer, spread in zip(arm.racers, spreads, strict=True)
        ]
    return records


def _baseline_sheet(campaign: Campaign) -> Sheet:
    return sheet(
        "",
        "",
        campaign.standings,
        {
            "Policy": lambda each: said.policy_name(campaign, each),
            "Rows": lambda each: f"{each.targeted:,.0f}",
            "Profit" if campaign.has_money else "Gain": lambda each: words.rounded(each.profit.value),
            "95% interval": lambda each: each.profit.span(),
            "Note": lambda each: "" if each.within_limits else "over the limit",
        },
    )
