"""Whether groups that nobody assigned really differ."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from payoff import options as given
from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.arm_means import arm_means
from payoff.measures.contrasts import Caution, Contrast, all_equal_p_value, contrast, guarded_variances
from payoff.measures.intervals import Estimate
from payoff.methods.auditing.sampling import FEWEST_ROWS_SHOWN
from payoff.methods.causal.experiments.trial import TrialRows, check_sizes, read_trial
from payoff.methods.causal.levels import levels_of
from payoff.tables.table import Table

_FOR_TRIALS = ("value", "cost", "share", "covariate", "sequential", "planned", "propensity")


@dataclass(frozen=True)
class Comparison:
    trial: TrialRows
    rows: list[int]
    means: list[Estimate]
    # For each group after the first, against the first.
    gaps: list[Contrast]
    p_value: float
    findings: list[Finding]


def compare_groups(table: Table, results: Table | None, options: dict[str, Any]) -> Comparison:
    if len(by := given.names(options, "by")) != 1:
        raise InputError("name the arms' column with --treatment or, to ask whether groups differ, one --by column.")
    for option in _FOR_TRIALS:
        if options.get(option):
            raise InputError(f"--{option} is for a trial. Name the arms' column with --treatment, or drop it.")
    name = table.resolve(by[0], "--by")
    if results is None and table.find(options.get("target", "")) == name:
        raise InputError(f"{name} is named by both --target and --by. Give --by the column that holds the groups.")
    labels, codes = levels_of(table.typed(name))
    counts = np.bincount(codes, minlength=len(labels) + 1)[:-1]
    shown = counts >= (FEWEST_ROWS_SHOWN if np.count_nonzero(counts >= FEWEST_ROWS_SHOWN) > 1 else 2)
    if np.count_nonzero(shown) < 2:
        raise InputError(f"{name} does not have two groups of two rows or more. Check --by.")
    cells = pl.Series(name, [*(label if kept else None for label, kept in zip(labels, shown, strict=True)), None])
    grouped = replace(table, stored=table.cells.with_columns(cells.gather(codes)), origin=None)
    control = options.get("control", labels[int(counts.argmax())])
    trial = read_trial(grouped, results, {**options, "treatment": name, "control": control})
    design, outcome = trial.design, trial.outcome.values[trial.known]
    check_sizes(trial, design.units())

    means = arm_means(outcome, design)
    variances, spread = guarded_variances(means), float(outcome.var())
    reaches = np.sqrt(variances) * [Caution().reach(degrees) for degrees in means.degrees]
    levels = [Estimate(mean, mean - reach, mean + reach) for mean, reach in zip(means.mean, reaches, strict=True)]
    gaps = [contrast(means, place, Caution(design.arms - 1), spread) for place in range(1, design.arms)]
    p_value = gaps[0].p_value if len(gaps) == 1 else all_equal_p_value(means.mean, variances, means.degrees)
    notes = [*trial.findings, *grouped.all_findings()]
    if small := int(np.count_nonzero(counts[~shown])):
        message = f"{words.count(small, 'group')} of {name} had too few rows to compare, and counted as blank."
        notes.append(Finding("small-subgroup", message, (name,), routine=True))
    levels = [level.within(0, 1) for level in levels] if trial.outcome.is_rate else levels
    return Comparison(trial, design.totals().tolist(), levels, gaps, p_value, notes)
