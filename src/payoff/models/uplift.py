"""A model of what each treatment changes for a row, and of which to give it."""

import msgspec
import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.measures.probabilities import sigmoid
from payoff.models.encoder import Encoder, read_columns
from payoff.models.limits import Limits
from payoff.models.offers import Offers, Rule, find_rule, of_arms
from payoff.models.predictors import Predictor
from payoff.models.profile import Profile
from payoff.models.prospects import tie_breaker
from payoff.tables.amounts import amount_values
from payoff.tables.column import Column, Derivation
from payoff.tables.deriving import derive_again
from payoff.tables.table import Table


class Treatment(msgspec.Struct, frozen=True):
    """Its effect on a row is `direct + leverage * relative`. `cost` is an AMOUNT."""

    label: str
    cost: str
    direct: Predictor
    relative: Predictor


def leverage(response: Floats, *, is_binary: bool) -> Floats:
    """How far an outcome moves for a small step in its log odds or, for a number, in its logarithm."""
    return response * (1 - response) if is_binary else response


class UpliftModel(msgspec.Struct, frozen=True):
    # The outcome in words, such as "visit = 1".
    outcome: str
    is_binary: bool
    control: str
    treatments: tuple[Treatment, ...]
    encoder: Encoder
    # The outcome whatever the arm: log odds, or a number.
    response: Predictor
    # The AMOUNT that one unit of outcome brings in, and the columns that it and the costs read.
    value: str = "1"
    columns: tuple[Column, ...] = ()
    rule: Rule = msgspec.field(default_factory=Rule)
    action: str = "Act on"
    derivations: tuple[Derivation, ...] = ()
    identifier: str | None = None
    seed: int = 0
    # Its scores are the effects of the rows' best arms.
    profile: Profile | None = None

    @property
    def money_columns(self) -> tuple[Column, ...]:
        return self.columns

    @property
    def has_money(self) -> bool:
        return self.value != "1" or any(each.cost != "0" for each in self.treatments)

    def prepared(self, table: Table) -> Table:
        """The table with the derived columns that the model reads. Every other method expects this."""
        return derive_again(table, self.derivations)

    def scores(self, table: Table) -> pl.DataFrame:
        """`effect`, `expected_value`, `act` and `action` for each row, under the stored rule."""
        offers = self.offers(table)
        return self.row_columns(offers, *self.rule.chosen(offers))

    def offers(self, table: Table) -> Offers:
        features = self.encoder.encode(table)
        raw = self.response.predict(features)
        response = sigmoid(raw) if self.is_binary else raw
        scale = leverage(response, is_binary=self.is_binary)
        effects = [each.direct.predict(features) + scale * each.relative.predict(features) for each in self.treatments]
        return self.priced(table, features, np.column_stack(effects), response)

    def priced(self, table: Table, features: Floats, effects: Floats, response: Floats) -> Offers:
        read_columns(table, self.columns)
        value = amount_values(self.value, table, "--value", self.columns)
        costs = np.column_stack([amount_values(each.cost, table, "--cost", self.columns) for each in self.treatments])
        eligible = ~np.isnan(value) & (costs >= 0).all(axis=1) & table.sound_rows()
        value, costs = np.where(eligible, value, 0.0), np.where(eligible[:, None], costs, 0.0)
        ties = tie_breaker(table, features, self.identifier, self.seed)
        return Offers(effects, value, costs, eligible, response, np.ones(len(table)), ties)

    def rule_within(self, offers: Offers, limits: Limits) -> Rule:
        """Limits given here replace the stored rule."""
        if limits.budget is not None and all(each.cost == "0" for each in self.treatments):
            raise InputError("--budget limits what --cost spends, and there is no cost. Use --capacity.")
        return find_rule(offers, limits) if limits else self.rule

    def row_columns(self, offers: Offers, arms: Ints, act: Mask) -> pl.DataFrame:
        """The action of a row that is left alone is the control."""
        labels = pl.Series([self.control, *(each.label for each in self.treatments)])
        return pl.DataFrame(
            {
                "effect": of_arms(offers.effects, arms),
                "expected_value": of_arms(offers.expected_values, arms) + 0.0,
                "act": act.astype(np.int64),
                "action": labels.gather(act * (arms + 1)),
            }
        )

    def list_in_words(self, counts: list[int], rows: int) -> str:
        """`counts` says how many rows get each treatment."""
        how_many = "all" if sum(counts) == rows > 1 else f"{sum(counts):,} of" if any(counts) else "none of"
        given = [f"{count:,} with {each.label}" for count, each in zip(counts, self.treatments, strict=True) if count]
        by_arm = f": {words.listed(given)}" if given and len(counts) > 1 else ""
        return f"{self.action} {how_many} {words.count(rows, 'row')}{by_arm}."

    def __repr__(self) -> str:
        return f"<payoff model of the effect on {self.outcome}, from {len(self.encoder.columns)} columns>"
