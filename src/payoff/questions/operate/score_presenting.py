"""Scored rows as a Result."""

from itertools import pairwise
from typing import Any

import numpy as np

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.scoring.scores import Job, Tally
from payoff.models.file import Saved
from payoff.models.holdout import held_out_in_words
from payoff.models.model import Model, Policy
from payoff.models.outcomes import ManyClasses, Quantity
from payoff.models.patterns.pattern import PatternModel
from payoff.models.uplift import UpliftModel
from payoff.results import charts
from payoff.results.page import Chart, Page, Tile
from payoff.results.result import Result
from payoff.tables.write import Rows

_MOST_BARS = 15
_HOW_REASONS_ADD_UP = (
    "Each row's score is starting_point, that of a typical row, plus the contribution of each reason, "
    "plus remainder, that of all its other columns."
)
_ASSUMPTION = (
    "This assumes that these rows will respond as like rows did in the trial, and all that its report assumed."
)


def present_scores(job: Job, rows: Rows, tally: Tally, source: dict[str, Any]) -> Result:
    model, totals = job.model, tally.totals
    figures: dict[str, Estimate] = {
        name: Estimate(totals[name]) for name in ("rows", "targeted", "spend", "expected_value") if name in totals
    }
    tiles = [
        Tile(
            name.replace("_", " ").capitalize(),
            (words.rounded if name == "expected_value" else words.number)(each.value),
        )
        for name, each in figures.items()
    ]
    is_uplift = isinstance(model, UpliftModel)
    return Result(
        headline=" ".join(filter(None, _sentences(model, tally))),
        figures=figures,
        findings=tally.findings,
        provenance={"inputs": [source], "seed": model.seed},
        row_table=rows,
        summary=[_ASSUMPTION] if is_uplift else [_HOW_REASONS_ADD_UP] if job.reasons else [],
        page=lambda: Page(tiles, [_chart(model, tally)]),
    )


def _sentences(model: Saved, tally: Tally) -> list[str]:
    totals, rows = tally.totals, int(tally.totals["rows"])
    if isinstance(model, PatternModel):
        return [model.in_words(rows, tally.labels)]
    held = held_out_in_words(int(totals.get("held_out", 0)))
    worth = f"is worth {words.rounded(totals['expected_value'])} after costs." if "expected_value" in totals else ""
    if isinstance(model, UpliftModel):
        lead = model.list_in_words([tally.labels[each.label] for each in model.treatments], rows)
        return [lead, held, f"By the model's own predictions, that {worth}"]
    lead = f"{(model.policy or Policy()).action} {totals['targeted']:,} of" if "targeted" in totals else "Scored"
    worth = worth and f"By the model's own predictions, acting {worth}"
    return [f"{lead} {words.count(rows, 'row')}.", held, _against_history(model, tally), worth]


def _against_history(model: Model, tally: Tally) -> str:
    outcome, rows = model.outcome, tally.totals["rows"]
    if isinstance(outcome, ManyClasses):
        most, label = max((count, label) for label, count in tally.labels.items())
        return f"The commonest prediction of {outcome} is {label}, for {words.percent(most / rows)} of the rows."
    mean = tally.totals["predicted"] / rows
    if isinstance(outcome, Quantity):
        now, then = words.rounded(mean), words.rounded(outcome.mean)
        return f"Over all the rows, the predicted {outcome} averages {now}, against {then} in the history."
    now, then = words.percent(mean), words.percent(outcome.mean)
    return f"Over all the rows, the average chance of {outcome} is {now}, against {then} in the history."


def _chart(model: Saved, tally: Tally) -> Chart:
    if isinstance(model, UpliftModel):
        given = {each.label: tally.labels[each.label] for each in model.treatments}
        given[model.control] = int(tally.totals["rows"] - tally.totals["targeted"])
        return Chart("Rows by action", _ASSUMPTION, charts.bar_chart(list(given), given.values(), charts.Axis("Rows")))
    if isinstance(model, PatternModel):
        if commonest := dict(tally.labels.most_common(_MOST_BARS)):
            bars = charts.bar_chart(list(commonest), commonest.values(), charts.Axis("Rows"))
            return Chart(f"Rows by {model.noun}", "The commonest come first.", bars)
        noun = model.noun
    else:
        noun = "prediction" if isinstance(model.outcome, Quantity) else "probability"
    written = words.percent if noun == "probability" else words.rounded
    values, weights = tally.values, tally.weights
    span = (0, np.ceil(10 * values.max()) / 10) if noun == "probability" else None
    counts, edges = np.histogram(values, 10, span, weights=weights)
    labels = [f"{written(low)} to {written(high)}" for low, high in pairwise(edges)]
    median = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    sentence = f"For half of the rows, the {noun} is above {written(float(median))}."
    return Chart(f"Rows by {noun}", sentence, charts.bar_chart(labels, counts.round(), charts.Axis("Rows")))
