"""Regression discontinuity: compare rows just either side of the cutoff that decided the treatment."""

from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures import jumps
from payoff.measures.intervals import Estimate
from payoff.measures.regression import Coefficient
from payoff.methods.causal.effects.controls import linear_terms
from payoff.methods.causal.effects.instrument import check_strength
from payoff.methods.causal.effects.study import FEWEST_GROUPS, Study

_BINS = 20


@dataclass(frozen=True)
class Side:
    """For the plot: the mean place, outcome and count of each bin, and the two ends of the fitted line."""

    is_treated: bool
    places: Floats
    means: Floats
    counts: Floats
    line: tuple[Floats, Floats]


@dataclass(frozen=True)
class Discontinuity:
    effect: Estimate
    error: float
    cutoff: float
    bandwidth: float
    rows_near: int
    # Where the cutoff only changes the chance or amount of treatment: by how much, and the first stage's F.
    first_stage: Coefficient | None
    strength: float | None
    by_bandwidth: dict[float, Estimate]
    crowding_p: float
    sides: list[Side]
    findings: list[Finding]


def discontinuity(study: Study) -> Discontinuity:
    cutoff, bandwidth = study.cutoff or 0, study.bandwidth
    (running,), outcome, cause, groups = study.keys, study.outcome, study.treatment.values, study.groups
    distance = running.numbers() - cutoff
    above = _above(study, distance, cutoff)
    least, widest = jumps.narrowest_bandwidth(distance, above), 1.05 * np.abs(distance).max()
    if bandwidth is None:
        bandwidth = jumps.best_bandwidth(distance, above, outcome)
    elif bandwidth < least:
        raise InputError(f"--bandwidth leaves too few rows or values on a side. Give {1.01 * least:.3g} or more.")
    controls = linear_terms(study.control_fields(), len(outcome))

    def within(width: float) -> tuple[Estimate, Coefficient]:
        """Curves at the same bandwidth allow for the bias of straight lines, as Calonico and others show."""
        straight, curved = (
            jumps.window(distance, above, width, controls, groups, degree).jump(outcome, cause) for degree in (1, 2)
        )
        ends = [end or 0 for fit in (straight, curved) for end in (fit.estimate.low, fit.estimate.high)]
        return Estimate(straight.value, float(np.min(ends)), float(np.max(ends))), straight

    near = jumps.window(distance, above, bandwidth, controls, groups)
    if near.controls.units < FEWEST_GROUPS:
        raise InputError(f"under {FEWEST_GROUPS} groups lie near the cutoff. Widen --bandwidth, or drop --group.")
    complaint = f"{study.treatment.name} does not clearly jump where {running.name} is {cutoff:.12g}"
    strength = check_strength(near.controls, cause[near.rows], near.above[:, None], complaint)
    first_stage = near.jump(cause, 1.0 * above)
    is_sharp = np.isinf(strength) and not study.treatment.is_amount
    crowding_p, findings = _check_crowding(running.name, distance, above, bandwidth)
    findings += _other_jumps(study, distance, above, bandwidth)
    widths = [
        width for width in bandwidth * np.array([0.5, 0.75, 1, 1.5, 2]) if least <= width <= max(widest, bandwidth)
    ]
    effect, straight = within(bandwidth)
    sides = [
        _side(distance[side], outcome[side], cutoff, bandwidth, is_treated=(first_stage.value > 0) == upper)
        for side, upper in ((~above, False), (above, True))
    ]
    return Discontinuity(
        effect=effect,
        error=straight.error,
        cutoff=cutoff,
        bandwidth=bandwidth,
        rows_near=len(near.rows),
        first_stage=None if is_sharp else first_stage,
        strength=None if is_sharp else strength,
        by_bandwidth={float(width): within(width)[0] for width in widths},
        crowding_p=crowding_p,
        sides=sides,
        findings=findings,
    )


def _above(study: Study, distance: Floats, cutoff: float) -> Mask:
    """Rows exactly at the cutoff go with the neighbours whose treatment is more like theirs."""
    name, cause, above = study.keys[0].name, study.treatment.values, distance > 0
    for side, word in ((distance < 0, "below"), (above, "above")):
        if side.sum() < jumps.FEWEST_ROWS or len(np.unique(distance[side])) < jumps.FEWEST_VALUES:
            span = f"{words.number(distance.min() + cutoff)} to {words.number(distance.max() + cutoff)}"
            raise InputError(
                f"{name} runs from {span}, with {words.count(int(side.sum()), 'row')} {word} {cutoff:.12g}. Each side "
                f"needs {jumps.FEWEST_ROWS} rows and {jumps.FEWEST_VALUES} different values. Check --cutoff."
            )
    if not (at := distance == 0).any():
        return above
    close = np.abs(distance) < jumps.narrowest_bandwidth(distance[~at], above[~at])
    upper, lower = (abs(cause[close & side].mean() - cause[at].mean()) for side in (above, distance < 0))
    return above | at if upper <= lower else above


def _check_crowding(name: str, distance: Floats, above: Mask, bandwidth: float) -> tuple[float, list[Finding]]:
    jump, usual = jumps.crowding(distance, above, bandwidth)
    crowd = f"rows bunch just {'above' if jump.value > 0 else 'below'} the cutoff"
    if jump.p_value < 0.0001 and abs(jump.value) > usual / 2:
        raise InputError(
            f"{crowd} far beyond chance, so {name} was probably manipulated and the two sides are not alike. "
            "Use its value from before anyone could steer it, or another design."
        )
    message = f"More {crowd} than expected (p = {jump.p_value:.2g}). If people could steer {name}, the sides differ."
    return jump.p_value, [Finding("bunching", message, (name,))] * (jump.p_value < 0.01)


def _other_jumps(study: Study, distance: Floats, above: Mask, bandwidth: float) -> list[Finding]:
    """Nothing but the treatment, and what follows from it, should jump at the cutoff."""
    taken = {study.target.column, study.keys[0].name, *study.treatment.columns, *study.controls}
    fields = [field for field in study.rows.fields() if field.kind == "number" and field.name not in taken]
    near = jumps.window(distance, above, bandwidth, np.empty((len(above), 0)), study.groups, degree=2)
    names = tuple(
        field.name
        for field in fields
        if field.distinct > 1
        and near.jump(linear_terms([field], len(above))[:, 0], 1.0 * above).p_value < 0.01 / len(fields)
    )
    message = (
        f"The cutoff also brings a jump in {words.listed(names)}. "
        "Unless the treatment caused that, the two sides differ in more than the treatment."
    )
    return [Finding("other-jumps", message, names)] * bool(names)


def _side(distance: Floats, outcome: Floats, cutoff: float, bandwidth: float, *, is_treated: bool) -> Side:
    reach = min(3 * bandwidth, np.abs(distance).max())
    counts, places, totals = (
        np.histogram(np.abs(distance), _BINS, (0, reach), weights=weights)[0] for weights in (None, distance, outcome)
    )
    filled, near = counts > 0, np.abs(distance) < bandwidth
    line = np.polyfit(distance[near], outcome[near], 1, w=np.sqrt(1 - np.abs(distance[near]) / bandwidth))
    ends = np.array([0, np.sign(distance.sum()) * min(bandwidth, reach)])
    means = [each[filled] / counts[filled] for each in (places, totals)]
    return Side(is_treated, cutoff + means[0], means[1], counts[filled], (cutoff + ends, np.polyval(line, ends)))
