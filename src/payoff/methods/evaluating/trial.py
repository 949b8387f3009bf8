"""The rows that every score is judged on, their weights, and what acting on each earned."""

from dataclasses import dataclass, replace

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.entities import groups_of
from payoff.learning.leaks import is_outcome_amount
from payoff.learning.problem import given_base_rate, named_target
from payoff.learning.roles import named_columns, named_roles
from payoff.learning.target import Target
from payoff.measures.intervals import Sampling
from payoff.measures.probabilities import base_rate_weights
from payoff.methods.deciding.later_amounts import split_amounts
from payoff.methods.deciding.ledger import Ledger
from payoff.methods.deciding.lots import evenly
from payoff.methods.deciding.terms import DecisionOptions, Terms, check_sense, decision_target, read_terms
from payoff.methods.evaluating.scores import Score, read_score
from payoff.models.prospects import Prospects
from payoff.tables.column import Column
from payoff.tables.deriving import made_from
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table

MOST_SCORES = 8


@dataclass(frozen=True)
class Trial:
    target: Target
    terms: Terms
    scores: tuple[Score, ...]
    ledger: Ledger
    seed: int
    findings: tuple[Finding, ...]

    @property
    def is_number(self) -> bool:
        return self.target.kind == "number"

    @property
    def has_money(self) -> bool:
        return self.terms.stakes.has_returns

    @property
    def mean(self) -> float:
        return self.ledger.sampling.mean(self.ledger.truth)


def set_trial(table: Table, options: DecisionOptions) -> Trial:
    target = named_target(table, options)
    is_graded = target.kind == "many classes" and table.typed(target.column).is_numeric
    target = named_target(table, options, as_number=True) if is_graded else decision_target(table, options)
    terms, scores = read_terms(options, table, target), _read_scores(table, target, options)
    weights = np.ones(len(table))
    for name in named_columns(table, options, "weight"):
        weights = np.nan_to_num(table.typed_as(Column(name, "number")).numbers())

    rows, findings = _common_rows(table, target, scores, weights > 0, named_columns(table, options, "weight"))
    measured, target = table.take(rows), target.take(rows)
    if len(rows) < 2 or not np.ptp(target.truth):
        raise InputError(
            f"every score is known on {words.count(len(rows), 'row')} with an outcome, and {target.column} does not "
            "vary among them. Give more rows, or drop the --score with the blanks."
        )
    sampling = _sampling(measured, target, weights[rows], options, terms.population or len(rows))
    ledger = _open_ledger(measured, target, terms, sampling, options, findings)
    taken = tuple(score.take(rows) for score in scores)
    return Trial(target, terms, taken, ledger, given.seed_of(options), (*target.findings, *findings))


def _read_scores(table: Table, target: Target, options: DecisionOptions) -> list[Score]:
    scores = [read_score(typed.strip(), table, target) for typed in given.names(options, "score")]
    if not scores:
        raise InputError(f"name what to judge with --score. The columns are {words.listed(table.names, 25)}.")
    cutoffs = [typed_number(value, "--cutoff") for value in given.values(options, "cutoff")]
    if len(cutoffs) == len(scores):
        scores = [replace(score, cutoff=cutoff) for score, cutoff in zip(scores, cutoffs, strict=True)]
    elif len(cutoffs) == 1:
        scores = [score if score.kind == "rule" else replace(score, cutoff=cutoffs[0]) for score in scores]
    elif cutoffs:
        raise InputError(f"--cutoff is given {len(cutoffs)} times. Give it once, or once for each --score.")
    if rule := options.get("baseline"):
        scores.append(read_score(rule, table, target, "--baseline"))
    scores = list({score.name: score for score in scores}.values())
    if len(scores) > MOST_SCORES:
        raise InputError(f"{len(scores)} scores are too many to compare at once. Give at most {MOST_SCORES}.")
    return scores


def _common_rows(
    table: Table, target: Target, scores: list[Score], weighed: Mask, weight: list[str]
) -> tuple[Ints, list[Finding]]:
    known, findings = ~np.isnan(target.truth), []
    gaps = [
        ("blank-target", f"{target.column} is blank", target.blank, (target.column,)),
        ("unusable-rows", "The weight is blank, zero or negative", known & ~weighed, tuple(weight)),
        *(("blank-score", f"{each.name} is blank", known & np.isnan(each.values), each.columns) for each in scores),
    ]
    usable = known.copy()
    for code, what, lacking, columns in gaps:
        if len(lost := np.flatnonzero(lacking)):
            usable &= ~lacking
            message = f"{what} in {words.count(len(lost), 'row')} ({table.locate(lost)}). No score is judged on them."
            if code == "blank-score":
                show = words.rounded if target.kind == "number" else words.percent
                there, overall = (show(target.truth[rows].mean()) for rows in (lost, known))
                message += f" {target.column} averages {there} there, against {overall} overall."
            findings.append(Finding(code, message, columns))
    return np.flatnonzero(usable), findings


def _sampling(table: Table, target: Target, weights: Floats, options: DecisionOptions, population: float) -> Sampling:
    groups = next((groups_of(table.typed(name)) for name in named_columns(table, options, "group")), None)
    strata = None
    if (base_rate := given_base_rate(options)) is not None:
        if target.kind == "number":
            raise InputError(f"--base-rate is for two classes, and {target.column} is a number. Drop it.")
        weights, strata = base_rate_weights(target.truth, weights, base_rate), target.classes
    return Sampling(weights * (population / weights.sum()), groups, strata, groups_only_widen=True)


def _open_ledger(
    table: Table, target: Target, terms: Terms, sampling: Sampling, options: DecisionOptions, findings: list[Finding]
) -> Ledger:
    """An amount that gives the outcome away is counted in the profit, and never helps to choose."""
    named, kept = terms.columns(table), named_columns(table, options, "keep")
    derived = made_from(table, named)
    read = {*named, *(column.name for made in derived for column in made.columns)}
    later = {name for name, role in named_roles(table, options).items() if role.known_later}
    later |= {name for name in read if name not in kept and is_outcome_amount(table.typed(name), target)}
    for made in derived:
        if any(column.name in later for column in made.columns):
            later.add(made.name)
    amounts = split_amounts(terms.stakes, table, target.truth, later)
    expected = amounts.at_their_means(table)
    check_sense(amounts.stakes, expected, float(target.truth.max()))
    findings += [*amounts.findings, *amounts.stakes.unusable_rows(table, expected)]
    blind = np.full(len(table), sampling.mean(target.truth))
    rows = Prospects(
        table, blind, expected, terms.stakes.has_returns, sampling.weights, evenly, target.kind == "number"
    )
    return Ledger(rows, rows, target.truth, amounts.realised(expected), sampling, np.arange(len(table)))
