"""What is typical of each column taken alone."""

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.methods.patterns.anomalies.norms import FEWEST_ROWS, fit_norm
from payoff.methods.patterns.levels import commonest, level_counts
from payoff.models.encoder import Lookup
from payoff.models.patterns.anomalies import numbers_of
from payoff.models.patterns.anomaly_context import Context, Setting
from payoff.models.patterns.anomaly_terms import Category, Number, Tail
from payoff.tables.categories import category_keys
from payoff.tables.column import Field

_KNOTS = 41
# In reaches, each the distance from the median to the 5th or 95th percentile.
_CROWDED, _CLEAR = 1.4, 1.9
_FENCE = 2
_MOST_BINS, _MOST_LEVEL_BINS = 16, 40
# A group's shares of a category start from this many rows' worth of everyone's.
_PRIOR_ROWS = 2
_MOST_CELLS = 5_000_000


def fit_tail(values: Floats, least_reach: float = 0) -> Tail:
    """A value's surprise comes from twice the share of rows that are at least as far out on its side."""
    ordered = np.sort(values[~np.isnan(values)])
    # Evenly spaced in log odds, and short of the ends, whose values belong to single rows.
    reach = np.log(max(len(ordered) / 2, 2))
    knots = np.unique(np.quantile(ordered, 1 / (1 + np.exp(np.linspace(reach, -reach, _KNOTS)))))
    lowest, low, median, high, highest = map(float, np.quantile(ordered, [0.01, 0.05, 0.5, 0.95, 0.99]))
    # Where nearly all rows are alike on one side, the other side or the rare exceptions give the reach.
    apart = abs(ordered[ordered != median] - median)
    fallback = least_reach or max(high - low, float(np.median(apart)) if len(apart) else abs(median) / 100 or 1.0)
    below, above = (max(side or fallback, least_reach) for side in (median - low, high - median))
    knots = np.union1d(knots, [median - _CLEAR * below, median + _CLEAR * above])
    beyond = np.minimum(np.searchsorted(ordered, knots, "right"), len(ordered) - np.searchsorted(ordered, knots))
    surprises = -np.log(np.minimum(2 * np.maximum(beyond, 1) / len(ordered), 1))
    # The smallest of many small amounts is rare, but no news. It counts in full only once clear of the rest.
    reaches = np.where(knots > median, above, below)
    clearance = np.interp(abs(knots - median) / reaches, [_CROWDED, _CLEAR], [0, 1])
    surprises *= np.maximum((reaches / max(below, above)) ** 2, clearance)
    # A long tail moves its fence out, but many wild values cannot move it far.
    fences = (
        _FENCE * min(max(far, near), 3 * near) for far, near in ((median - lowest, below), (highest - median, above))
    )
    return Tail(knots, surprises, median, *fences)


def fit_period(times: Floats) -> Tail:
    """Some row has to be the first and some the last. A time is odd only if a long gap parts it from the rest."""
    distinct, (low, median, high) = np.unique(times), np.quantile(times, [0.05, 0.5, 0.95], method="nearest")
    if low == high:
        return fit_tail(times)
    gap = max((high - low) / 2, 4 * np.median(np.diff(distinct)))
    spell = np.append(0, np.cumsum(np.diff(distinct) > gap))
    first, last = distinct[(spell >= spell[distinct == low]) & (spell <= spell[distinct == high])][[0, -1]]
    knots = np.array([first - gap, first - gap / 2, last + gap / 2, last + gap])
    early, late = (np.log(len(times) / 2 / max(each.sum(), 1)) for each in (times < first, times > last))
    return Tail(knots, np.array([early, 0, 0, late]), *map(float, (median, median - knots[0], knots[-1] - median)))


def fit_number(field: Field, context: Context, setting: Setting, sample: Ints, *, is_time: bool) -> Number:
    values = numbers_of(field)
    blanks = np.isnan(values)
    # A column that is nearly all blank may have nothing in the sample.
    rows = sample if blanks.mean() < 0.9 else np.flatnonzero(~blanks)
    low, high = map(float, np.nanquantile(values[rows], [0.05, 0.95]))
    norm = fit_norm(values, context, setting, logs=field.kind == "number") if context.columns else None
    judged = norm.departures(values[rows], setting.take(rows)) if norm else values[rows]
    judged = judged[~np.isnan(judged)]
    bins = int(np.clip(np.sqrt(len(judged) / 20), 3, _MOST_BINS))
    edges = np.unique(np.quantile(judged, np.arange(1, bins) / bins))
    blank_surprise = max(-np.log(2 * max(blanks.sum(), 0.5) / len(values)), 0)
    # What is left of a date that follows --time is a delay, which can be unusually long.
    is_delay = norm and any(effect.cycle == "trend" for effect in norm.effects)
    tail = fit_period(judged) if is_time and not is_delay else fit_tail(judged, 1 if norm else 0)
    return Number(field.column, norm, tail, edges, float(blank_surprise), (low, high))


def fit_category(field: Field, context: Context, setting: Setting) -> Category:
    """A level with a handful of rows is not stored, since it may name a person. It counts as never seen."""
    counts = level_counts(field)[:-1]
    kept = commonest(counts * (counts >= FEWEST_ROWS))
    levels = tuple(dict.fromkeys(category_keys(field.levels.gather(kept))))
    bins = np.append(np.arange(len(levels)).clip(max=_MOST_LEVEL_BINS) + 2, [0, 1]).astype(np.uint8)
    lookup = Lookup(field.name, levels, bins[:, None], field.values.has_nulls())
    places, width, groups = lookup.places(field), len(levels) + 2, len(context.groups) + 1
    shares = np.maximum(np.bincount(places, minlength=width), 0.5)[None] / len(places)
    overall = _rarity(shares)
    if groups == 1 or groups * width > _MOST_CELLS:
        return Category(field.column, lookup, overall)
    within = np.bincount(setting.groups * width + places, minlength=groups * width).reshape(groups, width)
    # Less one, so that a row does not vouch for itself.
    smoothed = np.maximum(within - 1, 0) + _PRIOR_ROWS * shares
    surprises = _rarity(smoothed / smoothed.sum(axis=1, keepdims=True))
    return Category(field.column, lookup, np.vstack([surprises[:-1], overall]))


def _rarity(shares: Floats) -> Floats:
    """From the share of rows whose level is no commoner. The last place, for many unstored levels, ranks rarest."""
    order = np.argsort(np.column_stack([shares[:, :-1], np.zeros(len(shares))]), axis=1, kind="stable")
    ordered = np.take_along_axis(shares, order, axis=1)
    totals = ordered.cumsum(axis=1)
    # Levels that tie share the total at the end of their run.
    totals[:, 1:-1][ordered[:, 1:-1] == ordered[:, 2:]] = np.inf
    totals = np.minimum.accumulate(totals[:, ::-1], axis=1)[:, ::-1]
    return -np.log(np.take_along_axis(totals, order.argsort(axis=1), axis=1).clip(max=1)).astype(np.float32)
