"""Effects within subgroups, corrected for how many were looked at."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from payoff import words
from payoff.arrays import Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.arm_means import Design, arm_means
from payoff.measures.contrasts import Caution, Contrast, all_equal_p_value, contrast
from payoff.methods.auditing.sampling import FEWEST_ROWS_SHOWN
from payoff.methods.causal.arms import MOST_ARMS
from payoff.methods.causal.experiments.trial import TrialRows
from payoff.tables.column import Field

_MOST_NUMBERS = 12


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


def levels_of(field: Field) -> tuple[list[str], Ints]:
    """Labels and each row's place among them, with a blank last. A number with many values is cut into quarters."""
    if not field.is_numeric:
        if len(field.levels) > MOST_ARMS:
            raise InputError(f"--by {field.name} gives {len(field.levels):,} groups, and the limit is {MOST_ARMS}.")
        return field.levels.to_list(), field.codes

    def written(value: float) -> str:
        if field.column.order:
            return field.column.order[int(value) - 1]
        return str(date(1970, 1, 1) + timedelta(value // 1)) if field.kind == "date" else f"{value:.10g}"

    if field.distinct <= _MOST_NUMBERS:
        return [written(value) for value in field.levels], field.codes
    numbers = field.numbers()
    edges = np.unique(np.nanquantile(numbers, [0.25, 0.5, 0.75], method="lower"))
    if field.kind == "number" and len(edges) > 1:
        edges = np.unique(edges.round(max(2 - int(np.floor(np.log10(np.ptp(edges)))), 0)))
    labels = [f"over {written(low)} to {written(high)}" for low, high in pairwise(edges)]
    labels = [f"up to {written(edges[0])}", *labels, f"over {written(edges[-1])}"]
    return labels, np.where(np.isnan(numbers), len(labels), np.searchsorted(edges, numbers))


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
