"""Effects within subgroups, corrected for how many were looked at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from payoff import words
from payoff.arrays import Ints
from payoff.findings import Finding
from payoff.measures.arm_means import Design, arm_means
from payoff.measures.contrasts import Caution, Contrast, all_equal_p_value, contrast
from payoff.methods.auditing.sampling import FEWEST_ROWS_SHOWN
from payoff.methods.causal.experiments.trial import TrialRows
from payoff.methods.causal.levels import levels_of


@dataclass(frozen=True)
class Subgroup:
    level: str
    arm: int
    rows: int
    contrast: Contrast


@dataclass(frozen=True)
class Breakdown:
    column: str
    subgroups: list[Subgroup]
    # That each arm's effect is the same throughout. None where it cannot be tested.
    p_value: float | None


def break_down(
    trial: TrialRows, design: Design, names: Sequence[str], caution: Caution
) -> tuple[list[Breakdown], list[Finding]]:
    outcome, notes = trial.outcome.values[trial.known], []
    slices: dict[str, list[tuple[str, Ints, Ints]]] = {}
    for name in names:
        labels, codes = levels_of(trial.table.typed(name))
        slices[name], small, codes = [], 0, codes[trial.known]
        for place, label in enumerate([*labels, "(blank)"]):
            rows: Ints = np.flatnonzero(codes == place)
            large = design.take(rows).units() >= FEWEST_ROWS_SHOWN
            if large[0] and large[1:].any():
                slices[name].append((label, rows[large[design.arm[rows]]], np.flatnonzero(large)))
            small += bool(len(rows)) and not large.all()
        if small:
            message = f"In {words.count(small, 'subgroup')} of {name}, an arm is too small to compare."
            notes.append(Finding("small-subgroup", message, (name,), routine=True))

    looked_at = sum(len(arms) - 1 for parts in slices.values() for *_, arms in parts)
    breakdowns, spread = [], float(outcome.var()) if names else 0.0
    for name, parts in slices.items():
        found = []
        for label, rows, arms in parts:
            part = replace(design.take(rows), arm=np.searchsorted(arms, design.arm[rows]), arms=len(arms))
            if part.covariates is not None and len(rows) < 10 * part.covariates.shape[1]:
                part = replace(part, covariates=None)
            progress = caution.progress and caution.progress * len(rows) / len(outcome) * len(parts)
            means, sizes, within = arm_means(outcome[rows], part), part.totals(), Caution(looked_at, progress)
            found += [
                Subgroup(label, int(arms[place]), int(sizes[0] + sizes[place]), contrast(means, place, within, spread))
                for place in range(1, len(arms))
            ]
        p_value = None if caution.progress else _same_throughout(found, design.arms, len(slices))
        breakdowns.append(Breakdown(name, found, p_value))
    return breakdowns, notes


def _same_throughout(found: Sequence[Subgroup], arms: int, columns: int) -> float | None:
    chances = []
    for arm in range(1, arms):
        if len(own := [each.contrast for each in found if each.arm == arm]) > 1:
            parts = np.array([(each.effect, each.standard_error**2, each.degrees) for each in own])
            chances.append(all_equal_p_value(*parts.T))
    return min(min(chances) * len(chances) * columns, 1.0) if chances else None
