"""Read a trial: each arm's effect, the money, the subgroups and the checks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.arm_means import ArmMeans, Design, arm_means
from payoff.measures.contrasts import Caution, Contrast, contrast
from payoff.measures.intervals import Estimate
from payoff.methods.causal.arms import Balance, holdout_columns
from payoff.methods.causal.experiments.checks import Split, check_attrition, check_balance, check_split
from payoff.methods.causal.experiments.covariates import with_covariates
from payoff.methods.causal.experiments.subgroups import Breakdown, break_down
from payoff.methods.causal.experiments.trial import TrialRows, check_sizes, read_trial
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table

PLANNED_ROWS = 10_000


@dataclass(frozen=True)
class Profit:
    # A row's, for each arm after the control.
    by_arm: list[Contrast]
    # Over all the rows outside the control, against treating them as the control was.
    total: Estimate
    treated: int


@dataclass(frozen=True)
class Readout:
    trial: TrialRows
    rows: Floats
    means: ArmMeans
    caution: Caution
    # For each arm after the control.
    effects: list[Contrast]
    profit: Profit | None
    covariates: list[str]
    breakdowns: list[Breakdown]
    split: Split
    balance: list[Balance]
    is_campaign: bool
    findings: list[Finding]


def read_experiment(table: Table, results: Table | None, options: dict[str, Any]) -> Readout:
    def columns(*named_by: str) -> list[str]:
        found = (table.resolve(name, f"--{option}") for option in named_by for name in given.names(options, option))
        return list(dict.fromkeys(found))

    trial = read_trial(table, results, options)
    design, outcome = trial.design, trial.outcome.values[trial.known]
    check_sizes(trial, design.units())
    afterwards = columns("after") if results else columns("after", "target")
    for name in set(columns("by")) & {*afterwards, trial.arms.column}:
        raise InputError(f"--by is for what was known before the treatment, which {name} was not. Drop it.")
    design, covariates, covariate_notes = with_covariates(trial, design, columns("covariate"), afterwards)

    caution = Caution(design.arms - 1, _progress(len(outcome), options))
    means = arm_means(outcome, design)
    effects = _contrasts(means, outcome, caution)
    profit = None if trial.takings is None else _profit(trial, trial.takings.net[trial.known], design, caution)
    breakdowns, subgroup_notes = break_down(trial, design, columns("by"), caution)

    split, split_notes = check_split(trial, given.names(options, "share"))
    skipped = {*afterwards, *columns("ignore", "id"), trial.arms.column, trial.group or "", trial.propensity or ""}
    skipped |= set(holdout_columns(table, trial.arms).values())
    balance, balance_notes = check_balance(trial, skipped | set(trial.takings.cost_columns if trial.takings else ()))
    notes = [*split_notes, *trial.findings, *check_attrition(trial), *balance_notes, *covariate_notes, *subgroup_notes]
    if thin := [label for label, effect in zip(trial.arms.labels[1:], effects, strict=True) if effect.widened]:
        message = (
            f"The interval for {words.listed(thin)} uses the spread of all arms together, since a small arm may have "
            f"missed the rare values of {trial.outcome.name}."
        )
        notes.append(Finding("widened-interval", message, routine=True))
    is_campaign = results is not None
    return Readout(
        trial,
        design.totals(),
        means,
        caution,
        effects,
        profit,
        covariates,
        breakdowns,
        split,
        balance,
        is_campaign,
        notes,
    )


def _progress(rows: int, options: dict[str, Any]) -> float | None:
    if not options.get("sequential"):
        if "planned" in options:
            raise InputError("--planned tunes the intervals of --sequential. Add that, or drop --planned.")
        return None
    planned = typed_number(options.get("planned", PLANNED_ROWS), "--planned")
    if planned < 1:
        raise InputError(f"--planned is how many rows the test should reach, so at least 1, not {planned:g}.")
    return rows / planned


def _contrasts(means: ArmMeans, values: Floats, caution: Caution) -> list[Contrast]:
    spread = means.spread or float(values.var())
    return [contrast(means, arm, caution, spread) for arm in range(1, len(means.mean))]


def _profit(trial: TrialRows, net: Floats, design: Design, caution: Caution) -> Profit:
    by_arm, sizes = _contrasts(arm_means(net, design), net, caution), trial.arms.sizes()
    together = by_arm[0]
    if design.arms > 2:
        # Each arm weighs as much as the rows that it was given, with an outcome or not.
        weights = np.ones(len(net)) if design.weights is None else design.weights
        weights = weights * (sizes / design.totals(weights))[design.arm]
        pooled = replace(design, arm=np.minimum(design.arm, 1), arms=2, weights=weights)
        together = _contrasts(arm_means(net, pooled), net, replace(caution, comparisons=1))[0]
    treated = int(sizes[1:].sum())
    return Profit(by_arm, together.estimate.times(treated), treated)
