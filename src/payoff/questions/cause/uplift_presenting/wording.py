"""A campaign in plain words."""

import numpy as np

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.causal.uplift.campaign import Campaign
from payoff.methods.causal.uplift.ledger import Standing
from payoff.methods.causal.uplift.people import Group


def policy_name(campaign: Campaign, standing: Standing) -> str:
    name = standing.name.capitalize()
    several = len(campaign.model.treatments) > 1
    return f"{name} ({campaign.model.treatments[standing.arm].label})" if several and standing.arm is not None else name


def in_units(campaign: Campaign, effect: Estimate) -> Estimate:
    """A change in a chance is given in percentage points."""
    return effect.times(100) if campaign.model.is_binary else effect


def unit(campaign: Campaign) -> str:
    outcome = campaign.model.outcome
    return f"percentage points of {outcome}" if campaign.model.is_binary else f"{outcome} a row"


def gain_noun(campaign: Campaign) -> str:
    return "profit" if campaign.has_money else f"gain in {campaign.trial.problem.target.column}"


def rival(campaign: Campaign) -> Standing:
    """The baseline within the limits that earns most or, if the model clearly beats it, the best that it does not."""
    allowed = [standing for standing in campaign.standings[1:] if standing.within_limits]
    unbeaten = [standing for standing in allowed if not standing.model_gain.is_clearly_positive]
    return max(unbeaten or allowed, key=lambda standing: round(standing.profit.value, 6))


def rows_by_arm(campaign: Campaign) -> list[int]:
    counts = np.bincount(campaign.arms[campaign.holdout.treated], minlength=len(campaign.model.treatments))
    return [int(count) for count in counts]


def headline(campaign: Campaign) -> str:
    lead = campaign.model.list_in_words(rows_by_arm(campaign), len(campaign.table))
    sentences = [lead, campaign.holdout.sentence(), *_the_money(campaign)]
    if not campaign.tells_rows_apart:
        sentences.append("The trial cannot tell who is moved more, so every row has its arm's average effect.")
    if not campaign.has_money:
        sentences.append("Add --value and --cost to weigh the effect against what it costs.")
    elif campaign.model.is_binary and campaign.model.value == "1":
        sentences.append(f"That counts each case of {campaign.model.outcome} as worth 1: --value gives its real worth.")
    return " ".join(filter(None, sentences))


def next_step(campaign: Campaign) -> str:
    if campaign.holdout.treated.any():
        return "Next: apply the saved model to later rows with `payoff score model.payoff NEW.csv`."
    if campaign.direction > 0 and any(each.negated().is_clearly_positive for each in campaign.average_effects):
        return (
            f"Next: the treatment lowers {campaign.model.outcome}, which was counted as a loss. "
            "If that is what it is for, as with churn, give --value a minus sign."
        )
    return "Next: `payoff experiment` reads the same trial, and bounds what the treatment does on average."


def _the_money(campaign: Campaign) -> list[str]:
    if not campaign.holdout.treated.any():
        some_pay = (campaign.ledger.decided.expected_values > 0).any()
        return ["No row that would pay is left within the limits." if some_pay else "No row is expected to pay."]
    profit, best = campaign.standings[0].profit, rival(campaign)
    earned, gain = f"Expected {gain_noun(campaign)} {profit}", best.model_gain
    if profit.value < 0:
        return [
            f"The model expects that to pay, but rows that had no say in it put the {gain_noun(campaign)} at {profit}, "
            "so the trial does not show that this pays."
        ]
    if not profit.is_clearly_positive:
        return [f"{earned}, so the trial does not show that this pays."]
    name = {
        "nobody": "treating nobody",
        "everybody": "treating everybody",
        "at random": "treating rows at random",
        "likeliest to respond": "treating the likeliest to respond",
    }[best.name]
    if best.arm is not None and len(campaign.model.treatments) > 1:
        name += f" with {campaign.model.treatments[best.arm].label}"
    if gain.is_clearly_positive:
        return [f"{earned}." if best.name == "nobody" else f"{earned}, {words.rounded(gain.value)} more than {name}."]
    if gain.negated().is_clearly_positive:
        return [f"{earned}.", f"That does not beat {name}, which earns {gain.negated()} more."]
    if abs(gain.value) < 1e-6 * abs(profit.value):
        return [f"{earned}, the same as {name}."]
    return [f"{earned}.", f"That does not clearly beat {name}: the difference is {gain}."]


def group_in_words(campaign: Campaign, group: Group) -> str:
    measured = group.measured if campaign.direction > 0 else group.measured.negated()
    doubt = ""
    if group.name == "put off" and not measured.negated().is_clearly_positive:
        doubt = " The trial does not confirm that they are put off."
    if group.name == "persuadable" and not measured.is_clearly_positive:
        doubt = " The trial does not confirm that they are moved."
    traits = [
        f"{trait.column} is {trait.value} for {words.percent(trait.share)} ({words.percent(trait.overall)} overall)"
        for trait in group.traits
    ]
    return (
        f"{group.name.capitalize()}, by the model: {words.percent(group.share)} of rows, with a measured effect of "
        f"{in_units(campaign, group.measured)} {unit(campaign)}.{doubt}"
        + (f" Among them, {words.listed(traits)}." if traits else "")
    )


def assumptions(campaign: Campaign) -> list[str]:
    trial, model = campaign.trial, campaign.model
    drawn = f"{trial.arms.column} was assigned at random, with the same chances for every row"
    if trial.propensity:
        drawn = f"{trial.arms.column} was assigned at random, with the chances in {trial.propensity}"
    elif trial.adjusted:
        drawn = (
            f"nothing but {words.listed(trial.adjusted)} swayed both {trial.arms.column} and the outcome, "
            "which the data cannot confirm"
        )
    priced = zip(trial.arms.names[1:], model.treatments, strict=True)
    costs = [f"{name} costs {each.cost}" for name, each in priced if each.cost != "0"]
    return [
        drawn,
        "the columns learned from were known before the treatment",
        "treating one row does not change another",
        "the rows to decide will respond as like rows did in the trial",
        f"each {'case' if model.is_binary else 'unit'} of {model.outcome} is worth {model.value}, and "
        + (words.listed(costs) or "treating is free"),
    ]
