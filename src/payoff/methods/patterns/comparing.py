"""What the commands that compare rows read from their options: the columns and their scale."""

from fnmatch import fnmatchcase
from typing import Any, cast

import numpy as np

from payoff import options as given
from payoff.choices import one_of
from payoff.errors import InputError
from payoff.learning.roles import Role
from payoff.learning.unlabelled import Unlabelled, describe_rows
from payoff.methods.patterns.spaces import column_weights, fit_space
from payoff.models.patterns.space import Space
from payoff.tables.column import Column
from payoff.tables.table import Table

_SCALES = ("tamed", "standard", "none")


def chosen_columns(table: Table, options: Any, *, reads_text: bool = False) -> Unlabelled:
    """With --column, those columns alone. One named in full is used whatever its kind; a pattern only narrows."""
    if len(table) < 2:
        raise InputError(f"{table.name} has one row, and so nothing to compare it with. Add rows.")
    named, matched = [], []
    for each in given.names(options, "column"):
        if not table.find(each) and (found := [name for name in table.names if fnmatchcase(name, each)]):
            matched += found
        else:
            named.append(table.resolve(each, "--column"))
    if both := set(named) & set(map(table.find, given.names(options, "ignore"))):
        raise InputError(f"{min(both)} is named by both --column and --ignore. Drop one of them.")
    described = describe_rows(
        table,
        cast(given.Describing, {**options, "keep": [*given.names(options, "keep"), *named]}),
        reads_text=reads_text,
    )
    if not (wanted := {*named, *matched}):
        return described
    unwanted = Role("ignored", "not named by --column")
    roles = {name: role if name in wanted or role.name == "id" else unwanted for name, role in described.roles.items()}
    if not (described := Unlabelled(table, roles)).fields:
        raise InputError("every column that --column matches is left out. Name one in full.")
    return described


def identifier_of(described: Unlabelled, options: Any) -> str | None:
    """It may also be among the columns that are compared."""
    if "id" in options:
        return described.table.resolve(options["id"], "--id")
    return described.identifier or next((field.name for field in described.fields if field.kind == "id"), None)


def identifier_at(described: Unlabelled, row: int) -> str | None:
    """As typed."""
    name = described.identifier
    return described.table.take(np.array([row])).typed_as(Column(name, "id")).values[0] if name else None


def scaled_space(described: Unlabelled, options: Any, usual_scale: str, exponent: float = 1) -> Space:
    """The space that --scale and --weigh ask for, with each weight raised to `exponent`."""
    scale = one_of(options, "scale", _SCALES, usual_scale)
    weights = {
        name: weight**exponent for name, weight in column_weights(described, given.names(options, "weigh")).items()
    }
    return fit_space(described, weights, scaled=scale != "none", logs=scale == "tamed")
