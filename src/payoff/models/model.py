"""A model: everything needed to decide on a new row, and no row of its training table."""

import msgspec
import numpy as np

from payoff.arrays import Floats, Mask
from payoff.errors import InputError
from payoff.measures.probabilities import sigmoid
from payoff.models.encoder import Encoder
from payoff.models.limits import Cutoff, Limits, find_cutoff
from payoff.models.predictors import Predictor
from payoff.models.prospects import Prospects, tie_breaker
from payoff.models.stakes import Stakes
from payoff.tables.table import Table


class TwoClasses(msgspec.Struct, frozen=True, tag="two_classes"):
    """A yes-or-no target. The predictor gives the log odds of `positive`."""

    column: str
    positive: str
    # None where every other value counts as negative.
    negative: str | None
    base_rate: float
    # Added to the log odds, to undo oversampling.
    shift: float = 0

    def probability(self, log_odds: Floats) -> Floats:
        return sigmoid(log_odds + self.shift)

    def __str__(self) -> str:
        return f"{self.column} = {self.positive}"


class Policy(msgspec.Struct, frozen=True):
    stakes: Stakes
    # None where there is neither money nor a limit, so rows are only ranked.
    cutoff: Cutoff | None
    action: str

    def chosen(self, prospects: Prospects, limits: Limits) -> Mask | None:
        """Who is acted on. Limits given here replace the stored cut-off."""
        if limits.budget is not None and "cost" not in self.stakes.amounts:
            raise InputError("--budget limits what --cost spends, and this model has no cost. Use --capacity.")
        cutoff = find_cutoff(prospects.candidates, limits) if limits else self.cutoff
        return None if cutoff is None else cutoff.chosen(prospects.candidates)


class Model(msgspec.Struct, frozen=True):
    outcome: TwoClasses
    encoder: Encoder
    predictor: Predictor
    policy: Policy
    identifier: str | None
    seed: int

    def prospects(self, table: Table) -> Prospects:
        features = self.encoder.encode(table)
        stakes = self.policy.stakes
        return Prospects(
            table,
            self.outcome.probability(self.predictor.predict(features)),
            stakes.payoffs(table, stakes.estimates(features)),
            stakes.has_returns,
            np.ones(len(table)),
            tie_breaker(table, features, self.identifier, self.seed),
        )

    def with_cutoff(self, cutoff: Cutoff | None) -> "Model":
        return msgspec.structs.replace(self, policy=msgspec.structs.replace(self.policy, cutoff=cutoff))

    def __repr__(self) -> str:
        return f"<payoff model of {self.outcome}, from {len(self.encoder.columns)} columns>"
