"""Run every check of an audit."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl

from payoff import options as given
from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.learning.entities import is_entity
from payoff.learning.roles import PREDICTOR, Role, assign_roles, named_columns, named_roles, why_unfit
from payoff.learning.target import read_target
from payoff.methods.auditing.outcome import Outcome, reweighted, study_outcome
from payoff.methods.auditing.overlaps import Cluster, blanks_together, redundant_columns, repeated_rows
from payoff.methods.auditing.profiles import Profile, profile_column
from payoff.methods.auditing.shift import Shift, population_shift
from payoff.tables.column import Column, Field
from payoff.tables.table import Table


@dataclass(frozen=True)
class Audit:
    table: Table
    roles: dict[str, Role]
    profiles: dict[str, Profile]
    # The columns whose values are never shown: identifiers and free text.
    private: frozenset[str]
    duplicates: Ints
    # Rows that repeat another in all but their identifiers.
    renumbered: Ints
    redundant: list[Cluster]
    blank_together: list[Cluster]
    outcome: Outcome | None
    other: Table | None
    shift: Shift | None

    def could_be_chance(self, repeats: int, *, apart_from_ids: bool) -> bool:
        """In a narrow table, different people give equal rows."""
        names = [name for name, role in self.roles.items() if not (apart_from_ids and role.name == "id")]
        agreement = float(np.prod([self.profiles[name].agreement for name in names]))
        return repeats <= 3 * agreement * len(self.table) ** 2 / 2


def examine(table: Table, options: given.Roles, other: Table | None, seed: int) -> Audit:
    fields = table.fields()
    weights = _weights(table, options)
    target = None
    if "target" in options:
        name = table.resolve(options["target"], "--target")
        target = read_target(table, name, options.get("positive"), ask_at_a_tie=False)
        known = target.known() if weights is None else np.flatnonzero(~np.isnan(target.truth) & (weights > 0))
        if len(np.unique(target.truth[known])) < 2:
            raise InputError(f"{name} has only one value in the rows that can be used. Check --target and --weight.")
        history, weights = table.take(known), reweighted(target, weights, options)
        target = target.take(known)
        roles = assign_roles(history, target, options, None, (), reads_text=True)
    else:
        roles = _roles_without_target(table, options)

    private = frozenset(field.name for field in fields if _is_private(field, roles[field.name], fields))
    outcome = None
    if target is not None:
        open_roles = {name: role for name, role in roles.items() if name not in private}
        outcome = study_outcome(history, target, None if weights is None else weights[known], open_roles, options, seed)
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        profiles = list(pool.map(lambda field: profile_column(field, is_private=field.name in private), fields))
    described = [field for field in fields if roles[field.name].name != "id"]
    alike = repeated_rows(described or fields)
    duplicates = repeated_rows(fields) if len(alike) and len(described) < len(fields) else alike
    comparable = [field for field in fields if field.name not in private and roles[field.name].name != "target"]
    return Audit(
        table=table,
        roles=roles,
        profiles={profile.name: profile for profile in profiles},
        private=private,
        duplicates=duplicates,
        renumbered=np.setdiff1d(alike, duplicates, assume_unique=True),
        redundant=redundant_columns(comparable, seed),
        blank_together=blanks_together(fields),
        outcome=outcome,
        other=other,
        shift=None if other is None else _shift(table, other, roles, private, weights, seed),
    )


def _weights(table: Table, options: given.Roles) -> Floats | None:
    for name in named_columns(table, options, "weight"):
        weights = np.maximum(np.nan_to_num(table.typed_as(Column(name, "number")).numbers()), 0)
        if not weights.any():
            raise InputError(f"--weight {name} holds no positive number. Name a column of row weights.")
        return weights
    return None


def _roles_without_target(table: Table, options: given.Roles) -> dict[str, Role]:
    for option in ("positive", "base_rate"):
        if option in options:
            raise InputError(f"{words.flag(option)} describes a target. Name the outcome with --target.")
    named, kept, fields = named_roles(table, options), named_columns(table, options, "keep"), table.fields()
    # A number that varies is always fit, and counting its values would be the dearest step of an audit.
    doubtful = [field for field in fields if not field.is_numeric or field.values.min() == field.values.max()]
    unnamed = [field for field in doubtful if field.name not in (*named, *kept)]
    guessed = {field.name: why_unfit(field, fields, reads_text=True) for field in unnamed}
    return {name: named.get(name) or guessed.get(name) or PREDICTOR for name in table.names}


def _is_private(field: Field, role: Role, fields: list[Field]) -> bool:
    return field.kind in ("id", "text") or role.name in ("id", "group") or is_entity(field, fields)


def _shift(
    table: Table, other: Table, roles: dict[str, Role], private: frozenset[str], weights: Floats | None, seed: int
) -> Shift:
    """Compare what a model could use, and the target where the other table knows it."""
    columns = []
    for name, role in roles.items():
        column = table.typed(name).column
        has_target = role.name == "target" and other.find(name) and other.typed_as(column).values.count()
        if role.name == "predictor" or role.code in ("constant", "free-text", "names") or has_target:
            columns.append(Column(name, "id") if name in private else column)
    shift = population_shift(table, other, columns, seed, weights)
    if not shift.columns:
        raise InputError(
            f"{other.name} has none of the columns to compare in {table.name}; its own are "
            f"{words.listed(other.names)}. Give --against a table with the same header."
        )
    return shift
