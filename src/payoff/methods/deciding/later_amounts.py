"""Amounts known only after the outcome, such as a gift: estimated to decide, and counted in full to measure."""

from collections.abc import Collection
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from payoff import words
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.learning.learned import Learned
from payoff.learning.learners.blends import BLEND
from payoff.learning.lessons import Examples
from payoff.learning.problem import Problem
from payoff.learning.race import constant_entry, run_race
from payoff.learning.tasks import Regression
from payoff.measures.profit import Payoffs
from payoff.models.stakes import EstimatedAmount, Stakes
from payoff.tables.amounts import amount_values, columns_of
from payoff.tables.column import Column
from payoff.tables.table import Table


@dataclass(frozen=True)
class Amounts:
    """The stakes, and the history's amounts that cannot be read when deciding: NaN where they were not paid."""

    stakes: Stakes
    later: dict[str, Floats]
    findings: tuple[Finding, ...]

    def typical_payoffs(self, problem: Problem) -> Payoffs:
        return self.at_their_means(problem.history)

    def at_their_means(self, history: Table) -> Payoffs:
        means = {name: np.full(len(paid), np.nanmean(paid)) for name, paid in self.later.items()}
        return self.stakes.payoffs(history, means)

    def realised(self, expected: Payoffs) -> Payoffs:
        """A refund or a blank that came later cannot undo the choice, so the usable rows stay as they were."""
        real = {
            name: np.where(np.isnan(paid) | ~expected.usable, getattr(expected, name), paid)
            for name, paid in self.later.items()
        }
        return replace(expected, **real)


@dataclass(frozen=True)
class HistoryPayoffs:
    stakes: Stakes
    # As they could be known beforehand, and as they turned out.
    expected: Payoffs
    realised: Payoffs


def sort_amounts(stakes: Stakes, problem: Problem) -> Amounts:
    unknown = [name for name, role in problem.roles.items() if role.known_later]
    return split_amounts(stakes, problem.history, problem.truth, unknown)


def split_amounts(stakes: Stakes, history: Table, truth: Floats, known_later: Collection[str]) -> Amounts:
    known: dict[str, Column] = {}
    later, findings = {}, []
    for name, amount in stakes.amounts.items():
        columns, option = columns_of(amount, history), stakes.option(name)
        unknown = tuple(column for column in columns if column in known_later)
        if not unknown:
            known |= {field.name: field.column for field in map(history.typed, columns)}
            continue
        values = amount_values(amount, history, option)
        among = "all rows" if name == "cost" else "the negatives" if name in ("fp", "tn") else "the positives"
        is_paid = {"all rows": True, "the negatives": truth == 0, "the positives": truth != 0}[among]
        # A column that is mostly blank for one outcome says "nothing" that way.
        if any(np.isnan(values[side]).mean() > 0.5 for side in (truth == 0, truth != 0) if side.any()):
            values = np.nan_to_num(values) if np.isfinite(values[is_paid]).any() else values
        later[name] = np.where(is_paid, values, np.nan)
        if np.isnan(later[name]).all():
            raise InputError(f'{option} "{amount}" has no value for {among}. Check it, and --positive.')
        message = (
            f"{words.listed(unknown)} is not known when deciding, so {option} is estimated from {among} of the "
            "history. Profit is measured with the real amounts"
        )
        blanks = int((np.isnan(values) & is_paid).sum())
        message += f", or the estimate for the {words.count(blanks, 'row')} with none." if blanks else "."
        findings.append(Finding("estimated-amount", message, unknown))
    columns_read = tuple(column if column.kind != "id" else Column(column.name, "number") for column in known.values())
    return Amounts(msgspec.structs.replace(stakes, columns=columns_read), later, tuple(findings))


def estimate_amounts(amounts: Amounts, learned: Learned, executor: Executor) -> HistoryPayoffs:
    estimated, held_out = {}, {}
    for name, paid in amounts.later.items():
        seen, examples, weights = ~np.isnan(paid), learned.course.examples, learned.problem.sampling().weights
        course = replace(
            learned.course,
            task=Regression(),
            examples=Examples(examples.features, np.nan_to_num(paid), weights * seen / weights[seen].mean()),
        )
        entry = run_race(course, BLEND, executor, seconds=learned.problem.effort.seconds)
        constant = constant_entry(course)
        entry = entry if course.beats(entry, constant) else constant
        estimated[name] = EstimatedAmount(entry.predictor, float(paid[seen].min()), float(paid[seen].max()))
        held_out[name] = np.nan_to_num(entry.held_out).clip(estimated[name].low, estimated[name].high)

    stakes = msgspec.structs.replace(amounts.stakes, estimated=estimated)
    expected = stakes.payoffs(learned.problem.history, held_out)
    return HistoryPayoffs(stakes, expected, amounts.realised(expected))
