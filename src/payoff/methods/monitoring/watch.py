"""Every check of a table against the model's history, within one allowance for false alarms."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.auditing.sampling import some_rows
from payoff.methods.monitoring.actions import Actions, read_actions
from payoff.methods.monitoring.batch import Batch, columns_read, read_batch
from payoff.methods.monitoring.columns import ColumnCheck, check_columns
from payoff.methods.monitoring.gaps import Difference, score_difference
from payoff.methods.monitoring.outcomes import Calibration, judge_calibration, read_truth
from payoff.methods.monitoring.trend import Period, trend
from payoff.models.model import Model
from payoff.models.uplift import UpliftModel
from payoff.options import Amount
from payoff.tables.table import Table

if TYPE_CHECKING:
    from payoff.methods.monitoring.proof import Proof

_MOST_ROWS = 30_000
# With calibration's, these stay well under 5%: one unlucky history would raise its alarm on every later table.
_FOR_COLUMNS, _FOR_THE_SCORE, _FOR_A_PERIOD = 0.01, 0.005, 0.005


@dataclass(frozen=True)
class Watch:
    model: Model | UpliftModel
    table: Table
    # All the rows, or a random sample of them.
    batch: Batch
    columns: list[ColumnCheck]
    score: Difference
    surprises: list[Finding]
    periods: list[Period]
    # The rest is None for a table with no outcomes.
    actions: Actions | None = None
    calibration: Calibration | None = None
    proof: "Proof | None" = None
    # How many of the rows are the model's own history, whose outcomes prove nothing.
    seen: int = 0

    @property
    def missing(self) -> list[str]:
        return [check.name for check in self.columns if check.is_missing]

    @property
    def drifted(self) -> list[ColumnCheck]:
        return [check for check in self.columns if check.is_harmful and not check.is_missing]

    @property
    def later(self) -> list[str]:
        return [check.name for check in self.columns if check.is_later]

    @property
    def lately_drifted(self) -> list[ColumnCheck]:
        """Drift in the latest period that the whole table dilutes."""
        named = {check.name for check in self.drifted}
        return [check for period in self.periods[-1:] for check in period.drifted if check.name not in named]

    @property
    def score_drifted(self) -> bool:
        return self.score.gap.matters and not self.missing

    @property
    def is_miscalibrated(self) -> bool:
        return self.calibration is not None and self.calibration.worst is not None

    @property
    def loses_money(self) -> bool:
        return self.proof is not None and self.proof.loses_money

    @property
    def alarms(self) -> int:
        columns = len(self.missing) + len(self.drifted) + len(self.lately_drifted)
        return columns + self.score_drifted + self.is_miscalibrated + self.loses_money


def watch(
    model: Model | UpliftModel, table: Table, target: str | None, time: str | None, value: Amount | None, seed: int
) -> Watch:
    if (profile := model.profile) is None:
        raise InputError("this model keeps no summary of its history. Make it again with decide, train or uplift.")
    needed = [column.name for column in columns_read(model)]
    missing = [name for name in needed if not table.find(name)]
    if missing and missing == needed:
        raise InputError(f"{table.name} has none of the model's columns ({words.listed(needed)}). Check the file.")
    whole, sound = read_batch(model, table), np.flatnonzero(table.sound_rows())
    if not len(sound):
        raise InputError(f"every row of {table.name} has too many or too few fields. Check --separator.")
    random = random_stream(seed, "monitor")
    sampled = sound[some_rows(len(sound), _MOST_ROWS, random)]
    batch = whole.take(sampled)

    truth = _truth(model, table, target, value)
    actions, calibration, proof, seen = None, None, None, 0
    if isinstance(model, Model) and not np.isnan(truth).all():
        actions = read_actions(table, model)
        if actions.control.any():
            from payoff.methods.monitoring.proof import prove

            proof = prove(model, table, truth, actions, value)
        if not missing:
            history = _history_in(whole, model, truth)
            truth[history], seen = np.nan, len(history)
        # Outcomes may be in for only a few rows of a large table, so those rows are sampled by themselves.
        known = np.flatnonzero(~np.isnan(truth))
        known = known[some_rows(len(known), _MOST_ROWS, random)] if len(known) < len(sound) else sampled
        # An outcome that only the action brings about, such as a reply to a letter, says nothing where left alone.
        needs_action = np.nansum(truth[actions.acted]) != 0 and not np.nan_to_num(truth[~actions.acted]).any()
        truth = np.where(actions.acted | needs_action, np.nan, truth)
        if not missing and len(known):
            predicted = (batch if known is sampled else whole.take(known)).predicted
            judged = ~np.isnan(truth[known])
            calibration = judge_calibration(model.outcome, truth[known], predicted, judged, profile)

    periods = []
    if time is not None:
        when = table.typed(table.resolve(time, "--time"))
        periods = trend(batch, profile, when, sampled, truth[sampled], _FOR_A_PERIOD, missing)
    columns = check_columns(batch, profile, _FOR_COLUMNS, missing)
    score = score_difference(profile, batch.predicted, _FOR_THE_SCORE)
    surprises = _surprises(model, table)
    return Watch(model, table, batch, columns, score, surprises, periods, actions, calibration, proof, seen)


def _truth(model: Model | UpliftModel, table: Table, target: str | None, value: Amount | None) -> Floats:
    if isinstance(model, UpliftModel):
        if target is not None or value is not None:
            raise InputError(
                "a model of effects is watched for drift alone. Drop --target and --value, "
                "and read its holdout with `payoff experiment`."
            )
    elif name := table.resolve(target, "--target") if target else table.find(model.outcome.column):
        return read_truth(table, name, model.outcome)
    return np.full(len(table), np.nan)


def _history_in(whole: Batch, model: Model, truth: Floats) -> Ints:
    """The rows that the model learned from, where they all lie together in the table."""
    known = np.flatnonzero(~np.isnan(truth))
    if model.recipe is None or len(known) < model.recipe.rows:
        return known[:0]
    seen = model.recipe.history_among(model.encoder.encode(whole.take(known).table))
    return known[:0] if seen is None else known[seen]


def _surprises(model: Model | UpliftModel, table: Table) -> list[Finding]:
    columns = tuple(column for column in model.encoder.columns if table.find(column.name))
    blocks = tuple(block for block in model.encoder.blocks if table.find(block.column))
    return msgspec.structs.replace(model.encoder, columns=columns, blocks=blocks).surprises(table)
