"""A trial read from its table: the rows that can be compared, and how they came to their arms."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from payoff import options as given
from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.choices import one_of
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.arm_means import Design
from payoff.methods.auditing.sampling import some_rows
from payoff.methods.causal.arms import Arms, read_arms, read_propensity
from payoff.methods.causal.experiments.joining import join_outcomes
from payoff.methods.causal.experiments.money import Takings, read_takings
from payoff.methods.causal.experiments.outcome import Outcome, read_outcome, settle_absent
from payoff.methods.causal.shares import recorded_propensity
from payoff.tables.identifiers import names_an_entity
from payoff.tables.labels import read_identifiers
from payoff.tables.table import Table

_SAMPLED_ROWS = 100_000
_SAMPLED_CELLS = 5_000_000


@dataclass(frozen=True)
class TrialRows:
    table: Table
    arms: Arms
    outcome: Outcome
    takings: Takings | None
    # For every row of the table, also those with no arm.
    whole: Design
    # The rows that have an arm and an outcome; a slice when that is all of them, so that nothing is copied.
    known: Ints | slice
    group: str | None
    propensity: str | None
    # Some of the table's rows, as a table that is typed by itself, and which rows they are.
    sample: Table
    sampled: Ints
    findings: tuple[Finding, ...]

    @cached_property
    def design(self) -> Design:
        return self.whole if isinstance(self.known, slice) else self.whole.take(self.known)


def read_trial(table: Table, results: Table | None, options: dict[str, Any]) -> TrialRows:
    arms = read_arms(table, options.get("treatment"), options.get("control"), ask=False)
    notes = _unassigned(table, arms)
    target, positive, later = options.get("target"), options.get("positive"), None
    if results is None:
        outcome = read_outcome(table, target, positive)
        if table.find(str(target)) == arms.column:
            raise InputError(f"{arms.column} is both the outcome and what is compared. Check --target.")
    else:
        arms, outcome, later = join_outcomes(table, arms, results, options.get("id"), target, positive)
    absent = one_of(options, "absent", ("zero", "skip"), None)
    outcome = settle_absent(outcome, arms, absent, None if results is None else results.name)
    takings = read_takings(table, arms, outcome, options.get("value"), given.values(options, "cost"), later)

    most = min(_SAMPLED_ROWS, _SAMPLED_CELLS // len(table.names))
    sampled = some_rows(len(table), most, random_stream(given.seed_of(options), "balance"))  # type: ignore[arg-type]
    sample = replace(table, stored=table.cells[sampled], origin=None, damaged=None)
    group = options.get("group") or (None if later else _repeated_person(table, sample, options.get("id"), notes))
    propensity = options.get("propensity") or recorded_propensity(table, arms)
    weights = None if propensity is None else 1 / np.where(arms.of_row < 0, 1, read_propensity(table, propensity, arms))
    groups = None if group is None else _group_codes(table, group)
    whole = Design(arms.of_row, len(arms.labels), weights, groups)

    usable = (arms.of_row >= 0) & ~np.isnan(outcome.values)
    known = slice(None) if usable.all() else np.flatnonzero(usable)
    if not np.ptp(outcome.values[known]):
        raise InputError(f"{outcome.name} is the same in every row, so there is nothing to compare. Check --target.")
    notes = [*arms.findings, *notes, *outcome.findings, *(takings.findings if takings else ())]
    group, propensity = (name and table.resolve(name) for name in (group, propensity))
    return TrialRows(table, arms, outcome, takings, whole, known, group, propensity, sample, sampled, tuple(notes))


def check_sizes(trial: TrialRows, units: Floats) -> None:
    if units.min() < 2:
        held = words.count(units.min(), f"{trial.group} group" if trial.group else "row")
        raise InputError(
            f"{trial.arms.column} = {trial.arms.labels[int(units.argmin())]} has {held} with an outcome, and a "
            "comparison needs two. Correct it, or leave it out with --where."
        )


def _unassigned(table: Table, arms: Arms) -> list[Finding]:
    count = int(np.count_nonzero(arms.of_row < 0))
    message = f"Left out {words.count(count, 'row')} of {len(table):,} with no {arms.column}."
    return [Finding("blank-arm", message, (arms.column,), routine=True)] if count else []


def _repeated_person(table: Table, sample: Table, id_name: str | None, notes: list[Finding]) -> str | None:
    """Several rows about one person are not independent, whether or not the user says so."""
    if id_name is not None:
        names = [table.resolve(id_name, "--id")]
    else:
        names = [name for name in table.names if names_an_entity(name, is_text=True)]
    for name in names:
        field = sample.typed(name)
        if (id_name is not None or field.kind == "id") and field.distinct < field.values.count():
            message = f"{name} repeats, so each one's rows were treated as a group. To use another, pass --group."
            notes.append(Finding("repeated-id", message, (name,), routine=True))
            return name
    return None


def _group_codes(table: Table, name: str) -> Ints:
    """A row with a blank is a group of its own."""
    labels = read_identifiers(table, name, "--group")
    field = table.typed(table.resolve(name))
    codes = (labels if field.kind == "id" else field.values).rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    return np.where(codes == 0, codes.max() + np.cumsum(codes == 0), codes) - 1
