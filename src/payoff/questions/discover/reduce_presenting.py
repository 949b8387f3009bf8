"""What `reduce` says and shows."""

from dataclasses import asdict
from typing import Any

import numpy as np

from payoff import words
from payoff.arrays import Ints
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.patterns.levels import commonest, level_counts
from payoff.methods.patterns.reducing.loadings import Loading, component_name, loadings
from payoff.methods.patterns.reducing.reduction import Reduction, Trial
from payoff.methods.patterns.spaces import space_findings
from payoff.models.patterns.components import score_rows
from payoff.results import charts
from payoff.results.page import Bar, Bars, Block, Chart, Page, Section, Sheet, Tile, sheet
from payoff.results.result import Result
from payoff.results.row_map import row_map
from payoff.tables.column import Column
from payoff.tables.table import Table

_NOUNS = {"pca": "principal component", "svd": "SVD component", "nmf": "non-negative factor"}
_MOST_LISTED, _MOST_DRAWN, _MOST_BARS, _MOST_COLOURS = 20, 6, 8, 7


def present_reduction(reduction: Reduction, label: str | None) -> Result:
    described, model, trial = reduction.described, reduction.model, reduction.trial
    weights, totals = loadings(model, described.table), np.minimum(reduction.shares.cumsum(), 1)
    components = [
        {"component": place, "name": component_name(own), "variance_explained": share, "cumulative": total}
        for place, (own, share, total) in enumerate(zip(weights, reduction.shares, totals, strict=True), 1)
    ]
    figures = {"components": len(components), "variance_explained": totals[-1]}
    headline = (
        f"{words.count(len(components), _NOUNS[model.method])} hold{'s' * (len(components) == 1)} "
        f"{words.percent(totals[-1])} of the variance in {words.count(len(reduction.kept), 'column')}."
    )
    if trial:
        figures |= {"held_out": trial.held_out, "by_chance": trial.by_chance, "above_chance": trial.above_chance}
        headline += (
            f" On rows that took no part it is {words.percent(trial.held_out)}, "
            f"against {words.percent(trial.by_chance)} if the columns were unrelated."
        )
    rows, overview = score_rows(reduction.scores, described.table), _overview(components)
    tables = {
        "components": components,
        "loadings": [{"component": place, **asdict(each)} for place, own in enumerate(weights, 1) for each in own],
        "columns": [{**each, "kept": reduction.kept.get(each["name"])} for each in described.column_records()],
    }
    return Result(
        headline,
        {name: Estimate(value) for name, value in figures.items()},
        tables,
        [*_findings(reduction), *space_findings(model.space), *described.findings(), *rows.findings()],
        {"inputs": [dict(described.table.source)], "method": model.method},
        model,
        rows,
        [overview],
        "Next: place new rows on the same components with `payoff score model.payoff NEW.csv`.",
        lambda: _page(reduction, weights, overview, label),
    )


def _findings(reduction: Reduction) -> list[Finding]:
    findings = []
    if reduction.trial is None:
        findings.append(Finding("few-rows", "There are too few rows to test the components against chance."))
    elif not reduction.trial.above_chance:
        message = (
            "No component holds clearly more than it would if the columns were unrelated. Read no meaning into them."
        )
        findings.append(Finding("no-signal", message))
    if reduction.model.method != "svd" and any(role.code == "free-text" for role in reduction.described.roles.values()):
        findings.append(Finding("free-text", "To use the words of free text, pass --method svd.", routine=True))
    if reduction.model.blank_is_zero:
        findings.append(Finding("sparse", "Most cells are 0 or blank, so a blank counts as 0.", routine=True))
    return findings


def _overview(components: list[dict[str, Any]]) -> Sheet:
    columns: dict[str, Any] = {
        "Component": lambda each: each["component"],
        "Variance": lambda each: words.percent(each["variance_explained"]),
        "In all": lambda each: words.percent(each["cumulative"]),
        "Stands for": lambda each: each["name"],
    }
    return sheet(
        "The components", "Each is named after the columns that weigh most in it.", components[:_MOST_LISTED], columns
    )


def _page(reduction: Reduction, weights: list[list[Loading]], overview: Sheet, label: str | None) -> Page:
    trial, shares = reduction.trial, reduction.shares
    tiles = [
        Tile("Components", str(len(shares)), f"from {words.count(len(reduction.kept), 'column')}"),
        Tile("Variance held", words.percent(min(shares.sum(), 1)), f"over {words.count(len(reduction.scores), 'row')}"),
    ]
    lead: list[Block] = [_map(reduction, label)] if len(shares) > 1 else []
    if trial:
        tiles.append(
            Tile("On other rows", words.percent(trial.held_out), f"{words.percent(trial.by_chance)} by chance")
        )
        lead.append(_scree(trial))
    drawn = [
        Bars(
            f"Component {place}",
            f"It holds {words.percent(share)} of the variance.",
            [Bar(each.label, each.loading, f"{each.loading:+.2f}") for each in own[:_MOST_BARS]],
        )
        for place, (own, share) in enumerate(zip(weights[:_MOST_DRAWN], shares, strict=False), 1)
    ]
    worst = sorted(reduction.kept.items(), key=lambda each: each[1])[:_MOST_BARS]
    lost = Bars(
        "The columns held least",
        "The share of each that the components rebuild. Keep a column beside them if its share is low.",
        [Bar(name, share, f"{share:.0%}") for name, share in worst],
        wide=True,
    )
    intro = "A row scores high when it is high in the columns with a plus, and low in those with a minus."
    return Page(
        tiles, [*lead, overview], [Section("What each is made of", drawn, intro), Section("What is lost", [lost])]
    )


def _scree(trial: Trial) -> Chart:
    places = range(1, len(trial.spectrum) + 1)
    lines = {"Your columns": (places, trial.spectrum), "Shuffled": (places, trial.shuffled_spectrum)}
    spec = charts.line_chart(
        lines, charts.Axis("Direction", "d", zero=False), charts.share_axis("Share held"), dots=True
    )
    return Chart("How many are real", f"Directions that clearly beat shuffled columns: {trial.above_chance}.", spec)


def _map(reduction: Reduction, label: str | None) -> Chart:
    colours = _colours(reduction.described.table, label) if label else (None, ())
    spec = row_map(reduction.scores, "Component 1", "Component 2", *colours, grey="(other)")
    sentence = f"These two hold {words.percent(reduction.shares[:2].sum())} of the variance."
    return Chart("A map of the rows", sentence + (f" The colour is {label}." if label else ""), spec)


def _colours(table: Table, label: str) -> tuple[Ints, list[str]]:
    """The commonest values of a category, or the quarters of a number."""
    field = table.typed(label)
    if field.is_numeric and field.distinct > _MOST_COLOURS:
        codes = np.searchsorted(np.nanquantile(field.numbers(), [0.25, 0.5, 0.75]), field.numbers())
        names = ["Lowest quarter", "Second", "Third", "Highest quarter", "(other)"]
        return np.where(field.blanks(), 4, codes), names[: 4 + field.values.has_nulls()]
    field = table.typed_as(Column(label, "category"))
    common = commonest(level_counts(field)[:-1], _MOST_COLOURS)
    places = np.full(field.distinct + 1, len(common))
    places[common] = np.arange(len(common))
    codes = places[field.codes]
    return codes, [*field.levels[common], "(other)"][: codes.max() + 1]
