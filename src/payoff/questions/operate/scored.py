"""Scored rows as a Result."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.measures.intervals import Estimate
from payoff.models.holdout import NOBODY_CHOSEN, hold_out
from payoff.models.limits import Limits
from payoff.models.model import Model, Policy
from payoff.models.outcomes import ManyClasses, Quantity
from payoff.models.reasons.wording import reason_columns
from payoff.results import charts
from payoff.results.page import Chart, Page, Tile
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows

_HOW_REASONS_ADD_UP = (
    "Each row's score is starting_point, that of a typical row, plus the contribution of each reason, "
    "plus remainder, that of all its other columns."
)


def present_scores(model: Model, table: Table, limits: Limits, reasons: int = 0, share: float = 0) -> Result:
    figures, findings = {"rows": Estimate(len(table))}, []
    lead, worth = f"Scored {words.count(len(table), 'row')}.", ""
    if share and not limits and (model.policy is None or model.policy.cutoff is None):
        raise InputError(f"{NOBODY_CHOSEN} Add --capacity.")
    if model.policy is None and not limits:
        added = model.predictions(table)
    else:
        policy, prospects = model.policy or Policy(), model.prospects(table)
        act = policy.chosen(prospects, limits)
        added, findings = prospects.columns(act), policy.stakes.unusable_rows(table, prospects.payoffs)
        if act is not None:
            holdout = hold_out(act, share, table, model.encoder, model.identifier, model.seed)
            act, added, findings = holdout.treated, holdout.marked(added), [*findings, *holdout.findings()]
            spend, value = prospects.payoffs.cost[act].sum(), prospects.expected_value[act].sum()
            figures |= {"targeted": Estimate(int(act.sum())), "spend": Estimate(spend)}
            lead = f"{policy.action} {act.sum():,} of {words.count(len(table), 'row')}. {holdout.sentence()}".strip()
            if prospects.has_returns:
                figures["expected_value"] = Estimate(value)
                worth = f" By the model's own predictions, acting is worth {words.rounded(value)} after costs."
    rows = Rows(added.hstack(reason_columns(model, table, reasons)) if reasons else added, table)
    result = Result(
        headline=f"{lead} {_against_history(model, added)}{worth}",
        figures=figures,
        findings=[*model.encoder.surprises(table), *findings, *table.all_findings(), *rows.findings()],
        provenance={"inputs": [table.source], "seed": model.seed},
        row_table=rows,
        summary=[_HOW_REASONS_ADD_UP] if reasons else [],
    )
    tiles = [Tile(name.replace("_", " ").capitalize(), words.number(figure.value)) for name, figure in figures.items()]
    return replace(result, page=lambda: Page(tiles, [_spread_chart(model, added)]))


def _against_history(model: Model, added: pl.DataFrame) -> str:
    outcome = model.outcome
    if isinstance(outcome, ManyClasses):
        label, rows = added["prediction"].value_counts().sort("count", "prediction").row(-1)
        return f"The commonest prediction of {outcome} is {label}, for {words.percent(rows / len(added))} of them."
    if isinstance(outcome, Quantity):
        now, then = words.rounded(added["prediction"].to_numpy().mean()), words.rounded(outcome.mean)
        return f"Their predicted {outcome} averages {now}, against {then} in the history."
    now, then = words.percent(added["probability"].to_numpy().mean()), words.percent(outcome.mean)
    return f"Their average chance of {outcome} is {now}, against {then} in the history."


def _spread_chart(model: Model, added: pl.DataFrame) -> Chart:
    noun, written = (
        ("prediction", words.rounded) if isinstance(model.outcome, Quantity) else ("probability", words.percent)
    )
    values = added[noun].to_numpy()
    counts, edges = np.histogram(values, 10, None if noun == "prediction" else (0, np.ceil(10 * values.max()) / 10))
    labels = [f"{written(low)} to {written(high)}" for low, high in pairwise(edges)]
    sentence = f"Half of the rows have a {noun} above {written(float(np.median(values)))}."
    return Chart(f"Rows by {noun}", sentence, charts.bar_chart(labels, counts, charts.Axis("Rows")))
