"""Read --treatment: a column of two values, a CONDITION, or for some designs an amount."""

from dataclasses import dataclass

import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.causal.arms import is_condition, read_arms
from payoff.tables.amounts import amount_values, columns_of, condition_holds
from payoff.tables.column import Field
from payoff.tables.expressions import bracketed
from payoff.tables.kinds import glance
from payoff.tables.table import Table


@dataclass(frozen=True)
class Treatment:
    # As it reads in a sentence: "plan = gold".
    name: str
    # 1 or 0, or the amount. NaN where it is not known.
    values: Floats
    columns: tuple[str, ...]
    is_amount: bool = False
    findings: tuple[Finding, ...] = ()


def holds_amounts(field: Field) -> bool:
    """Numbers with over two values, which a glance mostly shows without counting them all."""
    return field.kind == "number" and (glance(field.values).n_unique() > 2 or field.distinct > 2)


def read_treatment(table: Table, given: str, control: object | None, *, allow_amount: bool) -> Treatment:
    if is_condition(table, given):
        if control is not None:
            raise InputError("--control names a value of a column, and --treatment is a condition. Drop --control.")
        return condition_treatment(table, given)
    field = table.typed(table.resolve(given, "--treatment"))
    if holds_amounts(field):
        if allow_amount and control is None:
            return Treatment(field.name, field.numbers(), (field.name,), is_amount=True)
        example = f"{bracketed(field.name)} > {np.nanquantile(field.numbers(), 0.5, method='lower'):.12g}"
        raise InputError(
            f"{field.name} has {field.distinct:,} values, and this design compares treated with untreated. "
            f"Say which rows were treated, as in {words.flag('treatment', example)}."
        )
    if field.distinct > 2:
        example = f"{bracketed(field.name)} = '{field.levels[0]}'"
        raise InputError(
            f"{field.name} has {field.distinct:,} values, and one effect is measured at a time. Keep two of them "
            f'with --where, or say which rows were treated, as in --treatment "{example}".'
        )
    arms = read_arms(table, field.name, control)
    values = np.where(arms.of_row < 0, np.nan, arms.of_row)
    return Treatment(f"{field.name} = {arms.labels[1]}", values, (field.name,), findings=arms.findings)


def condition_treatment(table: Table, condition: str, option: str = "--treatment") -> Treatment:
    """A row for which a blank leaves the condition open is neither treated nor untreated."""
    condition_holds(condition, table, option)
    return Treatment(condition, amount_values(condition, table, option), tuple(columns_of(condition, table)))


def starting_at(treatment: Treatment, table: Table, time: str, start: object) -> Treatment:
    quoted = str(start).replace("'", "''")
    begun = condition_treatment(table, f"{bracketed(time)} >= '{quoted}'", "--start")
    name = f"{treatment.name} from {start}"
    return Treatment(name, treatment.values * begun.values, treatment.columns, findings=treatment.findings)


def side_treatment(table: Table, running: Floats, name: str, cutoff: float, outcome: str) -> Treatment:
    """With no --treatment: a column of 0 and 1 that switches just at the cutoff, or else the upper side."""
    apart = ~np.isnan(running) & (running != cutoff)
    for field in table.fields():
        if field.kind == "number" and field.name != outcome and field.levels.to_list() == [0, 1]:
            agrees = field.numbers()[apart] == (running[apart] > cutoff)
            if agrees.all() or not agrees.any():
                message = f"{field.name} switches exactly at the cutoff, so it was taken as the treatment."
                note = Finding("treatment-chosen", message, (field.name,))
                return Treatment(f"{field.name} = 1", field.numbers(), (field.name,), findings=(note,))
    other = words.flag("treatment", f"{bracketed(name)} < {cutoff:.12g}")
    message = f"Rows at or above the cutoff were taken as treated. If it is those below, pass {other}."
    values = np.where(np.isnan(running), np.nan, running >= cutoff)
    note = Finding("treatment-chosen", message, (name,))
    return Treatment(f"{name} >= {cutoff:.12g}", values, (name,), findings=(note,))
