"""Frame a learning problem: the target, the rows to learn from, each column's role, and the splits."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.entities import copied_rows, groups_of, joined_groups
from payoff.learning.roles import (
    AS_OF,
    OUTCOME_KNOWN,
    Role,
    assign_roles,
    named_columns,
    role_findings,
    snapshot_outcomes,
)
from payoff.learning.splits import FOLDS, Splits, forward_splits, shuffled_splits
from payoff.learning.target import Target, read_target
from payoff.measures.intervals import Sampling
from payoff.measures.probabilities import base_rate_weights, logit
from payoff.models.model import TwoClasses
from payoff.tables.column import Column, Field
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table

# More blank targets than this are rows to decide, and fewer are slips.
_MOST_STRAY_BLANKS, _MOST_STRAY_SHARE = 9, 0.01


@dataclass(frozen=True)
class Problem:
    table: Table
    # The rows of `table` that are learned from, and the same as a table. The arrays below follow them.
    known: Ints
    history: Table
    outcome: TwoClasses
    truth: Floats
    weights: Floats
    groups: Ints | None
    splits: Splits
    roles: dict[str, Role]
    time: Field | None
    is_oversampled: bool
    # The table to decide on: --apply, or the rows with a blank target.
    new: Table | None
    seed: int
    findings: tuple[Finding, ...]

    @property
    def predictors(self) -> list[Field]:
        return [self.history.typed(name) for name, role in self.roles.items() if role.name == "predictor"]

    @property
    def identifier(self) -> str | None:
        ids = [name for name, role in self.roles.items() if role.name == "id"]
        return min(ids, key=lambda name: self.roles[name].code is not None, default=None)

    def sampling(self, rows: Ints) -> Sampling:
        """How to weigh these history rows so that they stand for the true population."""
        truth, weights = self.truth[rows], self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        if not self.is_oversampled:
            return Sampling(weights / weights.mean(), groups)
        reweighted = base_rate_weights(truth, weights, self.outcome.base_rate)
        return Sampling(reweighted / reweighted.mean(), groups, truth.astype(int))


def frame_problem(
    table: Table, options: given.Roles, seed: int, new: Table | None = None, amounts: Collection[str] = ()
) -> Problem:
    if "target" not in options:
        raise InputError(f"name the outcome with --target. The columns are {words.listed(table.names, 25)}.")
    target = read_target(table, table.resolve(options["target"], "--target"), options.get("positive"))
    if target.kind != "two classes":
        raise InputError(f"{target.column} has more than two values. Name the one to act on with --positive.")
    target.check_learnable()
    findings = list(target.findings)
    weights, time = _row_weights(table, options), _time_field(table, options)
    usable = ~np.isnan(target.truth)
    for field, values in ((weights, "blank, zero or negative"), (time, "blank")):
        if field is not None:
            has_value = ~field.blanks() if field is time else np.nan_to_num(field.numbers()) > 0
            if len(lost := np.flatnonzero(usable & ~has_value)):
                message = f"{field.name} is {values} on {table.locate(lost)}. Those rows are not learned from."
                findings.append(Finding("unusable-rows", message, (field.name,)))
            usable &= has_value
    known = np.flatnonzero(usable)
    history, truth = table.take(known), target.truth[known]
    new = _table_to_decide(table, target, new, findings)

    row_weights = np.ones(len(known)) if weights is None else weights.numbers()[known]
    classes = truth.astype(int)
    _check_both_classes(classes, np.arange(len(known)), target, "with a usable --time and --weight")
    roles = assign_roles(history, target.take(known), options, new, amounts)
    findings += role_findings(roles)
    groups = _groups(history, roles, options, findings)
    if time is None:
        splits = shuffled_splits(classes, groups, seed)
    else:
        time = time.take(known)
        splits = forward_splits(time.numbers(), time.name, _outcome_dates(history, time))
        _check_both_classes(classes, splits.measured_rows(), target, f"late enough in {time.name} to be tested")
        findings += _unripe_outcomes(time, truth, target)

    sampled_rate = float(row_weights @ truth / row_weights.sum())
    base_rate = _base_rate(options) or sampled_rate
    outcome = TwoClasses(
        target.column, target.labels[1], target.labels[0] or None, base_rate, logit(base_rate) - logit(sampled_rate)
    )
    return Problem(
        table=table,
        known=known,
        history=history,
        outcome=outcome,
        truth=truth,
        weights=row_weights / row_weights.mean(),
        groups=groups,
        splits=splits,
        roles=roles,
        time=time,
        is_oversampled="base_rate" in options,
        new=new,
        seed=seed,
        findings=tuple(findings),
    )


def _check_both_classes(classes: Ints, rows: Ints, target: Target, which: str) -> None:
    negatives, positives = np.bincount(classes[rows], minlength=2)
    if min(negatives, positives) < FOLDS:
        raise InputError(
            f"the rows {which} hold {words.count(positives, 'positive')} and {words.count(negatives, 'negative')} "
            f"of {target.column}, too few to measure on. Give a longer history, or drop that option."
        )


def _base_rate(options: given.Roles) -> float | None:
    if "base_rate" not in options:
        return None
    base_rate = typed_number(options["base_rate"], "--base-rate")
    if not 0 < base_rate < 1:
        raise InputError(f"--base-rate is a share between 0 and 1, such as 0.02 or 2%, not {options['base_rate']}.")
    return base_rate


def _row_weights(table: Table, options: given.Roles) -> Field | None:
    return next((table.typed_as(Column(name, "number")) for name in named_columns(table, options, "weight")), None)


def _time_field(table: Table, options: given.Roles) -> Field | None:
    for name in named_columns(table, options, "time"):
        for field in (table.typed(name), table.typed_as(Column(name, "number"))):
            if field.is_numeric and field.values.count() > len(table) / 2:
                return field
        raise InputError(f"--time {name} holds neither dates nor numbers. Name a column that puts the rows in order.")
    if snapshot_outcomes(table) and (as_of := table.typed(table.resolve(AS_OF))).is_numeric:
        has_outcome = ~table.typed(table.resolve(options["target"])).blanks()
        # Stacked snapshots would otherwise learn from the very months that they are tested on.
        return as_of if as_of.values.filter(has_outcome).n_unique() > 1 else None
    return None


def _outcome_dates(history: Table, time: Field) -> Floats | None:
    if time.kind != "date" or not snapshot_outcomes(history):
        return None
    return history.typed_as(Column(history.resolve(OUTCOME_KNOWN), "date")).numbers()


def _table_to_decide(table: Table, target: Target, new: Table | None, findings: list[Finding]) -> Table | None:
    blank = np.flatnonzero(target.blank)
    if not len(blank):
        return new
    at_one_end = len(blank) > 1 and (blank[0] == len(table) - len(blank) or blank[-1] == len(blank) - 1)
    are_new = new is None and (at_one_end or len(blank) > max(_MOST_STRAY_BLANKS, _MOST_STRAY_SHARE * len(table)))
    fate = "They are the rows decided." if are_new else "They are not learned from."
    message = f"{target.column} is blank in {words.count(len(blank), 'row')} ({table.locate(blank)}). {fate}"
    findings.append(Finding("blank-target", message, (target.column,), routine=are_new))
    return table.take(blank) if are_new else new


def _groups(history: Table, roles: dict[str, Role], options: given.Roles, findings: list[Finding]) -> Ints | None:
    """Rows that share a --group or an identifier, or that are copies, belong together."""
    named = [history.typed(name) for name in named_columns(history, options, "group")]
    identifiers = [history.typed(name) for name, role in roles.items() if role.name == "id"]
    repeating = [field for field in identifiers if 5 * FOLDS <= field.distinct < field.values.count()]
    groups = None
    if named or repeating:
        field = named[0] if named else min(repeating, key=lambda field: field.distinct)
        groups = groups_of(field)
        if not named:
            message = f"{field.name} repeats, so rows that share one are validated together."
            findings.append(Finding("repeated-entity", message, (field.name,), routine=True))
    copies = copied_rows([history.typed(name) for name, role in roles.items() if role.name == "predictor"])
    if copies is None:
        return groups
    repeats = len(copies) - len(np.unique(copies))
    message = f"{words.count(repeats, 'row')} had the same predictors as another row. Copies are validated together."
    findings.append(Finding("copied-rows", message, routine=True))
    if groups is None:
        return copies
    joined = joined_groups(groups, copies)
    # A few copies could chain a handful of large groups into one.
    return joined if len(np.unique(joined)) >= len(np.unique(groups)) / 4 >= FOLDS else groups


def _unripe_outcomes(time: Field, truth: Floats, target: Target) -> list[Finding]:
    times = time.numbers()
    for share in (0.8, 0.9, 0.95):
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
