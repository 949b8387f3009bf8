"""Rows scored by an uplift model, as a Result."""

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.models.holdout import hold_out
from payoff.models.limits import Limits
from payoff.models.offers import ineligible_rows, of_arms
from payoff.models.uplift import UpliftModel
from payoff.results import charts
from payoff.results.page import Chart, Page, Tile
from payoff.results.result import Result
from payoff.tables.table import Table
from payoff.tables.write import Rows

_ASSUMPTION = (
    "This assumes that these rows will respond as like rows did in the trial, and all that its report assumed."
)


def present_offers(model: UpliftModel, table: Table, limits: Limits, share: float) -> Result:
    offers = model.offers(table)
    arms, chosen = model.rule_within(offers, limits).chosen(offers)
    holdout = hold_out(chosen, share, table, model.encoder, model.identifier, model.seed)
    act = holdout.treated
    rows = Rows(holdout.marked(model.row_columns(offers, arms, act)), table)
    value = float(of_arms(offers.expected_values, arms)[act].sum())
    figures = {
        "rows": Estimate(len(table)),
        "targeted": Estimate(int(act.sum())),
        "spend": Estimate(float(of_arms(offers.costs, arms)[act].sum())),
        "expected_value": Estimate(value),
    }
    counts = {each.label: int((act & (arms == arm)).sum()) for arm, each in enumerate(model.treatments)}
    sentences = [
        model.list_in_words(list(counts.values()), len(table)),
        holdout.sentence(),
        f"By the model's own predictions, that is worth {words.rounded(value)} after costs.",
    ]
    counts[model.control] = int((~act).sum())
    spec = charts.bar_chart(list(counts), counts.values(), charts.Axis("Rows"))
    tiles = [Tile(name.replace("_", " ").capitalize(), words.number(figure.value)) for name, figure in figures.items()]
    return Result(
        headline=" ".join(filter(None, sentences)),
        figures=figures,
        findings=[
            *model.encoder.surprises(table),
            *ineligible_rows(table, offers, model.columns),
            *holdout.findings(),
            *table.all_findings(),
            *rows.findings(),
        ],
        provenance={"inputs": [table.source], "seed": model.seed},
        row_table=rows,
        summary=[_ASSUMPTION],
        page=lambda: Page(tiles, [Chart("Rows by action", _ASSUMPTION, spec)]),
    )
