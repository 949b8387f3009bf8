"""Signs that a trial was not run as intended: the split, the arms' balance, and outcomes that went missing."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.arm_means import Design
from payoff.measures.contrasts import split_p_value
from payoff.methods.causal.arms import Arms, Balance, balance
from payoff.methods.causal.experiments.trial import TrialRows
from payoff.methods.causal.shares import read_shares

ALARM = 0.01
# Arms further apart than this were not meant to be equal.
_NEARLY_EQUAL = 1.25


@dataclass(frozen=True)
class Split:
    # Rows or, where groups were randomised, groups.
    counts: Ints
    # None where nothing says what was intended.
    p_value: float | None
    against: str


def check_split(trial: TrialRows, typed: Sequence[str]) -> tuple[Split, list[Finding]]:
    design = _one_row_a_unit(trial.whole)
    counts, labels = design.totals(), trial.arms.labels
    held = words.listed([f"{count:,} in {label}" for count, label in zip(counts, trial.arms.names, strict=True)])
    if typed:
        shares = _intended(typed, trial.arms)
        intended = [f"{words.percent(share)} in {label}" for share, label in zip(shares, labels, strict=True)]
        split = Split(counts, split_p_value(counts, shares), words.listed(intended))
    elif design.weights is not None:
        split = Split(counts, _weighted_split(design, design.weights), f"the probabilities in {trial.propensity}")
    elif counts.max() <= _NEARLY_EQUAL * counts.min():
        split = Split(counts, split_p_value(counts, np.full(len(counts), 1 / len(counts))), "equal shares")
    else:
        example = words.flag("share", f"{labels[0]}={100 * counts[0] / counts.sum():.0f}%")
        message = f"The arms are unequal ({held}). To check the split, give what was intended, as in {example}."
        return Split(counts, None, ""), [Finding("split-unchecked", message, (trial.arms.column,), routine=True)]
    if split.p_value is None or split.p_value >= ALARM:
        return split, []
    message = (
        f"The split ({held}) is further from {split.against} than chance explains ({p_text(split.p_value)}). "
        "If rows were lost or misassigned, the effect may be biased: find the cause, or give the real --share."
    )
    return split, [Finding("sample-ratio", message, (trial.arms.column,))]


def p_text(p_value: float) -> str:
    return "p < 0.0001" if p_value < 1e-4 else f"p = {words.number(p_value, 2)}"


def _intended(typed: Sequence[str], arms: Arms) -> Floats:
    """ARM=SHARE; or bare shares, the control's first; or one bare share, which each other arm gets."""
    count = len(arms.labels)
    if all("=" in setting for setting in typed):
        named = {arms.place(setting.rpartition("=")[0], "--share"): setting.rpartition("=")[2] for setting in typed}
        return read_shares([named.get(place) for place in range(count)], "--share")
    bare = [share for setting in typed for share in re.split(r"[/:]|,(?=\d*\.)|(?<!\b0),", setting)]
    if any("=" in share for share in bare) or len(bare) not in (1, count):
        raise InputError(f"--share takes ARM=SHARE, as in {words.flag('share', arms.labels[0] + '=50%')}.")
    return read_shares(bare if len(bare) == count else [None, *bare * (count - 1)], "--share")


def _weighted_split(design: Design, weights: Floats) -> float:
    """Weighted by its inverse probability, each arm should add up to the whole."""
    error = np.sqrt(np.maximum(design.totals(weights * (weights - 1)), 1))
    z = np.max(np.abs(design.totals(weights) - len(weights)) / error)
    return min(float(2 * special.ndtr(-z)) * (design.arms if design.arms > 2 else 1), 1.0)


def _one_row_a_unit(design: Design) -> Design:
    if design.arm.min() < 0:
        design = design.take(design.arm >= 0)
    return design if design.groups is None else design.take(_firsts(design))


def _firsts(design: Design) -> Ints:
    """A row from each group in each arm."""
    rows = np.flatnonzero(design.arm >= 0)
    if design.groups is None:
        return rows
    return rows[np.unique(design.groups[rows] * design.arms + design.arm[rows], return_index=True)[1]]


def check_balance(trial: TrialRows, skipped: Collection[str]) -> tuple[list[Balance], list[Finding]]:
    design, sample = trial.whole.take(trial.sampled), trial.sample
    rows = _firsts(design)
    fields = [sample.typed(name).take(rows) for name in sample.names if name not in skipped]
    design = design.take(rows)
    found = balance(fields, design.arm, design.weights) if len(rows) else []
    if not (odd := [each.column for each in found if each.p_value < ALARM]):
        return found, []
    message = (
        f"The arms differ beyond chance in {words.listed(odd)}. That is to be expected of anything measured after the "
        "treatment (name it with --after). Of anything earlier, it means that the arms were not drawn at random."
    )
    return found, [Finding("imbalance", message, tuple(odd))]


def check_attrition(trial: TrialRows) -> list[Finding]:
    if isinstance(trial.known, slice):
        return []
    sizes, kept = trial.arms.sizes(), trial.design.totals()
    lost, shares = sizes - kept, sizes / sizes.sum()
    if lost.sum() < 10 or split_p_value(lost, shares) * split_p_value(kept, shares) >= ALARM / 2:
        return []
    message = (
        f"Outcomes are missing more often in {trial.arms.names[int((lost / sizes).argmax())]} than chance explains, "
        "so the rows that remain may not be alike, and the effect may be biased."
    )
    return [Finding("uneven-missing", message, (trial.arms.column,))]
