"""How each column, alone, relates to the target."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.learning.target import Target
from payoff.measures import drift
from payoff.measures.bins import Bins, bin_field
from payoff.measures.information import chance_gain, contingency, entropy, excess_over_chance, information_gain
from payoff.methods.auditing.sampling import FEWEST_ROWS_SHOWN
from payoff.tables.column import Field

BINS = 10
_ROWS_TO_SHUFFLE, _MOST_SHUFFLES = 200_000, 30
# What a blank must do to count as predicting: move a mean by this many deviations, or multiply a rate by this.
_SMALLEST_MOVE, _SMALLEST_RATIO = 0.2, 1.5


@dataclass(frozen=True)
class Outcomes:
    """For each bin with enough rows: its share of each class or, for a number, its mean alone."""

    labels: list[str]
    rows: Ints
    values: Floats


@dataclass(frozen=True)
class Relation:
    name: str
    gain: float
    # The gain less what the column's values earn by chance, which grows with their number.
    fair_gain: float
    gain_ratio: float
    beats_chance: bool
    outcomes: Outcomes
    # Where being blank predicts: the outcome of the filled rows, then of the blank ones.
    by_blank: Outcomes | None


def relate(fields: list[Field], target: Target, weights: Floats | None, seed: int) -> list[Relation]:
    """Best first. Every row's target is known. `weights` bear on the outcomes shown, not on the gains."""
    random, rows = random_stream(seed, "chance gain"), len(target.truth)
    shuffles = min(_ROWS_TO_SHUFFLE // rows + 1, _MOST_SHUFFLES)
    shuffled = np.array([random.permutation(target.classes) for _ in range(shuffles)])
    false_alarms = drift.FALSE_ALARMS / max(len(fields), 1)
    relations = []
    for field in fields:
        bins = bin_field(field, BINS, FEWEST_ROWS_SHOWN)
        levels = bins.places if field.is_numeric else field.codes
        counts = contingency(levels, target.classes)
        gain, chance = max(information_gain(counts), 0), max(chance_gain(levels, shuffled), 0)
        relation = Relation(
            field.name,
            gain,
            fair_gain=max(gain - chance, 0),
            gain_ratio=gain / (float(entropy(counts.sum(axis=1))) or 1),
            beats_chance=excess_over_chance(gain, chance, rows) > -NormalDist().inv_cdf(false_alarms),
            outcomes=outcomes_by(bins, target, weights),
            by_blank=_by_blank(field, target, weights, false_alarms),
        )
        relations.append(relation)
    return sorted(relations, key=lambda relation: (-relation.fair_gain, -relation.gain))


def outcomes_by(bins: Bins, target: Target, weights: Floats | None) -> Outcomes:
    size, classes = len(bins.labels), len(target.labels)
    rows = np.bincount(bins.places, minlength=size)
    shown = np.flatnonzero(rows >= FEWEST_ROWS_SHOWN)
    if target.kind == "number":
        totals = np.bincount(bins.places, target.truth if weights is None else weights * target.truth, size)[:, None]
    else:
        totals = np.bincount(bins.places * classes + target.classes, weights, size * classes).reshape(size, classes)
    sizes = rows if weights is None else np.maximum(np.bincount(bins.places, weights, size), 1e-300)
    return Outcomes([bins.labels[at] for at in shown], rows[shown], totals[shown] / sizes[shown, None])


def _by_blank(field: Field, target: Target, weights: Floats | None, false_alarms: float) -> Outcomes | None:
    if min(field.values.null_count(), field.values.count()) < FEWEST_ROWS_SHOWN:
        return None
    blanks = field.blanks().astype(int)
    counts = contingency(blanks, target.classes)
    if counts.shape[1] < 2:
        return None
    parts = drift.cumulative_parts if target.kind == "number" else drift.single_parts
    gap = drift.widest_gap(parts(counts[0]), parts(counts[1]), false_alarms)
    outcomes = outcomes_by(Bins(blanks, ["filled", "blank"]), target, weights)
    low, high = np.sort(outcomes.values, axis=0)
    if target.kind == "number":
        is_large = high[0] - low[0] >= _SMALLEST_MOVE * target.truth.std()
    else:
        # From 1% to 2% is a small gap, and doubles a rare outcome.
        is_large = gap.matters or (high >= _SMALLEST_RATIO * low)[high > 0].any()
    return outcomes if is_large and gap.p_value <= false_alarms else None
