"""Which columns have moved, and what each move does to the decision."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from payoff.chance import random_stream
from payoff.methods.auditing.sampling import some_rows
from payoff.methods.monitoring.batch import Batch
from payoff.methods.monitoring.gaps import AFTER, Difference, column_difference
from payoff.methods.monitoring.restoring import restored
from payoff.models.profile import Profile, Quantiles, Summary
from payoff.tables.column import Field

_MOST_PRICED = 4_000
# The share of the profit at stake that makes an alarm of a plain shift, and of a slight one.
_FOR_A_PLAIN_SHIFT, _FOR_A_SLIGHT_SHIFT = 0.02, 0.1
_A_FEW, _MOST_DAYS_LATER = 0.05, 5 * 365


@dataclass(frozen=True)
class Impact:
    """The rows as they are, against the same rows with one column moved back. Money is for one row."""

    # The money at stake as a share of the profit or, with no money, the scores' move as a share of their spread.
    share: float
    changed_actions: float | None = None
    profit_change: float | None = None
    # What the changed actions lose if the shift is a fault in the data.
    misspent: float | None = None

    @property
    def at_stake(self) -> float | None:
        return None if self.profit_change is None else max(abs(self.profit_change), self.misspent or 0)


@dataclass(frozen=True)
class ColumnCheck:
    field: Field
    difference: Difference
    is_missing: bool
    history_blanks: float
    is_later: bool
    # Only for a difference beyond chance.
    impact: Impact | None

    @property
    def name(self) -> str:
        return self.field.name

    @property
    def is_harmful(self) -> bool:
        if self.is_later:
            return False
        least = _FOR_A_PLAIN_SHIFT if self.difference.gap.matters else _FOR_A_SLIGHT_SHIFT
        return self.is_missing or (self.impact is not None and self.impact.share >= least)


def check_columns(
    batch: Batch, profile: Profile, false_alarms: float, missing: Collection[str] = (), skipped: Collection[str] = ()
) -> list[ColumnCheck]:
    """The most at stake first."""
    summaries = {each.name: each for each in (*profile.columns, *profile.money_columns) if each.name not in skipped}
    differences = {
        name: column_difference(summary, batch.fields[name], profile.effective_rows, false_alarms / len(summaries))
        for name, summary in summaries.items()
    }
    random = random_stream(batch.model.seed, "restoring")
    some = batch.take(some_rows(batch.size, _MOST_PRICED, random))
    moved = [name for name, difference in differences.items() if difference.is_real]
    back = {name: restored(summaries[name], some.fields[name], random) for name in moved}
    # Dates go back together, or the days between them would change for no reason in the data.
    dates = {name: values for name, values in back.items() if batch.fields[name].kind == "date"}
    impacts = {name: _impact(some, some.with_values(dates if name in dates else {name: back[name]})) for name in moved}
    later = {name for name in dates if _has_only_moved_on(batch.fields[name], summaries[name], differences[name])}
    checks = [
        ColumnCheck(
            batch.fields[name], each, name in missing, summaries[name].shares[-1], name in later, impacts.get(name)
        )
        for name, each in differences.items()
    ]
    return sorted(checks, key=_importance, reverse=True)


def _has_only_moved_on(dates: Field, history: Summary, difference: Difference) -> bool:
    """As dates will in every new batch. One day that stands in for many rows' own is a fault, as is a leap of years."""
    has_grown = difference.where.startswith(AFTER) and difference.gap.second > difference.history_share
    if not (has_grown and isinstance(history, Quantiles)) or dates.blanks().mean() > history.shares[-1] + _A_FEW:
        return False
    beyond = dates.values.filter(dates.values > history.edges[-1])
    if beyond.is_empty():
        return True
    is_piled = len(beyond) < 0.9 * dates.values.count() and beyond.unique_counts().sort()[-1] > len(beyond) / 2
    return not is_piled and (beyond > history.edges[-1] + _MOST_DAYS_LATER).sum() <= _A_FEW * len(beyond)


def _importance(check: ColumnCheck) -> tuple[bool, float, float]:
    impact, gap = check.impact or Impact(-1), check.difference.gap
    return check.is_harmful, impact.share if impact.at_stake is None else impact.at_stake, abs(gap.second - gap.first)


def _impact(now: Batch, back: Batch) -> Impact:
    changed = None if now.act is None else float(np.mean(now.verdicts.actions != back.verdicts.actions))
    profit, former = now.profit_per_row, back.profit_per_row
    if profit is None or former is None or (misled := back.gains(now)) is None:
        spread = 2 * max(now.predicted.std(axis=0).mean(), back.predicted.std(axis=0).mean())
        return Impact(float(np.abs(now.predicted - back.predicted).mean() / max(spread, 1e-12)), changed)
    misspent = max(former - float(misled.mean()), 0)
    return Impact(max(abs(profit - former), misspent) / max(profit, former, 1e-12), changed, profit - former, misspent)
