"""The same checks, period by period."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.measures.bins import bin_field, written_value
from payoff.methods.monitoring.batch import Batch
from payoff.methods.monitoring.columns import ColumnCheck, check_columns
from payoff.models.profile import Profile, as_one_prediction
from payoff.tables.column import Field

_MOST_PERIODS = 18
_CALENDAR = {"1d": "%Y-%m-%d", "1w": "Week of %Y-%m-%d", "1mo": "%Y-%m", "1q": "%Y Q%q", "1y": "%Y"}


@dataclass(frozen=True)
class Period:
    label: str
    rows: int
    predicted: float
    acted: float | None
    profit_per_row: float | None
    # Among the rows that were left alone and have an outcome: what came, and what was predicted.
    observed: float | None
    expected: float | None
    drifted: list[ColumnCheck]


def periods_of(time: Field) -> tuple[Ints, list[str]]:
    """Each row's period, and the periods' names. A row with no time is in none of them."""
    if not time.is_numeric or not time.values.count():
        raise InputError(f"--time {time.name} holds neither dates nor numbers. Name a column that orders the rows.")
    if time.kind == "date":
        moments = (time.values * 86_400_000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
        for step, spelling in _CALENDAR.items():
            starts = moments.dt.truncate(step)
            if len(distinct := starts.drop_nulls().unique().sort()) <= _MOST_PERIODS:
                return (starts.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy(), distinct.dt.strftime(
                    spelling
                ).to_list()
    if time.distinct <= _MOST_PERIODS:
        return time.codes, [written_value(time, level) for level in time.levels]
    bins = bin_field(time, 12)
    return bins.places, bins.labels[:-1]


def trend(
    batch: Batch,
    profile: Profile,
    time: Field,
    sampled: Ints,
    truth: Floats,
    false_alarms: float,
    missing: Collection[str],
) -> list[Period]:
    """`batch` and `truth` are of the `sampled` rows of `time`."""
    places, labels = periods_of(time)
    # Within one period every date is bunched, which says nothing.
    skipped = {time.name, *missing, *(name for name, field in batch.fields.items() if field.kind == "date")}
    truth, predicted = as_one_prediction(truth, batch.predicted)

    def mean(values: np.ndarray | None, rows: Ints) -> float | None:
        return float(values[rows].mean()) if values is not None and len(rows) else None

    gains = batch.gains(batch)
    periods = []
    for place, label in enumerate(labels):
        if len(rows := np.flatnonzero(places[sampled] == place)):
            checks = check_columns(batch.take(rows), profile, false_alarms, skipped=skipped)
            known = rows[~np.isnan(truth[rows])]
            periods.append(
                Period(
                    label,
                    int((places == place).sum()),
                    float(predicted[rows].mean()),
                    mean(batch.act, rows),
                    mean(gains, rows),
                    mean(truth, known),
                    mean(predicted, known),
                    [check for check in checks if check.is_harmful],
                )
            )
    return periods
