"""Earlier behaviour as numbers that can explain away some of the outcome's noise."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.arm_means import Design, arm_means
from payoff.measures.contrasts import Caution, contrast
from payoff.methods.causal.experiments.trial import TrialRows
from payoff.tables.column import Column, Field

_MOST_LEVELS = 30
_FEWEST_OF_A_LEVEL = 5
_ROWS_A_TERM = 5
# Far stricter than the balance check, since correcting a chance imbalance is what a covariate is for.
_CHANGED_BY_TREATMENT = 1e-4


def with_covariates(
    trial: TrialRows, design: Design, names: Sequence[str], outcomes: Collection[str]
) -> tuple[Design, list[str], list[Finding]]:
    """The design with those of the covariates that the treatment did not change."""
    columns, used, notes = [], [], []
    for name in dict.fromkeys(trial.table.resolve(name, "--covariate") for name in names):
        if name in outcomes or name == trial.arms.column:
            raise InputError(f"--covariate is for what was known before the treatment, which {name} was not. Drop it.")
        guessed = trial.sample.typed(name)
        if guessed.kind in ("id", "text"):
            raise InputError(
                f"{name} reads as {guessed.kind}, so it cannot be a --covariate. "
                f"If it is a number, pass {words.flag('kind', name + '=number')}."
            )
        field = trial.table.typed_as(guessed.column if guessed.column.order else Column(name, guessed.kind))
        terms = _terms(field, trial)
        caution = Caution(max(len(terms), 1) * (design.arms - 1))
        gaps = (
            contrast(m, arm, caution) for m in (arm_means(t, design) for t in terms) for arm in range(1, design.arms)
        )
        if any(gap.p_value < _CHANGED_BY_TREATMENT for gap in gaps):
            message = (
                f"{name} was not used as a covariate: it differs so much between the arms that the treatment probably "
                "changed it, and adjusting for it would hide part of the effect."
            )
            notes.append(Finding("covariate-left-out", message, (name,)))
        elif terms:
            columns += terms
            used.append(name)
    if len(columns) > len(design.arm) / _ROWS_A_TERM:
        raise InputError(f"{len(design.arm):,} rows cannot bear so many covariates or levels. Give fewer --covariate.")
    return replace(design, covariates=np.array(columns).T) if columns else design, used, notes


def _terms(field: Field, trial: TrialRows) -> list[Floats]:
    """A number in standard deviations, with a marker for its blanks; or a marker for each common level."""
    if not field.is_numeric:
        codes = field.codes[trial.known]
        counts = np.bincount(codes)
        levels = np.argsort(-counts, kind="stable")[1:_MOST_LEVELS]
        return [(codes == level).astype(float) for level in levels if counts[level] >= _FEWEST_OF_A_LEVEL]
    numbers = field.numbers()[trial.known]
    blank = np.isnan(numbers)
    filled = numbers[~blank] if blank.any() else numbers
    terms = [blank.astype(float)] if _FEWEST_OF_A_LEVEL <= blank.sum() < len(blank) else []
    if len(filled) and np.ptp(filled):
        terms.append(np.where(blank, 0, (numbers - filled.mean()) / filled.std()))
    return terms
