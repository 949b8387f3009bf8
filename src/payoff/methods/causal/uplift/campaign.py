"""From a trial and its money to a model, a list, and what the list will earn."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats, Ints
from payoff.errors import InputError
from payoff.learning.problem import named_target
from payoff.learning.target import Target
from payoff.measures.intervals import Estimate
from payoff.measures.qini import qini
from payoff.methods.causal.arms import read_arms, read_costs
from payoff.methods.causal.uplift.effects import Effects, learn_effects
from payoff.methods.causal.uplift.ledger import Ledger, Standing
from payoff.methods.causal.uplift.trial import FramedTrial, frame_trial
from payoff.models.encoder import read_columns, take_rows
from payoff.models.holdout import Holdout, hold_out, read_holdout
from payoff.models.limits import read_limits
from payoff.models.offers import Offers, find_rule, of_arms
from payoff.models.profile import Profile, make_profile, summaries
from payoff.models.uplift import Treatment, UpliftModel
from payoff.progress import Progress, stage
from payoff.tables.amounts import checked_amount, columns_of
from payoff.tables.deriving import made_from
from payoff.tables.table import Table


@dataclass(frozen=True)
class Campaign:
    trial: FramedTrial
    effects: Effects
    model: UpliftModel
    has_money: bool
    # The table that is decided, each of its rows' best treatment, and who gets it.
    table: Table
    arms: Ints
    holdout: Holdout
    # The history rows behind `ledger.past`.
    measured: Ints
    ledger: Ledger
    standings: list[Standing]

    @cached_property
    def direction(self) -> int:
        """-1 where less of the outcome is wanted."""
        return -1 if self.ledger.past.value.sum() < 0 else 1

    @cached_property
    def ranking(self) -> Floats:
        """The measured rows' held-out effects under their best arms, without the folds' chance differences in level."""
        by_arm = np.column_stack([each.mix.common + each.departure for each in self.effects.arms])
        return self.direction * of_arms(by_arm[self.measured], self._best_arms)

    @cached_property
    def scores(self) -> Floats:
        """The measured rows' doubly robust scores under the same arms."""
        return of_arms(self.ledger.scores, self._best_arms)

    @cached_property
    def _best_arms(self) -> Ints:
        return self.ledger.past.best_arms()

    @cached_property
    def qini(self) -> Estimate:
        return qini(self.ranking, self.direction * self.scores, self.ledger.sampling)

    @cached_property
    def average_effects(self) -> list[Estimate]:
        return [self.ledger.sampling.mean_interval(scores) for scores in self.ledger.scores.T]

    @property
    def tells_rows_apart(self) -> bool:
        return any(each.mix.weights.any() for each in self.effects.arms)


def plan_campaign(history: Table, new: Table | None, options: Any, pool: Executor, progress: Progress) -> Campaign:
    target = _target(history, options)
    arms = read_arms(history, options.get("treatment"), options.get("control"))
    value = checked_amount(options.get("value", 1), history, "--value")
    free, *costs = read_costs(history, arms, given.values(options, "cost"))
    if free.strip("0."):
        raise InputError(f"{arms.labels[0]} is the control. Give each other arm's --cost as what it costs beyond that.")
    limits, share = read_limits(options), read_holdout(options.get("holdout"))
    if limits.budget is not None and "cost" not in options:
        raise InputError("--budget limits what --cost spends, and there is no --cost. Add it, or use --capacity.")
    amounts = list(dict.fromkeys(name for amount in (value, *costs) for name in columns_of(amount, history)))
    trial = frame_trial(history, new, target, arms, amounts, options, pool)
    problem, effects = trial.problem, learn_effects(trial, pool, stage(progress, 0.1, 0.9))

    progress("Pricing the decision", 0.9)
    action = str(options.get("action", "")).strip() or "Act on"
    model = UpliftModel(
        str(problem.outcome),
        not problem.is_number,
        arms.labels[0],
        tuple(
            Treatment(label, cost, each.direct, each.relative)
            for label, cost, each in zip(arms.labels[1:], costs, effects.arms, strict=True)
        ),
        effects.encoder,
        effects.response,
        value,
        tuple(history.typed(name).column for name in amounts),
        action=action[0].upper() + action[1:],
        derivations=made_from(history, [*(column.name for column in effects.encoder.columns), *amounts]),
        identifier=problem.identifier,
        seed=problem.seed,
    )
    table, measured = history if problem.new is None else problem.new, problem.splits.measured_rows()
    ledger = _open_ledger(trial, effects, model, table, measured)
    model = msgspec.structs.replace(model, rule=find_rule(ledger.decided, limits))
    model = msgspec.structs.replace(model, profile=_profile(trial, model, ledger, measured))
    best, chosen = model.rule.chosen(ledger.decided)
    holdout = hold_out(chosen, share, table, model.encoder, model.identifier, model.seed)
    standings = ledger.standings((best, 1.0 * holdout.treated), limits, 1 - share)
    has_money = "value" in options or "cost" in options
    return Campaign(trial, effects, model, has_money, table, best, holdout, measured, ledger, standings)


def _target(table: Table, options: Any) -> Target:
    """Two classes or a number. A few whole numbers, such as a count of orders, are amounts."""
    target = named_target(table, options)
    is_amount = target.kind == "many classes" or (target.kind == "two classes" and _is_nothing_or_a_sum(target))
    if is_amount and "positive" not in options and table.typed(target.column).is_numeric:
        return named_target(table, options, as_number=True)
    if target.kind == "many classes":
        raise InputError(
            f"{target.column} has {len(target.labels)} values: {words.listed(target.labels)}. "
            "Name the one that the treatment should change with --positive."
        )
    return target


def _is_nothing_or_a_sum(target: Target) -> bool:
    """As where spend is 0 or 49, which is no code for yes."""
    return "0" in target.labels and "1" not in target.labels


def _profile(trial: FramedTrial, model: UpliftModel, ledger: Ledger, measured: Ints) -> Profile:
    history, weights = trial.problem.history, trial.problem.sampling().weights

    def effect(offers: Offers) -> Floats:
        return of_arms(offers.effects, offers.best_arms(model.rule.price))

    held_out = np.full(len(history), np.nan)
    held_out[measured] = effect(ledger.past)
    fields = read_columns(history, model.encoder.columns)
    money = [history.typed_as(column) for column in model.columns if column.name not in fields]
    profile = make_profile(
        list(fields.values()), weights, held_out, model.seed, lambda rows: effect(model.offers(history.take(rows)))
    )
    return msgspec.structs.replace(profile, money_columns=summaries(money, weights, model.seed))


def _open_ledger(trial: FramedTrial, effects: Effects, model: UpliftModel, table: Table, measured: Ints) -> Ledger:
    problem = trial.problem
    sampling, splits = problem.sampling(measured), problem.splits
    past = model.priced(
        problem.history.take(measured),
        take_rows(effects.features, measured),
        effects.held_out[measured],
        effects.held_out_response[measured],
    )
    if not past.eligible.any():
        raise InputError("every row has a blank --value, or a blank or negative --cost. A cost is subtracted for you.")
    folds = tuple(np.searchsorted(measured, splits.folds[place].test) for place in splits.measured)
    return Ledger(
        model.offers(table), replace(past, weights=sampling.weights), folds, effects.scores[measured], sampling
    )
