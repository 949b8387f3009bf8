"""What a number is expected to be for each group and time: a median polish, shrunk where rows are few."""

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.methods.patterns.levels import level_counts
from payoff.models.patterns.anomaly_context import CYCLE_LENGTHS, Context, Cycle, Effect, Setting, digests
from payoff.models.patterns.anomaly_terms import Norm, Scale
from payoff.tables.column import Column
from payoff.tables.table import Table

# Nothing is learned from, or stored about, fewer rows than this.
FEWEST_ROWS = 5
_ROWS_A_PERIOD, _MOST_PERIODS = 12, 100
_ROUNDS = 3
_PRIOR_ROWS = 5
# How much more a median varies than a mean.
_MEDIAN_VARIANCE = np.pi / 2


def fit_context(table: Table, group: str | None, time: str | None) -> Context:
    group_column, groups, time_column, moments = None, [], None, []
    if group:
        field = table.typed_as(Column(group, "category", missing=table.typed(group).column.missing))
        known = field.levels.filter(level_counts(field)[:-1] >= FEWEST_ROWS)
        if known.is_empty():
            raise InputError(
                f"no value of {group} has {FEWEST_ROWS} rows to compare. Name a broader --group, or drop it."
            )
        group_column, groups = field.column, digests(known).unique().sort().to_list()
    if time:
        field = table.typed(time)
        field = table.typed_as(Column(time, "number")) if field.kind == "id" else field
        if not field.is_numeric or field.distinct < 2:
            raise InputError(f"{time} does not hold different dates or numbers. Name another --time, or drop it.")
        time_column, moments = field.column, np.unique(np.nanquantile(field.numbers(), np.linspace(0, 1, 21))).tolist()
    return Context(group_column, tuple(groups), time_column, tuple(moments))


def log_scale(values: Floats) -> Scale:
    """Nearly a true logarithm for all but the smallest positive values."""
    positive = values[values > 0]
    if len(positive) < len(values) / 2 or (values < 0).mean() > 0.01:
        return Scale()
    return Scale(float(np.quantile(positive, 0.01)) / (1 if (values == 0).mean() > 0.01 else 100))


def fit_norm(values: Floats, context: Context, setting: Setting, *, logs: bool) -> Norm | None:
    """None where the number is the same in every group and at every time, as far as can be told."""
    known = np.flatnonzero(~np.isnan(values))
    values, setting, groups = values[known], setting.take(known), len(context.groups) + 1
    low, median, high = np.quantile(values, [0.05, 0.5, 0.95])
    if low == high:
        return None
    scale = log_scale(values) if logs and high - median > 1.3 * (median - low) else Scale()
    level = float(np.median(scale.of(values)))
    left = scale.of(values) - level
    effects = _blank_effects(context, setting)
    # With time, each effect is easier to see once the others are taken out.
    for _ in range(_ROUNDS if context.time else 1):
        for place, effect in enumerate(effects):
            left = left + effect.at(setting) if effect.values.any() else left
            effects[place] = effect = _refitted(effect, left, setting)
            left = left - effect.at(setting) if effect.values.any() else left
    effects = [effect for effect in effects if effect.values.any()]
    sizes = _sizes(left)
    counts = np.bincount(setting.groups, minlength=groups)
    # A first pass gives each group its own limit, so that one wild row does not excuse itself.
    limits = 5 * np.maximum(_medians(abs(left), setting.groups, groups), sizes.mean() / 2)
    totals = np.bincount(setting.groups, np.minimum(abs(left), limits[setting.groups]), groups)
    spreads = (totals + _PRIOR_ROWS * sizes.mean()) / (counts + _PRIOR_ROWS)
    if context.group:
        shared = sum(effect.at(setting) for effect in effects if len(effect.values) == 1)
        spreads[-1] = max(_sizes(scale.of(values) - level - shared).mean(), sizes.mean())
    # A count that is nearly always as expected still moves in whole steps.
    steps = np.diff(scale.of(np.unique(values.clip(low, high))))
    spreads = np.maximum(spreads, max(np.median(steps) / 2, steps.sum() / 1000))
    return Norm(scale, level, tuple(effects), spreads) if effects or context.group else None


def _blank_effects(context: Context, setting: Setting) -> list[Effect]:
    rows, groups = len(setting.groups), len(context.groups) + 1
    shapes: list[tuple[Cycle, int, int]] = [("none", groups, 0)] if context.group else []
    if context.time:
        span = context.moments[-1] - context.moments[0]
        cycles: list[Cycle] = []
        if context.time.kind == "date":
            cycles += ["month"] if span > 700 else []
            cycles += ["weekday"] if span > 13 else []
            has_hours = span > 2 and (setting.times % 1 > 0).any()
            cycles += (["hour", "weekday and hour"] if span > 13 else ["hour"]) if has_hours else []
        moments = len(np.unique(setting.times))
        for height in dict.fromkeys([1, groups]):
            each = rows // max(height - 1, 1)
            if (periods := min(each // _ROWS_A_PERIOD, moments, _MOST_PERIODS)) > 1:
                shapes.append(("trend", height, periods))
            shapes += [(cycle, height, CYCLE_LENGTHS[cycle]) for cycle in cycles if each >= CYCLE_LENGTHS[cycle]]
    return [Effect(cycle, np.zeros((height, length + 1))) for cycle, height, length in shapes]


def _refitted(effect: Effect, left: Floats, setting: Setting) -> Effect:
    """Each cell's median, shrunk by how much of the medians' variance is more than noise."""
    height, width = effect.values.shape
    cells = setting.places(effect.cycle, width - 1) + (setting.groups * width if height > 1 else 0)
    counts, medians = np.bincount(cells, minlength=height * width), _medians(left, cells, height * width)
    used = counts >= FEWEST_ROWS
    if height > 1:
        used[-width:] = False
    values = np.zeros(height * width)
    if (cell_count := used.sum()) > 1:
        noise = _MEDIAN_VARIANCE * np.mean(_sizes(left - medians[cells])[used[cells]] ** 2) / counts[used]
        signal = np.mean(medians[used] ** 2) - noise.mean()
        if signal > 3 * np.sqrt(2 / cell_count) * noise.mean():
            # A cell far from the rest is believed on its own evidence.
            believed = np.maximum(signal, medians[used] ** 2 - noise)
            values[used] = medians[used] * believed / (believed + noise)
    grid = values.reshape(height, width)
    if effect.cycle == "trend":
        # A period with too few rows follows its neighbours.
        filled = used.reshape(height, width)[:, :-1]
        for row in np.flatnonzero(filled.any(axis=1) & ~filled.all(axis=1)):
            grid[row, :-1] = np.interp(np.arange(width - 1), np.flatnonzero(filled[row]), grid[row, :-1][filled[row]])
    return Effect(effect.cycle, grid)


def _sizes(departures: Floats) -> Floats:
    sizes = abs(departures)
    return np.minimum(sizes, np.quantile(sizes[:: len(sizes) // 20_000 + 1], 0.97))


def _medians(values: Floats, cells: Ints, size: int) -> Floats:
    found = pl.DataFrame({"cell": cells, "value": values}).group_by("cell").median()
    medians = np.zeros(size)
    medians[found["cell"].to_numpy()] = found["value"].to_numpy()
    return medians
