"""Compare treated rows with untreated rows like them, by a model of the treatment and one of the outcome."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from payoff import words
from payoff.arrays import Floats, Mask
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.encoding import fit_encoder
from payoff.learning.learners import boosting, piecewise
from payoff.learning.lessons import Contestant, Examples
from payoff.learning.level_rates import coded_features
from payoff.learning.problem import task_of
from payoff.learning.race import Course, run_race
from payoff.learning.splits import shuffled_splits
from payoff.learning.tasks import Binary, Task
from payoff.measures.intervals import Estimate
from payoff.measures.probabilities import sigmoid
from payoff.measures.reweighting import Sensitivity, effective_rows, sensitivity, tilted, weighted_gap
from payoff.methods.causal.effects.balance import Gap, aspects, gaps, main_terms
from payoff.methods.causal.effects.study import Study

FEWEST_ROWS = 20
# A row has no like on the other side where its own side outnumbers that one by this much, and by more than usual.
_LONELY_ODDS = 30
_MOST_LONELY, _MOST_LONELY_FOR_ALL = 0.25, 0.02
FAIR_GAP = 0.25
# With few rows on a side the luck of the folds moves the estimate, so predictions are averaged over several deals.
_DEALS, _FEW_ON_A_SIDE = 3, 1000
_SMALL_TABLE = 30_000


@dataclass(frozen=True)
class Adjustment:
    # On the treated; and on all rows, where the untreated have their like among the treated too.
    effect: Estimate
    error: float
    on_all: Estimate | None
    propensity: Floats
    compared: Mask
    effective_untreated: float
    balance: list[Gap]
    sensitivity: Sensitivity
    findings: list[Finding]

    @property
    def robustness(self) -> float:
        return self.sensitivity.share_to_move(abs(self.effect.value))

    @property
    def interval_robustness(self) -> float:
        return self.sensitivity.share_to_move(max(self.effect.low or 0, -(self.effect.high or 0)))


def adjust(study: Study, executor: Executor) -> Adjustment:
    treated, outcome, groups = study.treated, study.outcome, study.groups
    _check_size(study)
    _check_separation(study)
    encoder = fit_encoder(study.rows, study.control_fields(), logs=False)
    features = encoder.encode(study.rows)
    is_small = len(treated) <= _SMALL_TABLE
    is_redealt = is_small and np.bincount(treated).min() <= _FEW_ON_A_SIDE
    seeds = random_stream(study.seed, "deals").integers(2**31, size=_DEALS if is_redealt else 1)
    # The weighting mends the models' small errors, so slower boosting would not move the estimate.
    trees = replace(boosting.LEARNER, settings={"pace": 2.5, "border_count": 64, "depth": 4 if is_small else 6})
    blend = Contestant("blend", (trees, piecewise.LEARNER))
    deals = {seed: shuffled_splits(treated.astype(int), groups, seed) for seed in seeds.tolist()}

    def held_out(task: Task, truth: Floats, teachers: Mask) -> Floats:
        examples = Examples(features, truth, 1.0 * teachers)
        courses = [Course(task, examples, deal, seed, groups, coded_features(encoder)) for seed, deal in deals.items()]
        raw = np.mean([run_race(course, blend, executor).held_out for course in courses], axis=0)
        return sigmoid(raw) if isinstance(task, Binary) else raw

    propensity = held_out(Binary(), 1.0 * treated, np.ones(len(treated), bool)).clip(1e-9, 1 - 1e-9)
    odds, usual = propensity / (1 - propensity), treated.sum() / (~treated).sum()
    compared = odds < _LONELY_ODDS * max(usual, 1)
    weights = np.where(treated, 1, odds) * compared
    findings = _check_overlap(study, compared, effective_rows(weights[~treated]))

    untreated = held_out(task_of(study.target), outcome, ~treated)
    # Both models shrink toward the mean, which leaves a bias. Matching their main terms as well removes most of it.
    terms = [untreated, *main_terms(study, untreated, min(effective_rows(weights[~treated]), treated.sum()))]
    weights = weights * treated + tilted(weights * ~treated, terms, weights * treated)
    effective = effective_rows(weights[~treated])
    effect, error = weighted_gap(outcome - untreated, treated, weights, groups)
    on_all = None
    if np.mean(~compared | (odds < min(usual, 1) / _LONELY_ODDS)) <= _MOST_LONELY_FOR_ALL:
        with_it = held_out(task_of(study.target), outcome, treated)
        chance = np.where(treated, propensity, 1 - propensity).clip(min(usual, 1 / usual) / _LONELY_ODDS)
        surprise = outcome - np.where(treated, with_it, untreated)
        one, other = (tilted(side / chance, [with_it, *terms], np.ones(len(side))) for side in (treated, ~treated))
        on_all, _ = weighted_gap(surprise, treated, one + other, groups, with_it - untreated)

    balance = gaps(study, weights)
    # Chance alone leaves gaps of about this size.
    noise = np.sqrt(1 / treated.sum() + 1 / effective)
    if uneven := list(dict.fromkeys(gap.column for gap in balance if abs(gap.after) > max(FAIR_GAP, 2 * noise))):
        message = (
            f"After weighting, the two sides still differ in {words.listed(uneven)}, "
            "so the estimate leans on the model of the outcome."
        )
        findings.append(Finding("imbalance", message, tuple(uneven)))
    hidden = sensitivity(outcome - untreated, treated, weights)
    return Adjustment(effect, error, on_all, propensity, compared, effective, balance, hidden, findings)


def _check_size(study: Study) -> None:
    if not study.controls:
        raise InputError(
            "there is no other column to adjust for, so the difference would only be a correlation. "
            "Add what decided who was treated; if chance did, use `payoff experiment`."
        )
    sizes = np.bincount(study.treated)
    if sizes.min() < FEWEST_ROWS:
        raise InputError(
            f"{sizes[1]:,} rows are treated and {sizes[0]:,} are not. Adjusting needs {FEWEST_ROWS} of each: "
            "give more rows."
        )
    if study.group and study.groups is not None:
        fewest = min(len(np.unique(study.groups[side])) for side in (study.treated, ~study.treated))
        if fewest < 5:
            raise InputError(
                f"one side lies in only {words.count(fewest, 'value')} of {study.group.name}, so the treatment "
                "cannot be told from those groups' own differences. Add --time to compare before and after."
            )


def _check_separation(study: Study) -> None:
    """The overlap check would refuse this too, but only after models that are slowest where one column tells all."""
    for field in study.control_fields():
        for _, values in aspects(field):
            treated, untreated = values[study.treated], values[~study.treated]
            if treated.min() > untreated.max() or treated.max() < untreated.min():
                raise _no_overlap("100% of the treated rows have no untreated rows like them", field.name)


def _no_overlap(reason: str, column: str) -> InputError:
    return InputError(
        f"{reason}, so no adjustment can compare the two sides. They differ most in {column}. If that only "
        f"records or follows the treatment, pass {words.flag('after', column)}; if a cutoff in it decided "
        "who was treated, use --running and --cutoff."
    )


def _check_overlap(study: Study, compared: Mask, effective: float) -> list[Finding]:
    lonely = study.treated & ~compared
    share = lonely.sum() / study.treated.sum()
    if share > _MOST_LONELY or effective < FEWEST_ROWS / 2:
        reason = (
            f"{words.percent(share)} of the treated rows have no untreated rows like them"
            if share > _MOST_LONELY
            else f"only about {effective:.0f} untreated rows are like the treated"
        )
        raise _no_overlap(reason, gaps(study, np.ones(len(compared)))[0].column)
    if not share:
        return []
    message = (
        f"Left out {words.count(int(lonely.sum()), 'treated row')} ({words.percent(share)}) with almost no "
        "untreated rows like them. The effect is that on the rest."
    )
    return [Finding("poor-overlap", message)]
