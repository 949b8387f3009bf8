"""Frame a trial for learning: its rows, each arm's probability, and the columns that were known beforehand."""

from collections.abc import Collection, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.learned import lay_course
from payoff.learning.learners.blends import BLEND
from payoff.learning.problem import Problem, frame_problem
from payoff.learning.race import Entry, run_race
from payoff.learning.roles import Role, named_columns
from payoff.learning.target import Target
from payoff.learning.tasks import Binary, Multinomial
from payoff.measures.probabilities import sigmoid, softmax
from payoff.methods.causal.arms import Arms, read_propensity, unbalanced_columns
from payoff.methods.causal.shares import recorded_propensity
from payoff.tables.deriving import made_from
from payoff.tables.table import Table

FEWEST_IN_AN_ARM = 20
# A row is thinly covered where an arm is this many times rarer for it than overall.
_THIN, _MOST_THIN, _HOPELESSLY_THIN = 10, 0.02, 0.5
# No estimated probability is taken to be more than this many times under its arm's share.
_FLOOR = 50


@dataclass(frozen=True)
class FramedTrial:
    """The arrays follow `problem.history`."""

    problem: Problem
    arms: Arms
    # Each row's probability of each arm, once the rows are weighted by `balancing`.
    chances: Floats
    # With --propensity, the weights that make the rows look like a trial with fixed shares.
    balancing: Floats
    adjusted: tuple[str, ...] = ()
    propensity: str | None = None

    @property
    def inverse_chance(self) -> Floats:
        """One over each row's probability of the arm that it got."""
        return self.balancing / self.chances[np.arange(len(self.chances)), self.arms.of_row]


def frame_trial(
    table: Table, new: Table | None, target: Target, arms: Arms, amounts: Collection[str], options: Any, pool: Executor
) -> FramedTrial:
    adjusted = named_columns(table, options, "adjust")
    propensity = next(iter(named_columns(table, options, "propensity")), None) or recorded_propensity(table, arms)
    design = {arms.column: "treatment"} | ({propensity: "propensity"} if propensity else {})
    _check_options(table, target, design, adjusted, options)
    problem = _frame(table, new, target, arms, design, amounts, options)
    known = arms.take(problem.known)
    if (sizes := known.sizes()).min() < FEWEST_IN_AN_ARM:
        raise InputError(
            f"{arms.column} is {arms.labels[sizes.argmin()]} in {words.count(sizes.min(), 'row')} with an outcome, and "
            f"an arm needs {FEWEST_IN_AN_ARM}. Give a larger trial, or leave that arm out with --where."
        )
    shares = np.bincount(known.of_row, problem.weights) / problem.weights.sum()
    chances, balancing = np.tile(shares, (len(known.of_row), 1)), np.ones(len(known.of_row))
    findings: list[Finding] = []
    if propensity:
        balancing = shares[known.of_row] / read_propensity(problem.history, propensity, known)
        findings += _check_propensity(balancing, problem.weights, known, propensity)
    elif adjusted:
        chances = _estimated_chances(problem, known, adjusted, pool)
        findings += _check_overlap(chances, shares, adjusted)
        chances = np.maximum(chances, shares / _FLOOR)
    problem = replace(problem, findings=(*arms.findings, *findings, *problem.findings))
    trial = FramedTrial(problem, known, chances, balancing, tuple(adjusted), propensity)
    return replace(trial, problem=_without_changed_columns(trial, amounts, named_columns(table, options, "keep")))


def _check_options(table: Table, target: Target, design: dict[str, str], adjusted: list[str], options: Any) -> None:
    if "base_rate" in options:
        raise InputError("an effect cannot be corrected by --base-rate. Give each row's sampling weight in --weight.")
    others = dict.fromkeys(named_columns(table, options, "after"), "after") | {target.column: "target"}
    for name, option in (*design.items(), *((name, "adjust") for name in adjusted)):
        if clash := (others if option != "adjust" else others | design).get(name):
            raise InputError(f"{name} is named by both --{clash} and --{option}. Drop one of them.")
    for name in design.keys() & named_columns(table, options, "keep"):
        raise InputError(f"{name} is named by both --keep and --{design[name]}. Drop --keep.")


def _frame(
    table: Table, new: Table | None, target: Target, arms: Arms, design: dict[str, str], amounts: Any, options: Any
) -> Problem:
    if len(armless := np.flatnonzero((arms.of_row < 0) & ~np.isnan(target.truth))):
        message = f"{arms.column} is blank on {table.locate(armless)}. Those rows are not learned from."
        note = Finding("unusable-rows", message, (arms.column,))
        target = replace(
            target, truth=np.where(arms.of_row < 0, np.nan, target.truth), findings=(*target.findings, note)
        )
    with_design = cast(Any, {**options, "after": (*given.names(options, "after"), *design)})
    problem = frame_problem(table, target, with_design, new, amounts)
    roles = {name: Role(option, f"named by --{option}", known_later=True) for name, option in design.items()}
    return replace(problem, roles=problem.roles | roles)


def unseen_or_fitted(entry: Entry, features: Floats) -> Floats:
    """Each row's held-out raw prediction. The earliest rows under --time, which measure nothing, get the fitted one."""
    assert entry.advice is not None
    if np.isnan(entry.advice).any():
        return np.where(np.isnan(entry.advice), entry.predictor.predict(features), entry.advice)
    return entry.advice


def _estimated_chances(problem: Problem, arms: Arms, adjusted: list[str], pool: Executor) -> Floats:
    only = replace(problem, roles=dict.fromkeys(adjusted, Role("predictor")))
    _, course = lay_course(only)
    task = Binary() if len(arms.labels) == 2 else Multinomial(len(arms.labels))
    course = replace(course, task=task, examples=replace(course.examples, truth=arms.of_row.astype(float)))
    raw = unseen_or_fitted(run_race(course, BLEND, pool), course.examples.features)
    return softmax(raw) if task.shape else np.column_stack([sigmoid(-raw), sigmoid(raw)])


def _check_overlap(chances: Floats, shares: Floats, adjusted: list[str]) -> Iterator[Finding]:
    thin = float((chances < shares / _THIN).any(axis=1).mean())
    told = (
        f"going by {words.listed(adjusted)}, {words.percent(thin)} of the rows had almost no chance of one of the arms"
    )
    if thin > _HOPELESSLY_THIN:
        raise InputError(
            f"{told}, so there are no like rows to compare. Use --where to keep the rows that could have had any arm."
        )
    if thin > _MOST_THIN:
        message = (
            f"Overlap is poor: {told}. Their effects are borrowed from other rows, and the intervals do not allow for "
            "that. Use --where to keep the rows that could have had any arm."
        )
        yield Finding("poor-overlap", message, tuple(adjusted))


def _check_propensity(balancing: Floats, weights: Floats, arms: Arms, name: str) -> Iterator[Finding]:
    """Weighted by one over its probability, each arm should stand for all the rows."""
    for place, label in enumerate(arms.labels):
        own = arms.of_row == place
        stands_for = weights * own * balancing * weights.sum() / weights[own].sum()
        if abs(stands_for.mean() - 1) > max(0.1, 5 * stands_for.std() / np.sqrt(len(own))):
            raise InputError(
                f"{name} does not fit the number of rows with {arms.column} = {label}. --propensity holds each row's "
                "probability of the arm that it got: for a control row, that of being a control."
            )
    if balancing.max() > _THIN * 2:
        message = f"Overlap is poor: {name} is tiny for some rows, so a few of them weigh heavily on the result."
        yield Finding("poor-overlap", message, (name,))


def _without_changed_columns(trial: FramedTrial, amounts: Collection[str], kept: Collection[str]) -> Problem:
    problem, history = trial.problem, trial.problem.history
    amounts = {*amounts, *(column.name for made in made_from(history, list(amounts)) for column in made.columns)}
    names = [name for name, role in problem.roles.items() if role.name == "predictor" or name in amounts]
    fields = [history.typed(name) for name in names if name not in (*kept, *trial.adjusted)]
    weights = problem.weights * trial.inverse_chance
    changed = [found.column for found in unbalanced_columns(fields, trial.arms.of_row, weights)]
    changed += [
        made.name
        for made in history.derivations
        if made.name in names
        and made.name not in (*kept, *changed)
        and any(column.name in changed for source in made_from(history, [made.name]) for column in source.columns)
    ]
    for name in sorted(amounts):
        if name in changed or problem.roles[name].known_later:
            raise InputError(
                f"--value or --cost names {name}, which does not seem to be known before the treatment. If it is the "
                f"money that came in, make it the --target. If it is known beforehand, pass {words.flag('keep', name)}."
            )
    findings = [
        Finding(
            "leak",
            f"Left out {name}: it differs between the arms beyond chance, so the treatment probably changed it. "
            f"If it was known beforehand, the arms were not drawn at random: pass {words.flag('adjust', name)}.",
            (name,),
        )
        for name in changed
    ]
    role = Role("ignored", "it differs between the arms beyond chance", known_later=True, code="leak")
    return replace(problem, roles=problem.roles | dict.fromkeys(changed, role), findings=(*findings, *problem.findings))
