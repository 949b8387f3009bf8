"""The rows and options with which to learn again: those of the old model, less what its own action changed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from payoff import options as given
from payoff import words
from payoff.arrays import Floats, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.monitoring.actions import Actions, read_actions
from payoff.methods.monitoring.batch import columns_read
from payoff.methods.monitoring.outcomes import read_truth
from payoff.models.model import Model
from payoff.tables.column import Column
from payoff.tables.table import Table, unique_names

_LISTS = ("ignore", "after", "keep")
_OUR_OUTPUT = re.compile(
    r"probability|prediction|expected_value|act|arm|starting_point|remainder|(reason|contribution)_\d+"
)


@dataclass(frozen=True)
class Retraining:
    old: Model
    table: Table
    options: dict[str, Any]
    findings: list[Finding]
    # The stored and given lists of columns together, for the new model to keep.
    lists: dict[str, tuple[str, ...]]


def prepare_retraining(
    old: Model, table: Table, stored: Mapping[str, Any], options: Mapping[str, Any], *, has_new: bool
) -> Retraining:
    merged = {**stored, **options}
    # A list given now adds to the stored one, or a column that was kept out would come back unasked.
    named, lists = {name.casefold() for role in _LISTS for name in given.names(options, role)}, {}
    for role in _LISTS:
        before = [
            name for name in given.names(old.recipe.options if old.recipe else {}, role) if name.casefold() not in named
        ]
        lists[role] = (*given.names(options, role), *before)
        merged[role] = (*given.names(options, role), *filter(table.find, before))
    own = {table.find(column.name) for column in columns_read(old)} | {table.find(merged["target"])}
    ours = [name for name in table.names if _OUR_OUTPUT.fullmatch(name.lower()) and name not in own]
    merged["ignore"] = (*merged["ignore"], *(name for name in ours if name.casefold() not in named))

    flags = " ".join(words.flag(name, each) for name in stored for each in given.values(stored, name))
    findings = [Finding("stored-options", f"Taken from the old model: {flags}.", routine=True)]
    if "base_rate" in stored:
        message = f"The old model's --base-rate, {stored['base_rate']}, is kept. If the true rate has moved, give it."
        findings.append(Finding("stored-options", message))

    actions = read_actions(table, old)
    known = ~np.isnan(read_truth(table, table.resolve(merged["target"], "--target"), old.outcome))
    if (has_new or (~known).any()) and "population" in stored:
        del merged["population"]
    if (changed := actions.acted & known).any():
        if not (known & ~changed).any():
            raise InputError("every row with an outcome was acted on. Add the rows that were left alone (act = 0).")
        if not has_new and known.all() and merged.keys() & {"budget", "capacity"}:
            merged.setdefault("population", len(table))
        control = actions.control & known & ~changed
        findings.append(_left_out(int(changed.sum()), int(control.sum())))
        table = _without(table, actions, changed, control, merged)
    elif not actions.recorded.any():
        message = "There is no act column, so no outcome is taken to have been changed by acting. If some were, add it."
        findings.append(Finding("assumption", message))
    return Retraining(old, table, merged, findings, {role: names for role, names in lists.items() if names})


def _left_out(acted: int, control: int) -> Finding:
    message = f"Left out {words.count(acted, 'row')} that had been acted on, since acting changes the outcome. "
    if control:
        message += f"The {control:,} in the holdout are weighted up to stand for the treated rows."
    else:
        message += (
            "With no holdout, nothing stands for them: the model learns little about the very rows it would choose, "
            "and the backtest lacks them. Add the old history to the table, and next time score with --holdout 10%."
        )
    return Finding("acted-rows", message, ("act",))


def _without(table: Table, actions: Actions, changed: Mask, control: Mask, options: dict[str, Any]) -> Table:
    """Where there is a holdout, this adds a column of weights and names it in `options`."""
    if control.any():
        weights = np.where(control, 1 + (changed & actions.treated).sum() / control.sum(), 1.0)
        if "weight" in options:
            own = table.resolve(options["weight"], "--weight")
            weights *= table.typed_as(Column(own, "number")).numbers()
            options["ignore"] = (*options["ignore"], own)
        options["weight"] = unique_names([*table.names, "holdout_weight"])[-1]
        table = _with_column(table, options["weight"], weights)
    return replace(table.take(np.flatnonzero(~changed)), findings=table.findings)


def _with_column(table: Table, name: str, values: Floats) -> Table:
    if table.origin:
        whole, rows = table.origin
        spread = np.full(len(whole), np.nan)
        spread[rows] = values
        return replace(_with_column(whole, name, spread).take(rows), findings=table.findings)
    stored = table.stored.hstack([pl.Series(name, values, nan_to_null=True)])
    return replace(table, stored=stored, headers=(*table.headers, name))
