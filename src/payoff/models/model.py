"""A model: everything needed to predict for a new row, and to decide on it."""

import msgspec
import numpy as np
import polars as pl

from payoff.arrays import Floats, Mask
from payoff.errors import InputError
from payoff.models.batches import on_every_core
from payoff.models.counted import Counted
from payoff.models.encoder import Encoder
from payoff.models.limits import Cutoff, Limits, find_cutoff
from payoff.models.outcomes import ManyClasses, Outcome, Quantity
from payoff.models.predictors import Predictor, forms_in
from payoff.models.profile import Profile
from payoff.models.prospects import Prospects, tie_breaker
from payoff.models.recipe import Recipe
from payoff.models.stakes import Stakes
from payoff.tables.column import Column, Derivation
from payoff.tables.deriving import derive_again
from payoff.tables.table import Table


class Policy(msgspec.Struct, frozen=True):
    stakes: Stakes = Stakes({})
    # None where there is neither money nor a limit, so rows are only ranked.
    cutoff: Cutoff | None = None
    action: str = "Act on"

    def chosen(self, prospects: Prospects, limits: Limits) -> Mask | None:
        """Who is acted on. Limits given here replace the stored cut-off."""
        if limits.budget is not None and "cost" not in self.stakes.amounts:
            raise InputError("--budget limits what --cost spends, and this model has no cost. Use --capacity.")
        cutoff = find_cutoff(prospects.candidates, limits) if limits else self.cutoff
        return None if cutoff is None else cutoff.chosen(prospects.candidates)


class Model(msgspec.Struct, frozen=True):
    # The learner, as --model names it.
    name: str
    outcome: Outcome
    encoder: Encoder
    predictor: Predictor
    # None for a model that only predicts.
    policy: Policy | None = None
    derivations: tuple[Derivation, ...] = ()
    identifier: str | None = None
    seed: int = 0
    profile: Profile | None = None
    recipe: Recipe | None = None
    # For naive Bayes: the first table, and each that --update has added.
    counted: tuple[Counted, ...] = ()

    @property
    def money_columns(self) -> tuple[Column, ...]:
        return self.policy.stakes.columns if self.policy else ()

    def prepared(self, table: Table) -> Table:
        """The table with the derived columns that the model reads. Every other method expects this."""
        return derive_again(table, self.derivations)

    def predict(self, features: Floats) -> Floats:
        """A probability, a probability for each class, or a number."""
        # A user's estimator may not bear calls from two threads.
        score = self.predictor.predict
        return self.outcome.predicted(on_every_core(score, features) if self.is_all_ours() else score(features))

    def is_all_ours(self) -> bool:
        return all(isinstance(form, Predictor) for form in forms_in(self.predictor))

    def predictions(self, table: Table) -> pl.DataFrame:
        features = self.encoder.encode(table)
        return self.outcome.columns(self.predict(features), features)

    def prospects(self, table: Table) -> Prospects:
        if isinstance(self.outcome, ManyClasses):
            raise InputError("a model of many classes ranks no rows. Drop the limit, or learn again with --positive.")
        features, stakes = self.encoder.encode(table), (self.policy or Policy()).stakes
        return Prospects(
            table,
            self.predict(features),
            stakes.payoffs(table, stakes.estimates(features)),
            stakes.has_returns,
            np.ones(len(table)),
            tie_breaker(table, features, self.identifier, self.seed),
            is_quantity=isinstance(self.outcome, Quantity),
        )

    def __repr__(self) -> str:
        return f"<payoff model ({self.name}) of {self.outcome}, from {len(self.encoder.columns)} columns>"
