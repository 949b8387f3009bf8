"""Instrumental variables: use only the part of the treatment that something as good as chance brought about."""

from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.measures.regression import Coefficient, Controls
from payoff.methods.causal.effects.controls import linear_terms
from payoff.methods.causal.effects.study import Study

WEAKEST = 10
# Montiel Olea and Pflueger's critical value for a worst-case bias of a tenth.
_STRONG = 23.1
_FEWEST_SPARE_ROWS = 10


@dataclass(frozen=True)
class Instrumented:
    effect: Coefficient
    least_squares: Coefficient
    strength: float
    # With one instrument: what it does to the treatment and to the outcome, and Anderson and Rubin's interval.
    first_stage: Coefficient | None
    reduced_form: Coefficient | None
    weak_proof: Estimate | None
    findings: list[Finding]


def instrumented(study: Study) -> Instrumented:
    outcome, cause, rows = study.outcome, study.treatment.values, len(study.outcome)
    levers, terms = linear_terms(study.keys, rows), linear_terms(study.control_fields(), rows)
    if rows < (needed := terms.shape[1] + levers.shape[1] + _FEWEST_SPARE_ROWS):
        raise InputError(f"these instruments and controls need {needed:,} rows, and there are {rows:,}. Give more.")
    controls, names = Controls(terms, study.groups), tuple(key.name for key in study.keys)
    if not controls.rest(cause).any():
        raise InputError(f"the controls fix {study.treatment.name} exactly. Leave out its copy or parts with --ignore.")
    strength = check_strength(controls, cause, levers, f"{words.listed(names)} barely moves {study.treatment.name}")
    first_stage = reduced_form = weak_proof = None
    if levers.shape[1] == 1:
        first_stage, reduced_form = (controls.slope(values, levers[:, 0]) for values in (cause, outcome))
        weak_proof = controls.anderson_rubin(outcome, cause, levers[:, 0])
    findings = []
    if strength < _STRONG:
        safer = f" One that holds however weak it is runs from {weak_proof.span()}." if weak_proof else ""
        message = f"The first stage is only moderately strong (F = {strength:.1f}), so the interval may be too narrow."
        findings.append(Finding("weak-instrument", message + safer, names))
    effect, plain = controls.slope(outcome, cause, levers), controls.slope(outcome, cause)
    return Instrumented(effect, plain, strength, first_stage, reduced_form, weak_proof, findings)


def check_strength(controls: Controls, cause: Floats, levers: Floats, complaint: str) -> float:
    strength = controls.strength(cause, levers)
    if strength < WEAKEST:
        raise InputError(
            f"{complaint}: the first stage is too weak (F = {np.floor(10 * strength) / 10}, and {WEAKEST} is needed), "
            "so any estimate would be mostly noise. Give more rows, or find what shifts the treatment more."
        )
    return strength
