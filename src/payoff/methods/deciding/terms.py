"""The money options, read and checked."""

from dataclasses import dataclass

import numpy as np

from payoff import options as given
from payoff import words
from payoff.errors import InputError
from payoff.measures.profit import AMOUNTS, CELLS, Payoffs
from payoff.models.limits import Limits, read_limits
from payoff.models.stakes import Stakes
from payoff.tables.amounts import checked_amount, columns_of, condition_holds
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table


class TermOptions(given.Money, given.Limits, total=False):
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


def read_terms(options: TermOptions, table: Table) -> Terms:
    is_benefit = "benefit" in options
    if is_benefit and (cells := [f"--{cell}" for cell in CELLS if cell in options]):
        raise InputError(f"--benefit and {cells[0]} state the stakes twice. Keep --benefit, or the matrix.")
    amounts = {
        "tp" if option == "benefit" else option: checked_amount(amount, table, f"--{option}")  # type: ignore[arg-type]
        for option in ("benefit", *AMOUNTS)
        if (amount := options.get(option)) is not None
    }
    stakes, limits = Stakes(amounts, is_benefit=is_benefit), read_limits(options)
    if limits.budget is not None and "cost" not in amounts:
        raise InputError("--budget limits what --cost spends, and there is no --cost. Add it, or use --capacity.")
    if "cost" in amounts and not stakes.has_returns and not limits:
        raise InputError("with a --cost and no gain, acting never pays. Add --benefit: what a positive brings in.")
    population = typed_number(options["population"], "--population") if "population" in options else None
    if population is not None and population < 1:
        raise InputError(f"--population is how many rows will be decided, so at least 1, not {options['population']}.")
    if rule := options.get("baseline"):
        condition_holds(rule, table, "--baseline")
    action = options.get("action", "").strip() or "Act on"
    return Terms(stakes, limits, action[0].upper() + action[1:], population, rule or None)


def check_sense(stakes: Stakes, payoffs: Payoffs) -> None:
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
    if (usable.upside <= usable.cost).all():
        raise InputError(
            f"acting costs {words.number(usable.cost.mean())} and gains {words.number(usable.upside.mean())} at best, "
            f"so it never pays. {stakes.option('tp')} is what a positive brings in before the cost: check both."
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
