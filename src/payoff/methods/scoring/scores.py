"""Score one table: the whole input, or a piece of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from payoff.arrays import Floats, Ints, Mask
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.models.file import Saved
from payoff.models.holdout import NOBODY_CHOSEN, Holdout, hold_out
from payoff.models.limits import Limits
from payoff.models.model import Model, Policy
from payoff.models.offers import ineligible_rows, of_arms
from payoff.models.outcomes import ManyClasses, Quantity
from payoff.models.patterns.pattern import PatternModel
from payoff.models.reasons.wording import reason_columns
from payoff.models.uplift import UpliftModel
from payoff.tables.summing import summed
from payoff.tables.table import Table
from payoff.tables.write import Rows

_POINTS = 1000

# Each row's treatment, and whether it is acted on.
Verdict = tuple[Ints, Mask]


@dataclass(frozen=True)
class Job:
    model: Saved
    limits: Limits
    reasons: int
    holdout_share: float

    def __post_init__(self) -> None:
        model = self.model
        if isinstance(model, PatternModel):
            if self.limits or self.reasons or self.holdout_share:
                raise InputError(
                    f"a model made by {model.command} acts on no rows. "
                    "Drop --budget, --capacity, --holdout and --reasons."
                )
        elif isinstance(model, UpliftModel):
            if self.reasons:
                raise InputError(
                    "an uplift model gives no reasons for a row. Drop --reasons; its report says who is moved."
                )
        elif self.holdout_share and not self.limits and (model.policy is None or model.policy.cutoff is None):
            raise InputError(f"{NOBODY_CHOSEN} Add --capacity.")


@dataclass(frozen=True)
class Tally:
    """All that is said of scored rows, in a form that can be added up."""

    # rows, and where they apply: targeted, spend, expected_value, held_out, predicted.
    totals: dict[str, float]
    # Rows by predicted class, or by the treatment given.
    labels: Counter[str]
    # The probabilities or predictions, and how many rows each stands for.
    values: Floats
    weights: Floats
    findings: list[Finding] = field(default_factory=list)

    def thinned(self) -> "Tally":
        step = len(self.values) // _POINTS + 1
        values = np.sort(self.values)[step // 2 :: step].copy()
        return replace(self, values=values, weights=np.full(len(values), len(self.values) / max(len(values), 1)))


def added_up(tallies: Sequence[Tally]) -> Tally:
    return Tally(
        {name: sum(tally.totals[name] for tally in tallies) for name in tallies[0].totals},
        sum((tally.labels for tally in tallies), Counter()),
        np.concatenate([tally.values for tally in tallies]),
        np.concatenate([tally.weights for tally in tallies]),
        summed(finding for tally in tallies for finding in tally.findings),
    )


def score_table(job: Job, table: Table, verdict: Verdict | None = None) -> tuple[Rows, Tally]:
    """A piece is given the `verdict` that the limits reached over the whole input."""
    model = job.model
    if isinstance(model, PatternModel):
        done = model.applied(table)
        findings = [*done.findings, *table.all_findings(), *done.rows.findings()]
        return done.rows, Tally({"rows": len(table)}, done.labels, done.values, np.ones(len(done.values)), findings)
    if isinstance(model, UpliftModel):
        added, tally = _offered(job, model, table, verdict)
    else:
        added, tally = _predicted(job, model, table, verdict)
    rows = Rows(added, table)
    findings = [*model.encoder.surprises(table), *tally.findings, *table.all_findings(), *rows.findings()]
    return rows, replace(tally, findings=findings)


def _predicted(job: Job, model: Model, table: Table, verdict: Verdict | None) -> tuple[pl.DataFrame, Tally]:
    totals, findings = dict[str, float](rows=len(table)), []
    if model.policy is None and not job.limits:
        added = model.predictions(table)
    else:
        policy, prospects = model.policy or Policy(), model.prospects(table)
        act = verdict[1] if verdict else policy.chosen(prospects, job.limits)
        added, findings = prospects.columns(act), policy.stakes.unusable_rows(table, prospects.payoffs)
        if act is not None:
            holdout = hold_out(act, job.holdout_share, table, model.encoder, model.identifier, model.seed)
            added, findings = holdout.marked(added), [*findings, *holdout.findings()]
            totals |= _acted(holdout, prospects.payoffs.cost, prospects.expected_value)
            if not prospects.has_returns:
                del totals["expected_value"]
    values = added["prediction" if isinstance(model.outcome, Quantity) else "probability"].to_numpy()
    totals["predicted"] = float(values.sum())
    labels = Counter(dict(added["prediction"].value_counts().rows()) if isinstance(model.outcome, ManyClasses) else {})
    if job.reasons:
        added = added.hstack(reason_columns(model, table, job.reasons))
    return added, Tally(totals, labels, values, np.ones(len(values)), findings)


def _offered(job: Job, model: UpliftModel, table: Table, verdict: Verdict | None) -> tuple[pl.DataFrame, Tally]:
    offers = model.offers(table)
    arms, chosen = verdict or model.rule_within(offers, job.limits).chosen(offers)
    holdout = hold_out(chosen, job.holdout_share, table, model.encoder, model.identifier, model.seed)
    act = holdout.treated
    totals = {"rows": len(table), **_acted(holdout, of_arms(offers.costs, arms), of_arms(offers.expected_values, arms))}
    labels = Counter({each.label: int((act & (arms == arm)).sum()) for arm, each in enumerate(model.treatments)})
    findings = [*ineligible_rows(table, offers, model.columns), *holdout.findings()]
    tally = Tally(totals, labels, np.zeros(0), np.zeros(0), findings)
    return holdout.marked(model.row_columns(offers, arms, act)), tally


def _acted(holdout: Holdout, costs: Floats, values: Floats) -> dict[str, float]:
    return {
        "targeted": int(holdout.treated.sum()),
        "spend": float(costs[holdout.treated].sum()),
        "expected_value": float(values[holdout.treated].sum()),
        "held_out": int(holdout.control.sum()),
    }
