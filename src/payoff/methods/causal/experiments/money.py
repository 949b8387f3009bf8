"""What each row brought in, less what its arm cost."""

from dataclasses import dataclass, replace

import numpy as np

from payoff import words
from payoff.arrays import Floats, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.causal.arms import Arms, holdout_columns, read_arms, read_costs
from payoff.methods.causal.experiments.joining import Later
from payoff.methods.causal.experiments.outcome import Outcome
from payoff.options import Amount
from payoff.tables.amounts import amount_values, checked_amount, columns_of
from payoff.tables.categories import category_key
from payoff.tables.expressions import columns_in, parse
from payoff.tables.table import Table


@dataclass(frozen=True)
class Takings:
    net: Floats
    value: str
    # The AMOUNT for each arm or action.
    costs: dict[str, str]
    # The list's columns that the costs name, which may well differ between arms.
    cost_columns: tuple[str, ...]
    findings: tuple[Finding, ...]


def read_takings(
    table: Table, arms: Arms, outcome: Outcome, value: Amount | None, costs: tuple[Amount, ...], later: Later | None
) -> Takings | None:
    if value is None and not costs:
        return None
    if value is None and outcome.is_rate:
        raise InputError(f"--cost needs --value: what each {outcome.name} brings in, or with a minus sign, loses.")
    notes: list[Finding] = []

    def filled(source: str, home: Table, option: str, needed: Mask) -> Floats:
        """Leaving out a row with no amount would leave out only those who responded, so it takes the average."""
        amounts = amount_values(source, home, option)
        if not len(blank := np.flatnonzero(np.isnan(amounts) & needed)):
            return np.nan_to_num(amounts)
        if len(blank) > needed.sum() / 2:
            raise InputError(f'{option} "{source}" is blank for most of the rows that need it. Fill them in.')
        average = float(np.nanmean(amounts[needed]))
        message = f"{option} is blank on {home.locate(blank)}, where its average, {words.number(average)}, was used."
        notes.append(Finding("blank-amount", message))
        return np.nan_to_num(amounts, nan=average)

    value = 1 if value is None else value
    if later is not None and _is_about(later.table, str(value)):
        source, happened = checked_amount(value, later.table, "--value"), later.outcome.values
        worth = filled(source, later.table, "--value", (np.abs(happened) > 0) & (later.listed_row >= 0))
        net = np.where(np.isnan(outcome.values), np.nan, np.nan_to_num(later.totals(worth * happened)))
    else:
        source = checked_amount(value, table, "--value")
        net = outcome.values * filled(source, table, "--value", (np.abs(outcome.values) > 0) & (arms.of_row >= 0))
    priced = _priced_arms(table, arms, costs)
    by_arm = read_costs(table, priced, costs)
    for place, cost in enumerate(by_arm):
        if cost != "0":
            inside = priced.of_row == place
            net -= inside * filled(cost, table, "--cost", inside)
    named = tuple(name for cost in by_arm for name in columns_of(cost, table))
    return Takings(net, source, dict(zip(priced.labels, by_arm, strict=True)), named, tuple(notes))


def _priced_arms(table: Table, arms: Arms, costs: tuple[Amount, ...]) -> Arms:
    """A list from `uplift` takes the costs that made it, which name its actions and not its arms."""
    column = holdout_columns(table, arms).get("action")
    named = {category_key(str(cost).partition("=")[0]) for cost in costs if "=" in str(cost)}
    if column is None or named <= set(arms.labels) or not (held := arms.of_row == 0).any():
        return arms
    actions = read_arms(table, column, table.cells[column][int(held.argmax())])
    return replace(actions, of_row=np.where(arms.of_row < 0, -1, actions.of_row))


def _is_about(table: Table, amount: str) -> bool:
    if amount in table.names:
        return True
    try:
        names = list(columns_in(parse(amount, "--value")))
    except InputError:
        # It may be an awkward column name of the other table, which will say if it is not.
        return False
    return bool(names) and all(map(table.find, names))
