"""The report of a campaign."""

from collections.abc import Sequence

import numpy as np

from payoff import words
from payoff.measures.qini import qini_curve
from payoff.methods.causal.uplift.campaign import Campaign
from payoff.methods.causal.uplift.people import Group
from payoff.questions.cause.uplift_presenting import wording as said
from payoff.questions.predict.presenting.learning import data_section
from payoff.results import charts
from payoff.results.page import Bar, Bars, Block, Chart, Page, Prose, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.table import Table

_CURVE_POINTS = 101


def campaign_page(
    campaign: Campaign, result: Result, groups: Sequence[Group], tenths: Sequence[Group], inputs: Sequence[Table]
) -> Page:
    people: list[Block] = [effects_sheet(campaign)]
    if groups:
        described = [said.group_in_words(campaign, each) for each in groups]
        people.append(Prose("Who is moved most, and least", described, wide=False))
    if len(tenths) > 1:
        people.append(_decile_bars(campaign, tenths))
    measured = (
        f"Measured on {words.count(len(campaign.measured), 'trial row')} by "
        f"{campaign.trial.problem.splits.description}, each ranked by a model that had not seen it."
    )
    assumed = [f"It assumes that {assumption}." for assumption in said.assumptions(campaign)]
    sections = [
        Section("Whom the treatment moves", people, measured),
        Section("What this rests on", [Prose("", assumed)]),
        Section("The estimators raced", [_models_sheet(result)]),
        data_section(inputs, result.tables["columns"]),
    ]
    return Page(_tiles(campaign), [_qini_chart(campaign), _baseline_bars(campaign)], sections)


def effects_sheet(campaign: Campaign) -> Sheet:
    arms = campaign.trial.arms
    effects, given = [said.in_units(campaign, each) for each in campaign.average_effects], said.rows_by_arm(campaign)
    return sheet(
        "Each treatment's average effect",
        f"In {said.unit(campaign)}, against {words.count(arms.sizes()[0], 'row')} with {arms.labels[0]}.",
        range(len(effects)),
        {
            "Treatment": lambda arm: arms.labels[arm + 1],
            "Trial rows": lambda arm: f"{arms.sizes()[arm + 1]:,}",
            "Effect, points" if campaign.model.is_binary else "Effect": lambda arm: words.rounded(effects[arm].value),
            "95% interval": lambda arm: effects[arm].span(),
            "Give it to": lambda arm: f"{given[arm]:,}",
        },
    )


def _tiles(campaign: Campaign) -> list[Tile]:
    ours, gain = campaign.standings[0], said.rival(campaign).model_gain
    spend = f", for {words.rounded(ours.spend)}" if ours.spend else ""
    return [
        Tile(f"Expected {said.gain_noun(campaign)}", words.rounded(ours.profit.value), ours.profit.span()),
        Tile("Gain over the closest baseline", words.rounded(round(gain.value, 6)), gain.span()),
        Tile("Rows to treat", f"{ours.targeted:,.0f}", f"of {len(campaign.table):,}{spend}"),
        Tile("Qini, per 1,000 rows", words.rounded(1000 * campaign.qini.value), campaign.qini.times(1000).span()),
    ]


def _qini_chart(campaign: Campaign) -> Chart:
    shares, gained = qini_curve(
        campaign.ranking, campaign.direction * campaign.scores, campaign.ledger.sampling.weights
    )
    grid = np.linspace(0, 1, _CURVE_POINTS)
    verdict = "clearly better" if campaign.qini.is_clearly_positive else "not clearly better"
    change = "Extra" if campaign.direction > 0 else "Less"
    spec = charts.line_chart(
        {"Model": (grid, 1000 * np.interp(grid, shares, gained))},
        charts.share_axis("Rows treated, most moved first"),
        charts.Axis(f"{change} {campaign.trial.problem.target.column} per 1,000 rows"),
        reference=([0, 1], [0, 1000 * gained[-1]]),
    )
    return Chart("Qini curve", f"The model's order is {verdict} than a random one, the dashed line.", spec)


def _baseline_bars(campaign: Campaign) -> Bars:
    bars = [
        Bar(
            said.policy_name(campaign, each),
            each.profit.value,
            words.rounded(each.profit.value),
            words.count(each.targeted, "row") + ("" if each.within_limits else ", over the limit"),
            each.profit.low,
            each.profit.high,
            highlight=each.name == "model",
        )
        for each in campaign.standings
    ]
    sentence = f"The {said.gain_noun(campaign)} over treating nobody, with 95% intervals."
    return Bars("Beside simpler policies", sentence, bars)


def _decile_bars(campaign: Campaign, tenths: Sequence[Group]) -> Bars:
    bars = []
    for group in tenths:
        effect = said.in_units(campaign, group.measured)
        predicted = words.rounded(group.predicted * (100 if campaign.model.is_binary else 1))
        note = f"predicted {predicted}"
        bars.append(
            Bar(f"Decile {group.name}", effect.value, words.rounded(effect.value), note, effect.low, effect.high)
        )
    sentence = f"The measured effect of each row's best treatment, in {said.unit(campaign)}, with 95% intervals."
    return Bars("Effect by decile", sentence, bars)


def _models_sheet(result: Result) -> Sheet:
    return sheet(
        "",
        "Each estimator's share in how an arm's effect varies from row to row. Where all are 0, held-out rows bore "
        "none of them out, and the arm has one common effect.",
        result.tables["models"],
        {
            "Treatment": lambda model: model["arm"],
            "Estimator": lambda model: model["name"],
            "Share": lambda model: words.percent(model["share"]),
        },
    )
