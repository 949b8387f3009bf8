"""Tell the design from the options, and gather the rows and columns that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, cast

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.entities import groups_of
from payoff.learning.problem import named_target
from payoff.learning.target import Target, read_target
from payoff.measures.regression import Coefficient, plain_slope
from payoff.methods.causal.arms import named_column
from payoff.methods.causal.effects.controls import choose_controls
from payoff.methods.causal.effects.periods import with_ordered_periods
from payoff.methods.causal.effects.treatments import (
    Treatment,
    holds_amounts,
    read_treatment,
    side_treatment,
    starting_at,
)
from payoff.tables.column import Column, Field
from payoff.tables.deriving import derive, keep_where
from payoff.tables.numbers import typed_number
from payoff.tables.read import read_table
from payoff.tables.table import Table

Design = Literal["adjustment", "differences", "instrument", "discontinuity"]
Options = dict[str, Any]
_TOLD_BY: dict[str, Design] = {"time": "differences", "instrument": "instrument", "running": "discontinuity"}
_NEEDS = (("time", "group"), ("running", "cutoff"), ("cutoff", "running"), ("bandwidth", "running"), ("start", "time"))
_NUMBERS = ("cutoff", "bandwidth")
# Up to this share of rows, a regression leaves out those with a blank control. Past it, blanks are marked.
_MOST_DROPPED = 0.02
FEWEST_GROUPS = 10


@dataclass(frozen=True)
class Study:
    design: Design
    # As it was read. `rows` are those that can be used, and the arrays follow them.
    table: Table
    rows: Table
    target: Target
    treatment: Treatment
    controls: tuple[str, ...]
    # Controls that give the outcome away, and so may have been recorded after it.
    suspects: tuple[str, ...]
    # The columns that --time, --instrument or --running names.
    keys: tuple[Field, ...]
    group: Field | None
    seed: int
    findings: tuple[Finding, ...]
    cutoff: float | None
    bandwidth: float | None

    @property
    def outcome(self) -> Floats:
        return self.target.truth

    @property
    def treated(self) -> Mask:
        return self.treatment.values == 1

    @cached_property
    def groups(self) -> Ints | None:
        return None if self.group is None else np.unique(groups_of(self.group), return_inverse=True)[1]

    def control_fields(self) -> list[Field]:
        return [self.rows.typed(name) for name in self.controls]

    def naive(self) -> Coefficient:
        """Treated against untreated, with nothing allowed for."""
        return plain_slope(self.outcome, self.treatment.values, None if self.design == "differences" else self.groups)


def frame_study(source: given.Source, options: Options) -> Study:
    design = _design(options)
    table = _read(source, options)
    if design != "differences":
        # Every column will be needed, and together they are typed on all cores.
        table.fields()
    target = _target(table, options)
    keys = [
        table.typed_as(Column(name, "number")) if option == "running" else table.typed(name)
        for option in _TOLD_BY
        for name in dict.fromkeys(named_column(table, name, f"--{option}") for name in given.names(options, option))
    ]
    treatment = _treatment(table, target, design, keys, options)
    group = _group(table, options)
    if target.column in (*treatment.columns, *(key.name for key in keys)):
        raise InputError(f"{target.column} is the outcome, so it cannot also be part of the design. Check --target.")
    if design == "instrument" and (both := [key.name for key in keys if key.name in treatment.columns]):
        raise InputError(f"{both[0]} is the treatment, so it cannot be its own instrument. Check --instrument.")

    needed = {target.column: np.isnan(target.truth), treatment.name: np.isnan(treatment.values)}
    needed |= {field.name: field.blanks() for field in keys}
    if design == "differences" and group is not None:
        needed[group.name] = group.blanks()
    findings = [*target.findings, *treatment.findings]
    usable = _complete(table, table.sound_rows(), needed, findings)
    known = np.flatnonzero(usable)
    taken = [target.column, *treatment.columns, *(key.name for key in keys)]
    by_default = design in ("adjustment", "instrument")
    controls, suspects = choose_controls(table.take(known), target.take(known), taken, options, by_default, findings)
    if design != "adjustment":
        blanks = {name: table.typed(name).blanks() for name in controls}
        few = {name: blank for name, blank in blanks.items() if blank[usable].mean() <= _MOST_DROPPED}
        known = np.flatnonzero(_complete(table, usable, few, findings))

    treatment, target = replace(treatment, values=treatment.values[known]), target.take(known)
    if not np.ptp(treatment.values):
        held = "the same in every row" if treatment.is_amount else "true of every row"
        held = held if treatment.is_amount or treatment.values[0] else "true of no row"
        raise InputError(f"{treatment.name} is {held} that can be used, so nothing can be compared. Check --treatment.")
    if not np.ptp(target.truth):
        raise InputError(f"{target.column} is the same in every row that can be used. Check --target.")
    group = group and group.take(known)
    if group and design != "differences" and group.distinct < FEWEST_GROUPS:
        raise InputError(
            f"{group.name} has {words.count(group.distinct, 'value')}, and an interval over groups needs "
            f"{FEWEST_GROUPS}. Name it with --adjust in place of --group, or add --time to compare before and after."
        )
    fields, seed = tuple(key.take(known) for key in keys), given.seed_of(cast(given.Learning, options))
    rows = table.take(known)
    cutoff, width = (typed_number(options[key], f"--{key}") if key in options else None for key in _NUMBERS)
    return Study(
        design, table, rows, target, treatment, controls, suspects, fields, group, seed, tuple(findings), cutoff, width
    )


def _design(options: Options) -> Design:
    told = [option for option in _TOLD_BY if given.values(options, option)]
    if len(told) > 1:
        raise InputError(f"--{told[0]} and --{told[1]} ask for different designs. Run one at a time.")
    for option, partner in _NEEDS:
        if option in options and partner not in options:
            raise InputError(f"--{option} works together with --{partner}. Add --{partner}, or drop --{option}.")
    return _TOLD_BY[told[0]] if told else "adjustment"


def _read(source: given.Source, options: Options) -> Table:
    """Periods are put in order before --derive and --where, which may compare them."""
    plain = cast(given.Reading, {key: value for key, value in options.items() if key not in ("derive", "where")})
    table = read_table(source, plain)
    if "time" in options and (time := table.find(str(options["time"]))):
        table = with_ordered_periods(table, time)
    table = derive(table, given.names(options, "derive"))
    return keep_where(table, options["where"]) if "where" in options else table


def _target(table: Table, options: Options) -> Target:
    if "target" in options and "positive" not in options:
        field = table.typed(table.resolve(options["target"], "--target"))
        if holds_amounts(field):
            return read_target(table, field.name, as_number=True)
    target = named_target(table, cast(given.Roles, options))
    if target.kind == "many classes":
        raise InputError(
            f"{target.column} is neither a number nor one of two values. "
            f"Name the value that counts, as in {words.flag('positive', target.labels[0])}."
        )
    return target


def _treatment(table: Table, target: Target, design: Design, keys: Sequence[Field], options: Options) -> Treatment:
    if "treatment" not in options:
        if design != "discontinuity":
            raise InputError(
                "say which rows were treated with --treatment: a column, or a condition such as \"region = 'North'\"."
            )
        cutoff = typed_number(options["cutoff"], "--cutoff")
        return side_treatment(table, keys[0].numbers(), keys[0].name, cutoff, target.column)
    amounts = design in ("instrument", "discontinuity")
    treatment = read_treatment(table, str(options["treatment"]), options.get("control"), allow_amount=amounts)
    return starting_at(treatment, table, keys[0].name, options["start"]) if "start" in options else treatment


def _group(table: Table, options: Options) -> Field | None:
    """Failing --group, an identifier that repeats says which rows belong together."""
    if "group" in options:
        return table.typed(table.resolve(options["group"], "--group"))
    named = [table.typed(table.resolve(name, "--id")) for name in given.names(options, "id")]
    identifiers = named or [field for field in table.fields() if field.kind == "id"]
    return next((field for field in identifiers if FEWEST_GROUPS <= field.distinct < field.values.count()), None)


def _complete(table: Table, usable: Mask, blanks: dict[str, Mask], findings: list[Finding]) -> Mask:
    for name, blank in blanks.items():
        if len(lost := np.flatnonzero(usable & blank)):
            message = f"Left out {words.count(len(lost), 'row')} where {name} is not known ({table.locate(lost)})."
            findings.append(Finding("unusable-rows", message, (name,) if name in table.names else ()))
        usable = usable & ~blank
        if not usable.any():
            raise InputError(f"no row is left once those where {name} is not known are set aside. Check that column.")
    return usable
