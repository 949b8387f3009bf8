"""Frame a learning problem: the target, the rows to learn from, each column's role, and the splits."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.efforts import Effort, read_effort
from payoff.learning.entities import copied_rows, groups_of, joined_groups
from payoff.learning.imputing import Imputation, imputation
from payoff.learning.learners import contestants
from payoff.learning.lessons import Contestant
from payoff.learning.roles import Role, assign_roles, named_columns, role_findings
from payoff.learning.splits import FOLDS, Splits, chosen_splits, forward_splits
from payoff.learning.target import Target, read_target
from payoff.learning.tasks import Binary, Multinomial, Regression, Task
from payoff.learning.timing import outcome_dates, time_field, unripe_outcomes
from payoff.measures.intervals import Sampling
from payoff.measures.probabilities import base_rate_weights, logit
from payoff.models.outcomes import ManyClasses, Outcome, Quantity, TwoClasses
from payoff.tables.column import Column, Field
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table

# More blank targets than this are rows to decide, and fewer are slips.
_MOST_STRAY_BLANKS, _MOST_STRAY_SHARE = 9, 0.01


class ProblemOptions(given.Roles, given.Modelling, given.Trying, given.Learning, total=False):
    pass


@dataclass(frozen=True)
class Problem:
    table: Table
    # The rows of `table` that are learned from, and the same as a table. The target and arrays follow them.
    known: Ints
    history: Table
    # The rows of `table` with no usable target.
    unlabelled: Mask
    target: Target
    outcome: Outcome
    weights: Floats
    groups: Ints | None
    time: Field | None
    is_oversampled: bool
    roles: dict[str, Role]
    splits: Splits
    contestants: tuple[Contestant, ...]
    effort: Effort
    impute: Imputation
    # The table to predict for: --apply, or the rows with a blank target.
    new: Table | None
    seed: int
    findings: tuple[Finding, ...]
    # Whether a model with no skill is kept, in place of the constant.
    keeps_model: bool = False
    # How free text is read. None for a question that leaves it out.
    wording: given.Wording | None = None

    @property
    def truth(self) -> Floats:
        return self.target.truth

    @property
    def is_number(self) -> bool:
        return self.target.kind == "number"

    @property
    def task(self) -> Task:
        return task_of(self.target)

    @property
    def mean(self) -> float:
        """The true base rate, or a number's mean."""
        assert not isinstance(self.outcome, ManyClasses)
        return self.outcome.mean

    @property
    def predictors(self) -> list[Field]:
        return [self.history.typed(name) for name, role in self.roles.items() if role.name == "predictor"]

    @property
    def texts(self) -> list[Field]:
        """The predictors that are learned from by their words."""
        return [field for field in self.predictors if field.kind == "text" and self.wording is not None]

    @property
    def plain_predictors(self) -> list[Field]:
        return [field for field in self.predictors if field.kind != "text" or self.wording is None]

    @property
    def identifier(self) -> str | None:
        ids = [name for name, role in self.roles.items() if role.name == "id"]
        return min(ids, key=lambda name: self.roles[name].code is not None, default=None)

    def without(self, columns: Collection[str]) -> "Problem":
        """The same rows and folds, with these columns no longer predictors."""
        return replace(self, roles=self.roles | dict.fromkeys(columns, Role("ignored")))

    def sampling(self, rows: Ints | slice = slice(None)) -> Sampling:
        """How to weigh these history rows so that they stand for the true population."""
        truth, weights = self.truth[rows], self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        if not self.is_oversampled:
            return Sampling(weights / weights.mean(), groups, groups_only_widen=True)
        reweighted = base_rate_weights(truth, weights, self.mean)
        return Sampling(reweighted / reweighted.mean(), groups, truth.astype(int), groups_only_widen=True)


def task_of(target: Target) -> Task:
    if target.kind == "many classes":
        return Multinomial(len(target.labels))
    return Regression() if target.kind == "number" else Binary()


def named_target(table: Table, options: given.Roles, *, as_number: bool = False, ask_at_a_tie: bool = True) -> Target:
    if "target" not in options:
        raise InputError(f"name the outcome with --target. The columns are {words.listed(table.names, 25)}.")
    name = table.resolve(options["target"], "--target")
    return read_target(table, name, options.get("positive"), as_number=as_number, ask_at_a_tie=ask_at_a_tie)


def frame_problem(
    table: Table,
    target: Target,
    options: ProblemOptions,
    new: Table | None = None,
    amounts: Collection[str] = (),
    wording: given.Wording | None = None,
) -> Problem:
    """`amounts` are the columns that the money names. Free text is left out unless there is a `wording`."""
    target.check_learnable()
    effort = read_effort(options, len(table), len(table.names))
    chosen = contestants(given.values(options, "model"), task_of(target), effort.level)
    findings, seed = list(target.findings), given.seed_of(options)
    weight, time = _row_weights(table, options), time_field(table, options, target)
    known = _usable_rows(table, target, weight, time, findings)
    new, unlabelled = _table_to_decide(table, target, new, findings), np.isnan(target.truth)
    history, target, time = table.take(known), target.take(known), time and time.take(known)
    target.check_learnable()
    weights = np.ones(len(known)) if weight is None else weight.numbers()[known]

    roles = assign_roles(history, target, options, new, amounts, reads_text=wording is not None)
    findings += role_findings(roles)
    groups = _groups(history, target, roles, options, findings)
    if time is None:
        splits = chosen_splits(
            options.get("validation", effort.folds(len(known), groups)), target.classes, groups, seed
        )
    elif "validation" in options:
        raise InputError(f"rows are validated forward in {time.name}, so there are no folds to set. Drop --validation.")
    else:
        splits = forward_splits(time.numbers(), time.name, outcome_dates(history, time))
        findings += unripe_outcomes(time, target)
    _check_measurable(target, splits)
    if effort.most_rows is not None and effort.most_rows < len(known):
        message = f"To keep to --time-limit, about {effort.most_rows:,} of the {len(known):,} rows are learned from."
        findings.append(Finding("time-limit", message))
    return Problem(
        table=table,
        known=known,
        history=history,
        unlabelled=unlabelled,
        target=target,
        outcome=_outcome(target, weights, given_base_rate(options)),
        weights=weights / weights.mean(),
        groups=groups,
        time=time,
        is_oversampled="base_rate" in options,
        roles=roles,
        splits=splits,
        contestants=chosen,
        effort=effort,
        impute=imputation(options),
        new=new,
        seed=seed,
        findings=tuple(findings),
        wording=wording,
    )


def _usable_rows(
    table: Table, target: Target, weight: Field | None, time: Field | None, findings: list[Finding]
) -> Ints:
    usable = ~np.isnan(target.truth)
    for field, values in ((weight, "blank, zero or negative"), (time, "blank")):
        if field is not None:
            has_value = ~field.blanks() if field is time else np.nan_to_num(field.numbers()) > 0
            if len(lost := np.flatnonzero(usable & ~has_value)):
                message = f"{field.name} is {values} on {table.locate(lost)}. Those rows are not learned from."
                findings.append(Finding("unusable-rows", message, (field.name,)))
            usable &= has_value
    if not usable.any():
        raise InputError("no row has a target, a --time and a --weight above 0 together. Check those columns.")
    return np.flatnonzero(usable)


def _outcome(target: Target, weights: Floats, base_rate: float | None) -> Outcome:
    mean = float(np.average(target.truth, weights=weights))
    if target.kind == "two classes":
        negative, positive = target.labels
        return TwoClasses(
            target.column, positive, negative or None, base_rate or mean, logit(base_rate or mean) - logit(mean)
        )
    if base_rate is not None:
        raise InputError(f"--base-rate is for two classes, and {target.column} has more values. Add --positive.")
    if target.kind == "number":
        return Quantity(target.column, mean, floor=0.0 if target.truth.min() >= 0 else None)
    shares = np.bincount(target.classes, weights, len(target.labels)) / weights.sum()
    return ManyClasses(target.column, target.labels, tuple(shares.tolist()))


def _check_measurable(target: Target, splits: Splits) -> None:
    counts = np.bincount(target.classes[splits.measured_rows()], minlength=2)
    if counts.sum() < 2 * FOLDS or (target.kind == "two classes" and counts.min() < FOLDS):
        held = words.count(counts[1], "positive") + " in " if target.kind == "two classes" else ""
        raise InputError(
            f"{splits.description} would test on {held}{words.count(counts.sum(), 'row')}, too few to measure. "
            f"Give a longer history, or drop {'--time' if splits.forward else '--validation'}."
        )


def given_base_rate(options: given.Roles) -> float | None:
    if "base_rate" not in options:
        return None
    base_rate = typed_number(options["base_rate"], "--base-rate")
    if not 0 < base_rate < 1:
        raise InputError(f"--base-rate is a share between 0 and 1, such as 0.02 or 2%, not {options['base_rate']}.")
    return base_rate


def _row_weights(table: Table, options: given.Roles) -> Field | None:
    return next((table.typed_as(Column(name, "number")) for name in named_columns(table, options, "weight")), None)


def _table_to_decide(table: Table, target: Target, new: Table | None, findings: list[Finding]) -> Table | None:
    blank = np.flatnonzero(target.blank)
    if not len(blank):
        return new
    at_one_end = blank[0] == len(table) - len(blank) or blank[-1] == len(blank) - 1
    are_new = (
        new is None and len(blank) > _MOST_STRAY_BLANKS and (at_one_end or len(blank) > _MOST_STRAY_SHARE * len(table))
    )
    fate = "They are the rows to predict." if are_new else "They are not learned from."
    message = f"{target.column} is blank in {words.count(len(blank), 'row')} ({table.locate(blank)}). {fate}"
    findings.append(Finding("blank-target", message, (target.column,), routine=are_new))
    return table.take(blank) if are_new else new


def _groups(
    history: Table, target: Target, roles: dict[str, Role], options: given.Roles, findings: list[Finding]
) -> Ints | None:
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
    copies = copied_rows(
        [history.typed(name) for name, role in roles.items() if role.name == "predictor"], target.truth
    )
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
