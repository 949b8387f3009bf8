"""Who the model says is moved most and least, and what the trial measured for them."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Mask
from payoff.measures.bins import OTHER, bin_field
from payoff.measures.intervals import Estimate
from payoff.measures.qini import group_effect, share_ahead
from payoff.methods.causal.uplift.campaign import Campaign

_BINS, _LEVELS, _MOST_TRAITS = 3, 12, 3
_FEWEST_ROWS = 50
# How much commoner than overall a trait must be, as a share of the group, to describe it.
_MARKED = 0.12


@dataclass(frozen=True)
class Trait:
    column: str
    value: str
    share: float
    overall: float


@dataclass(frozen=True)
class Group:
    name: str
    share: float
    predicted: float
    measured: Estimate
    traits: tuple[Trait, ...] = ()


def deciles(campaign: Campaign) -> list[Group]:
    """Tied rows stay together, so there may be fewer than ten."""
    places = (10 * share_ahead(campaign.ranking, campaign.ledger.sampling.weights)).astype(int)
    return [_group(campaign, str(place + 1), places == place) for place in np.unique(places)]


def contrasting_groups(campaign: Campaign) -> list[Group]:
    """The top fifth; and those whom even their best arm puts off or, if that is none or all, the bottom fifth."""
    if not (campaign.tells_rows_apart and campaign.qini.is_clearly_positive):
        return []
    ahead, put_off = share_ahead(campaign.ranking, campaign.ledger.sampling.weights), campaign.ranking < 0
    helped = (ahead < 0.2) & ~put_off
    groups = {"least put off": ahead < 0.2, "put off": ahead > 0.8}
    if helped.sum() >= _FEWEST_ROWS:
        worst = {"put off": put_off} if put_off.sum() >= _FEWEST_ROWS else {"least moved": ahead > 0.8}
        groups = {"persuadable": helped, **worst}
    return [
        _group(campaign, name, members, _traits(campaign, members))
        for name, members in groups.items()
        if members.sum() >= _FEWEST_ROWS
    ]


def _group(campaign: Campaign, name: str, members: Mask, traits: tuple[Trait, ...] = ()) -> Group:
    sampling = campaign.ledger.sampling
    predicted = campaign.direction * float(np.average(campaign.ranking, weights=sampling.weights * members))
    measured = group_effect(1.0 * members, campaign.scores, sampling)
    return Group(name, sampling.mean(1.0 * members), predicted, measured, traits)


def _traits(campaign: Campaign, members: Mask) -> tuple[Trait, ...]:
    weights, traits = campaign.ledger.sampling.weights, []
    for field in campaign.trial.problem.predictors:
        bins = bin_field(field.take(campaign.measured), _BINS if field.is_numeric else _LEVELS, _FEWEST_ROWS)
        inside, overall = (np.bincount(bins.places, each) / each.sum() for each in (weights * members, weights))
        best = int((inside - overall).argmax())
        if inside[best] - overall[best] > _MARKED and bins.labels[best] != OTHER:
            traits.append(Trait(field.name, bins.labels[best], float(inside[best]), float(overall[best])))
    return tuple(sorted(traits, key=lambda trait: trait.overall - trait.share)[:_MOST_TRAITS])
