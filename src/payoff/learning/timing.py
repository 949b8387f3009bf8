"""When each row happened, and whether its outcome had time to arrive."""

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.roles import AS_OF, OUTCOME_KNOWN, named_columns, snapshot_outcomes
from payoff.learning.target import Target
from payoff.tables.column import Column, Field
from payoff.tables.table import Table


def time_field(table: Table, options: given.Roles, target: Target) -> Field | None:
    for name in named_columns(table, options, "time"):
        field = table.typed(name) if table.typed(name).is_numeric else table.typed_as(Column(name, "number"))
        if field.values.count():
            return field
        raise InputError(f"--time {name} holds neither dates nor numbers. Name a column that puts the rows in order.")
    if snapshot_outcomes(table) and (as_of := table.typed(table.resolve(AS_OF))).is_numeric:
        # Stacked snapshots would otherwise learn from the very months that they are tested on.
        return as_of if as_of.take(target.known()).distinct > 1 else None
    return None


def outcome_dates(history: Table, time: Field) -> Floats | None:
    if time.kind != "date" or not snapshot_outcomes(history):
        return None
    return history.typed_as(Column(history.resolve(OUTCOME_KNOWN), "date")).numbers()


def unripe_outcomes(time: Field, target: Target) -> list[Finding]:
    times, truth = time.numbers(), target.truth
    for share in (0.8, 0.9, 0.95) if target.kind == "two classes" else ():
        late = times >= np.quantile(times, share, method="higher")
        if late.all():
            continue
        before, after = truth[~late].mean(), truth[late].mean()
        if after < 0.6 * before and (before - after) * np.sqrt(late.sum()) > 3.5 * np.sqrt(before * (1 - before)):
            message = (
                f"{target.column} = {target.labels[1]} falls from {words.percent(before)} to {words.percent(after)} in "
                f"the latest {words.percent(late.mean())} of rows by {time.name}. If their outcomes are not yet "
                f"known, leave {target.column} blank there."
            )
            return [Finding("unripe-outcomes", message, (target.column, time.name))]
    return []
