"""What a way of choosing rows earns, measured on trial rows that had no say in it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.measures.intervals import Estimate, Sampling, interval
from payoff.measures.qini import share_ahead
from payoff.models.limits import Limits
from payoff.models.offers import Offers, find_rule, of_arms

# The folds teach one another, so their errors are not quite independent.
_STRETCH = 1.1

# Each row's treatment, and the share of the row that gets it.
Choice = tuple[Ints, Floats]
Chooser = Callable[[Offers], Choice]


@dataclass(frozen=True)
class Earnings:
    targeted: float
    spend: float
    value: float
    # What each trial row adds to the error of `value`.
    errors: Floats


@dataclass(frozen=True)
class Standing:
    name: str
    # The one treatment that it gives, for a baseline that gives any.
    arm: int | None
    targeted: float
    spend: float
    profit: Estimate
    model_gain: Estimate
    within_limits: bool = True


@dataclass(frozen=True)
class Ledger:
    """`decided` is scored by the saved model. `past` holds the measured trial rows, each scored by other folds."""

    decided: Offers
    past: Offers
    folds: tuple[Ints, ...]
    scores: Floats
    sampling: Sampling

    @property
    def population(self) -> float:
        return float(self.decided.weights.sum())

    def earnings(self, now: Choice, choose: Chooser) -> Earnings:
        """What the model expects of the rows chosen `now`, corrected by how rows chosen that way fared in the trial."""
        decided, past, (arms, share) = self.decided, self.past, now
        then_arms = np.zeros(len(past), np.int64)
        then: Floats = np.zeros(len(past))
        for rows in self.folds:
            # Each fold stands for all the rows, so that no limit ranks one fold's rows against another's.
            fold = past.take(rows)
            then_arms[rows], then[rows] = choose(
                replace(fold, weights=fold.weights * self.population / fold.weights.sum())
            )
        if not (then * past.value).any():
            then = 1.0 * past.eligible
        acted = decided.weights * share
        weights = past.weights * self.population / past.weights.sum()
        at_stake = float(weights @ (then * np.abs(past.value)))
        scale = float(acted @ np.abs(decided.value)) / at_stake if at_stake else 0.0
        surprise = then * past.value * of_arms(self.scores - past.effects, then_arms)
        value = acted @ of_arms(decided.expected_values, arms) + scale * weights @ surprise
        # A shorter list than the folds chose is not known as well, row for row, as theirs.
        errors = max(scale, scale**0.5) * surprise * self.population / past.weights.sum()
        return Earnings(float(acted.sum()), float(acted @ of_arms(decided.costs, arms)), float(value), errors)

    def estimate(self, value: float, errors: Floats) -> Estimate:
        return interval(value, self.sampling.deviations(errors), stretch=_STRETCH)

    def standings(self, now: Choice, limits: Limits, kept: float) -> list[Standing]:
        """The model, then its baselines. `kept` is the share of each list that is left after a holdout."""

        def by_model(offers: Offers) -> Choice:
            arms, act = find_rule(offers, limits).chosen(offers)
            return arms, kept * act

        ours = self.earnings(now, by_model)
        reach = min(ours.targeted / kept / self.population, 1)

        def standing(name: str, choose: Chooser | None, *, fits: bool = True) -> Standing:
            theirs, arm = ours, None
            if choose is not None:
                arms, share = choose(self.decided)
                theirs = self.earnings((arms, kept * share), lambda offers: _thinned(choose(offers), kept))
                arm = int(arms[0]) if share.any() else None
            gain = self.estimate(ours.value - theirs.value, ours.errors - theirs.errors)
            return Standing(
                name, arm, theirs.targeted, theirs.spend, self.estimate(theirs.value, theirs.errors), gain, fits
            )

        all_fit = bool(_share_that_fits(self.decided, _everybody(self.decided), limits) == 1)
        return [
            standing("model", None),
            standing("nobody", lambda offers: _thinned(_everybody(offers), 0)),
            standing("everybody", _everybody, fits=all_fit),
            *([] if all_fit else [standing("at random", lambda offers: _at_random(offers, limits))]),
            standing("likeliest to respond", lambda offers: _likeliest(offers, reach, limits)),
        ]


def _thinned(choice: Choice, share: float) -> Choice:
    return choice[0], choice[1] * share


def _with_arm(offers: Offers, arm: int) -> Choice:
    return np.full(len(offers), arm), 1.0 * offers.eligible


def _everybody(offers: Offers) -> Choice:
    return _with_arm(offers, int((offers.weights @ offers.expected_values).argmax()))


def _share_that_fits(offers: Offers, choice: Choice, limits: Limits) -> float:
    acted = offers.weights * choice[1]
    return float(limits.share_that_fits(acted.sum(), acted @ of_arms(offers.costs, choice[0]), offers.weights.sum()))


def _at_random(offers: Offers, limits: Limits) -> Choice:
    """The one arm that earns most when it goes to as many rows as fit."""
    totals = offers.weights @ offers.expected_values
    fits = np.array([_share_that_fits(offers, _with_arm(offers, arm), limits) for arm in range(len(totals))])
    best = int((fits * totals).argmax())
    return _thinned(_with_arm(offers, best), fits[best])


def _likeliest(offers: Offers, reach: float, limits: Limits) -> Choice:
    """As many rows as the model takes, or as fit, in order of their predicted outcome. Tied rows share the place."""
    arms, fitting = _at_random(offers, limits)
    reach = min(reach, float(fitting.max()))
    ahead = share_ahead(offers.response, offers.weights)
    _, tie = np.unique(ahead, return_inverse=True)
    width = (np.bincount(tie, offers.weights) / offers.weights.sum())[tie]
    choice = arms, offers.eligible * np.clip((reach - ahead) / width + 0.5, 0, 1)
    return _thinned(choice, _share_that_fits(offers, choice, limits))
