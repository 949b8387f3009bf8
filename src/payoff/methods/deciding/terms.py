"""The money options, read and checked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from payoff import options as given
from payoff import words
from payoff.errors import InputError
from payoff.learning.problem import ProblemOptions, named_target
from payoff.learning.target import Target
from payoff.measures.profit import CELLS, Payoffs
from payoff.models.limits import Limits, read_limits
from payoff.models.stakes import Stakes
from payoff.tables.amounts import checked_amount, columns_of, condition_holds
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table


class DecisionOptions(ProblemOptions, given.Money, given.Limits, total=False):
    pass


@dataclass(frozen=True)
class Terms:
    stakes: Stakes
    limits: Limits
    action: str
    population: float | None
    rule_of_thumb: str | None

    @property
    def can_choose(self) -> bool:
        return self.stakes.has_returns or bool(self.limits)

    def columns(self, table: Table) -> list[str]:
        return [name for amount in self.stakes.amounts.values() for name in columns_of(amount, table)]


def decision_target(table: Table, options: DecisionOptions) -> Target:
    """Two classes, or a number: --value says that even a few whole numbers are amounts."""
    target = named_target(table, options)
    counts_units = target.kind == "many classes" or (target.kind == "two classes" and "1" not in target.labels[1])
    if "value" in options and "positive" not in options and counts_units and table.typed(target.column).is_numeric:
        return named_target(table, options, as_number=True)
    if target.kind == "many classes":
        raise InputError(
            f"{target.column} has {len(target.labels)} values: {words.listed(target.labels)}. Name the one to act on "
            "with --positive or, if they are amounts, what one unit brings in with --value."
        )
    return target


def read_terms(options: DecisionOptions, table: Table, target: Target) -> Terms:
    gains = [option for option in ("benefit", "value", *CELLS) if option in options]
    if len(gains) > 1 and gains[0] not in CELLS:
        raise InputError(f"--{gains[0]} and --{gains[1]} state the stakes twice. Keep one.")
    if target.kind == "number" and gains not in ([], ["value"]):
        raise InputError(
            f"{target.column} is a number, so there is no positive for --{gains[0]}. Give --value, what one unit of "
            "it brings in, or name the value to act on with --positive."
        )
    given_amounts = {option: options[option] for option in (*gains, "cost") if option in options}  # type: ignore[literal-required]
    if target.kind == "number" and "cost" in options:
        given_amounts = {"value": 1} | given_amounts
    gain: Any = next((option for option in ("benefit", "value") if option in given_amounts), "tp")
    amounts = {
        "tp" if option == gain else option: checked_amount(amount, table, f"--{option}")
        for option, amount in given_amounts.items()
    }
    stakes, limits = Stakes(amounts, gain=gain), read_limits(options)
    if limits.budget is not None and "cost" not in amounts:
        raise InputError("--budget limits what --cost spends, and there is no --cost. Add it, or use --capacity.")
    if "cost" in amounts and not stakes.has_returns and not limits:
        raise InputError("with a --cost and no gain, acting never pays. Add --benefit: what a positive brings in.")
    population = typed_number(options["population"], "--population") if "population" in options else None
    if population is not None and population < 1:
        raise InputError(f"--population is how many rows will be decided, so at least 1, not {options['population']}.")
    if (rule := options.get("baseline")) and not condition_holds(rule, table, "--baseline").any():
        fields = [field for field in map(table.typed, columns_of(rule, table)) if field.kind == "category"]
        held = "".join(f" {field.name} holds {words.listed(field.levels.to_list())}." for field in fields)
        raise InputError(f'no row of {table.name} meets --baseline "{rule}". Check its values.{held}')
    action = str(options.get("action", "")).strip() or "Act on"
    return Terms(stakes, limits, action[0].upper() + action[1:], population, rule or None)


def check_sense(stakes: Stakes, payoffs: Payoffs, best_outcome: float) -> None:
    """Refuse stakes under which no prediction could be of use."""
    if not payoffs.usable.any():
        named = words.listed([stakes.option(name) for name in stakes.amounts if name == "cost" or stakes.is_benefit])
        raise InputError(
            f"every row has a blank or negative amount. Give {named or 'the payoffs'} as numbers of 0 or more; "
            "a cost is subtracted for you."
        )
    if not stakes.has_returns:
        return
    usable = payoffs.take(np.flatnonzero(payoffs.usable))
    errors_pay = usable.upside.mean() <= 0 or (usable.downside + usable.cost).mean() < 0 or usable.swing().mean() <= 0
    if errors_pay and not stakes.is_benefit:
        raise InputError(
            "in this matrix a mistake pays as much as a right answer, or more. The cells are payoffs, so a loss is "
            f"negative. {_with_signs_corrected(stakes, usable)}"
        )
    if (usable.upside * best_outcome <= usable.cost).all():
        best = usable.upside.max() * best_outcome
        raise InputError(
            f"acting costs {words.number(usable.cost.mean())} and gains {words.number(best)} "
            f"at best, so it never pays. {stakes.option('tp')} is what acting brings in before the cost: check both."
        )


def _with_signs_corrected(stakes: Stakes, payoffs: Payoffs) -> str:
    wrong = [cell for cell in CELLS if getattr(payoffs, cell).mean() * (1 if cell in ("fp", "fn") else -1) > 0]
    if not wrong:
        return "Give --tp or --fn, so that finding a positive is worth something."
    corrected = [
        words.flag(cell, _negated(amount) if cell in wrong else amount) for cell, amount in stakes.amounts.items()
    ]
    return f"Did you mean {' '.join(corrected)}? If you act on the other outcome, change --positive."


def _negated(amount: str) -> str:
    try:
        return f"{-float(amount):g}"
    except ValueError:
        return f"-({amount})"
