"""One row an entity and date: what was known by then, and what followed."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff.errors import InputError
from payoff.methods.snapshots.details import read_details
from payoff.methods.snapshots.events import Events
from payoff.methods.snapshots.features import Period, features_of
from payoff.methods.snapshots.schedule import Schedule
from payoff.tables.table import unique_names

# decide knows these four by name.
AS_OF, OUTCOME_KNOWN, CAME_BACK, FUTURE_AMOUNT = _RESERVED = ("as_of", "outcome_known", "came_back", "future_amount")


@dataclass(frozen=True)
class Stack:
    events: Events
    schedule: Schedule
    frame: pl.DataFrame
    # What each feature means, by its column.
    meanings: dict[str, str]
    # The log's columns that nothing was made from, and those that were summed up unasked.
    unused: list[str]
    details: list[str]


def stack_snapshots(events: Events, schedule: Schedule, ignored: Collection[str]) -> Stack:
    entity = events.entities.name
    if entity.casefold() in _RESERVED:
        raise InputError(f"snapshot writes a column called {entity} of its own. Rename the --id column.")
    details = read_details(events, schedule.dates[0], ignored)
    parts, meanings = [], {}
    for date in schedule.dates:
        past = Period(events, np.flatnonzero(events.day <= date))
        features = list(features_of(past, date, schedule.horizon, details))
        names = unique_names([entity, *(feature.name for feature in features)])[1:]
        meanings = {name: feature.meaning for name, feature in zip(names, features, strict=True)}
        columns = [
            events.entities,
            _repeated(AS_OF, date, events),
            *(pl.Series(name, feature.values, nan_to_null=True) for name, feature in zip(names, features, strict=True)),
            _repeated(OUTCOME_KNOWN, date + schedule.horizon, events),
            *_outcomes(events, date, schedule),
        ]
        parts.append(pl.DataFrame(columns)[np.flatnonzero(past.counts)])
    summed = [detail.name for detail in details]
    unused = [name for name in events.table.names if name not in (*events.columns, *summed, *ignored)]
    return Stack(events, schedule, pl.concat(parts), meanings, unused, summed)


def _repeated(name: str, date: int, events: Events) -> pl.Series:
    return pl.Series(name, np.full(len(events.entities), date, np.int32)).cast(pl.Date)


def _outcomes(events: Events, date: int, schedule: Schedule) -> list[pl.Series]:
    future = Period(events, np.flatnonzero((events.day > date) & (events.day <= date + schedule.horizon)))
    outcomes = [pl.Series(CAME_BACK, (future.counts > 0).astype(np.int64))]
    if events.amount is not None:
        outcomes.append(pl.Series(FUTURE_AMOUNT, future.total(events.amount[future.chosen])))
    return outcomes if date in schedule.closed else [outcome.clear(len(outcome)) for outcome in outcomes]
