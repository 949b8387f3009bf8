"""What acting costs and brings, as a model stores it, and each row's payoffs under it."""

from collections.abc import Mapping
from typing import Literal

import msgspec
import numpy as np

from payoff.arrays import Floats
from payoff.findings import Finding
from payoff.measures.profit import AMOUNTS, Payoffs
from payoff.models.encoder import read_columns
from payoff.models.predictors import Predictor
from payoff.tables.amounts import amount_values
from payoff.tables.column import Column
from payoff.tables.summing import counted
from payoff.tables.table import Table


class EstimatedAmount(msgspec.Struct, frozen=True):
    """Stands in for an amount that is known only after the outcome, within the range that was seen."""

    predictor: Predictor
    low: float
    high: float

    def predict(self, features: Floats) -> Floats:
        return self.predictor.predict(features).clip(self.low, self.high)


class Stakes(msgspec.Struct, frozen=True):
    """`amounts` maps tp, fp, fn, tn and cost to AMOUNTs. One that is absent is 0."""

    amounts: dict[str, str]
    # The columns that the amounts read when a row is decided.
    columns: tuple[Column, ...] = ()
    estimated: dict[str, EstimatedAmount] = {}
    # The option that gave tp. A benefit, or the value of one unit of a numeric target, is never negative.
    gain: Literal["tp", "benefit", "value"] = "tp"

    @property
    def is_benefit(self) -> bool:
        return self.gain != "tp"

    @property
    def has_returns(self) -> bool:
        """False where only a cost is known, which limits a list but cannot value it."""
        return bool(self.amounts.keys() - {"cost"})

    def option(self, name: str) -> str:
        return f"--{self.gain if name == 'tp' else name}"

    def payoffs(self, table: Table, estimates: Mapping[str, Floats]) -> Payoffs:
        """`estimates` replaces the amounts that cannot be read from the row."""
        read_columns(table, self.columns)
        values = {
            name: estimates[name]
            if name in estimates
            else amount_values(self.amounts.get(name, "0"), table, self.option(name), self.columns)
            for name in AMOUNTS
        }
        usable = np.logical_and.reduce([~np.isnan(amounts) for amounts in values.values()]) & (values["cost"] >= 0)
        if self.is_benefit:
            usable &= values["tp"] >= 0
        if not usable.all():
            values = {name: np.where(usable, amounts, 0.0) for name, amounts in values.items()}
        return Payoffs(**values, usable=usable)

    def estimates(self, features: Floats) -> dict[str, Floats]:
        return {name: amount.predict(features) for name, amount in self.estimated.items()}

    def unusable_rows(self, table: Table, payoffs: Payoffs) -> list[Finding]:
        rows = np.flatnonzero(~payoffs.usable)
        if not len(rows):
            return []
        said = (
            " had a blank, infinite or negative amount. "
            "Such a row is not acted on, and its expected value is given as 0."
        )
        return [
            counted("unusable-amount", [*table.described(rows), said], tuple(column.name for column in self.columns))
        ]
