"""The explanation of a whole model as a Result."""

from dataclasses import replace
from typing import Any

from payoff import words
from payoff.learning.text.strongest import strongest_terms
from payoff.measures.intervals import Estimate
from payoff.methods.explaining.overview import Overview, survey
from payoff.methods.explaining.probing import written
from payoff.methods.explaining.workings import evidence_lifts, linear_weights
from payoff.models.model import Model
from payoff.models.outcomes import ManyClasses, Outcome
from payoff.models.reasons.wording import NEGLIGIBLE
from payoff.questions.predict.explain_presenting.pictures import boundary_chart, effect_chart, effect_in_words
from payoff.questions.predict.explain_presenting.scores import NOT_CAUSES, score_name, written_move, written_score
from payoff.questions.predict.explain_presenting.workings import lift_sheets, weight_sheets
from payoff.questions.predict.presenting.terms import term_sheets
from payoff.results.page import Bar, Bars, Block, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.tables.table import Table

_MOST_SHOWN, _MOST_ON_A_PAGE = 10, 60


def present_model(model: Model, table: Table | None) -> Result:
    outcome, overview = model.outcome, survey(model, table)
    total = sum(overview.importance.values())
    importance = [
        {"name": name, "importance": size, "share": size / total if size > NEGLIGIBLE else 0.0}
        for name, size in overview.importance.items()
    ]
    counting: list[dict[str, Any]] = [record for record in importance if record["share"]]
    figures = {"columns": Estimate(len(counting))}
    if not isinstance(outcome, ManyClasses):
        figures["starting_point"] = Estimate(float(overview.start[0]))
    basis = (
        "Measured on made-up rows, in which each column is spread as it was in training."
        if table is None
        else f"Measured on {words.count(overview.rows, 'row')} of {table.name}."
    )
    names = list(overview.importance)
    weights, lifts = linear_weights(model, names), evidence_lifts(model, names)
    terms = strongest_terms(model) if counting else []
    workings = {name: each for name, each in (("weights", weights), ("lifts", lifts), ("terms", terms)) if each}

    def sheets(most: int) -> list[Sheet]:
        return [*term_sheets(terms), *weight_sheets(outcome, weights, most), *lift_sheets(lifts, most)]

    summary: list[str | Sheet] = [_importance_sheet(outcome, overview, counting), *sheets(_MOST_SHOWN)]
    result = Result(
        headline=_headline(outcome, overview, counting),
        figures=figures,
        tables={"importance": importance, "effects": _effect_records(outcome, overview), **workings},
        findings=[] if table is None else [*model.encoder.surprises(table), *table.all_findings()],
        provenance={"inputs": [] if table is None else [table.source], "seed": model.seed},
        summary=[*summary, f"{basis} {NOT_CAUSES}"] if counting else [],
        next_step=f"Next: for the reasons behind one row's score, add {'a table and ' * (table is None)}--row N.",
    )
    return replace(result, page=lambda: _page(model, overview, counting, basis, sheets(_MOST_ON_A_PAGE)))


def _headline(outcome: Outcome, overview: Overview, counting: list[dict[str, Any]]) -> str:
    if not counting:
        return f"No column moves the {score_name(outcome)}: the model gives these rows all the same score."
    top = counting[:3]
    lead = f"The {score_name(outcome)} depends most on {words.listed([record['name'] for record in top])}"
    if len(counting) > len(top):
        lead += f", which make {words.percent(sum(record['share'] for record in top))} of what moves it"
    shapes = [f" With {each.column.name} it runs {effect_in_words(outcome, each)}." for each in overview.effects[:1]]
    return "".join([lead, ".", *shapes])


def _effect_records(outcome: Outcome, overview: Overview) -> list[dict[str, Any]]:
    classes = [{"class": label} for label in outcome.labels] if isinstance(outcome, ManyClasses) else [{}]
    return [
        {"column": effect.column.name, "value": label, **which, "prediction": mean}
        for effect in overview.effects
        for label, means in zip(written(effect.column, effect.values), effect.means, strict=True)
        for which, mean in zip(classes, means, strict=True)
    ]


def _importance_sheet(outcome: Outcome, overview: Overview, counting: list[dict[str, Any]]) -> Sheet:
    shapes = {effect.column.name: effect_in_words(outcome, effect) for effect in overview.effects}
    return sheet(
        "",
        "",
        counting[:_MOST_SHOWN],
        {
            "Column": lambda record: words.shortened(record["name"]),
            "Share": lambda record: words.percent(record["share"]),
            "Average prediction": lambda record: shapes.get(record["name"]),
        },
    )


def _page(model: Model, overview: Overview, counting: list[dict[str, Any]], basis: str, workings: list[Sheet]) -> Page:
    outcome = model.outcome
    tiles = [Tile("Model", model.name), Tile("Columns that count", f"{len(counting)} of {len(overview.importance)}")]
    if model.profile:
        tiles.append(Tile("Learned from", words.count(model.profile.rows, "row")))
    if not isinstance(outcome, ManyClasses):
        tiles.append(Tile("A typical row", written_score(outcome, overview.start[0]), score_name(outcome)))
    bars = [
        Bar(each["name"], each["importance"], written_move(outcome, each["importance"])[1:], highlight=place < 3)
        for place, each in enumerate(counting[:_MOST_SHOWN])
    ]
    said = f"How far each moves a row's score from that of a typical row, on average. {basis}"
    lead: list[Block] = [Bars("The columns that count most", said, bars, wide=not overview.boundary)] if bars else []
    if overview.boundary:
        lead.append(boundary_chart(outcome, overview.boundary))
    shapes = [effect_chart(outcome, effect) for effect in overview.effects]
    intro = f"The average prediction when every row is given the same value of one column. {NOT_CAUSES}"
    sections = [Section("The shape of each effect", shapes, intro), Section("Inside the model", workings)]
    return Page(tiles, lead, [section for section in sections if section.blocks])
