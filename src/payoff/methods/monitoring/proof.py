"""What acting really earned: the treated rows against the holdout, by the estimator that `experiment` uses."""

from dataclasses import dataclass

import numpy as np

from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.learning.entities import groups_of
from payoff.measures.arm_means import Design, arm_means
from payoff.measures.contrasts import Caution, contrast
from payoff.measures.intervals import Estimate
from payoff.methods.monitoring.actions import Actions
from payoff.models.model import Model
from payoff.models.outcomes import ManyClasses
from payoff.options import Amount
from payoff.tables.amounts import amount_values, checked_amount
from payoff.tables.column import Column
from payoff.tables.table import Table

_FEWEST_IN_AN_ARM = 5


@dataclass(frozen=True)
class Proof:
    treated: int
    control: int
    # On the outcome, for one treated row.
    effect: Estimate
    # Over the treated rows, where the worth of an outcome is known.
    profit: Estimate | None = None
    # Otherwise, with the model's benefit as its worth: if the outcome is a gain, and if it is a loss.
    readings: tuple[Estimate, Estimate] | None = None

    @property
    def loses_money(self) -> bool:
        estimates = [self.profit] if self.profit else self.readings or ()
        return bool(estimates) and all(each.negated().is_clearly_positive for each in estimates)


def prove(model: Model, table: Table, truth: Floats, actions: Actions, value: Amount | None) -> Proof | None:
    """None without enough outcomes on both sides of a holdout."""
    rows = np.flatnonzero((actions.treated | actions.control) & ~np.isnan(truth))
    if model.policy is None or isinstance(model.outcome, ManyClasses) or not len(rows):
        return None
    table, truth, stakes = table.take(rows), truth[rows], model.policy.stakes
    names = (
        table.typed_as(Column(model.identifier, "id")) if model.identifier and table.find(model.identifier) else None
    )
    groups = groups_of(names) if names and names.distinct < names.values.count() else None
    design = Design(actions.treated[rows].astype(int), 2, groups=groups)
    if design.units().min() < _FEWEST_IN_AN_ARM:
        return None
    control, treated = design.totals().tolist()

    def difference(values: Floats) -> Estimate:
        return contrast(arm_means(values, design), 1, Caution(), 0.25).estimate

    def amounts(source: str, option: str, columns: tuple[Column, ...] = stakes.columns) -> Floats:
        values = amount_values(source, table, option, columns)
        if np.isnan(values).all():
            raise InputError(f'{option} "{source}" is blank for every row of the holdout. Fill it in.')
        return np.nan_to_num(values, nan=float(np.nanmean(values)))

    def profit(worth: Floats) -> Estimate:
        cost = amounts(stakes.amounts.get("cost", "0"), "--cost") * actions.acted[rows]
        return difference(worth * truth - cost).times(treated)

    effect = difference(truth)
    if value is not None:
        return Proof(treated, control, effect, profit(amounts(checked_amount(value, table, "--value"), "--value", ())))
    if not stakes.is_benefit or stakes.estimated or not all(table.find(column.name) for column in stakes.columns):
        return Proof(treated, control, effect)
    worth = amounts(stakes.amounts["tp"], stakes.option("tp"))
    if stakes.gain == "value":
        return Proof(treated, control, effect, profit(worth))
    return Proof(treated, control, effect, readings=(profit(worth), profit(-worth)))
