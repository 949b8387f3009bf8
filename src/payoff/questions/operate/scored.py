"""Scored rows as a Result."""

from itertools import pairwise

import numpy as np

from payoff import words
from payoff.arrays import Mask
from payoff.measures.intervals import Estimate
from payoff.models.model import Model
from payoff.models.prospects import Prospects
from payoff.results import charts
from payoff.results.page import Chart, Page, Tile
from payoff.results.result import Result
from payoff.tables.write import Rows


def present_scores(model: Model, prospects: Prospects, act: Mask | None, *, is_written: bool) -> Result:
    table, rows = prospects.table, Rows(prospects.columns(act), prospects.table)
    mean = float(prospects.probability.mean())
    figures = {"rows": Estimate(len(table)), "mean_probability": Estimate(mean)}
    tiles = [Tile("Rows scored", f"{len(table):,}")]
    sentences = [
        f"Scored {words.count(len(table), 'row')}.",
        f"Their average chance of {model.outcome} is {words.percent(mean)}, against "
        f"{words.percent(model.outcome.base_rate)} in the history.",
    ]
    if act is not None:
        figures |= {"targeted": Estimate(int(act.sum())), "spend": Estimate(float(prospects.payoffs.cost[act].sum()))}
        sentences[0] = f"{model.policy.action} {act.sum():,} of {words.count(len(table), 'row')}."
        tiles += [Tile(model.policy.action, f"{act.sum():,}"), Tile("Spend", words.number(figures["spend"].value))]
        if prospects.has_returns:
            figures["expected_value"] = Estimate(float(prospects.expected_value[act].sum()))
            sentences.append(
                f"By the model's own probabilities, acting is worth {words.rounded(figures['expected_value'].value)} "
                f"after a spend of {words.number(figures['spend'].value)}."
            )
    return Result(
        headline=" ".join(sentences),
        figures=figures,
        findings=[
            *model.encoder.surprises(table),
            *model.policy.stakes.unusable_rows(table, prospects.payoffs),
            *table.all_findings(),
            *rows.findings(),
        ],
        provenance={"inputs": [table.source], "seed": model.seed},
        row_table=rows,
        next_step="" if is_written else "Next: add --rows scored.csv to write the scored rows.",
        page=lambda: Page(tiles, [_spread_chart(model, prospects)]),
    )


def _spread_chart(model: Model, prospects: Prospects) -> Chart:
    probability = prospects.probability
    counts, edges = np.histogram(probability, 10, (0, min(np.ceil(10 * probability.max()) / 10, 1)))
    labels = [f"{words.percent(low)} to {words.percent(high)}" for low, high in pairwise(edges)]
    sentence = f"Half of the rows have a probability above {words.percent(float(np.median(probability)))}."
    return Chart(f"Chance of {model.outcome}", sentence, charts.bar_chart(labels, counts, charts.Axis("Rows")))
