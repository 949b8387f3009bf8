"""The page of `anomalies`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from payoff import words
from payoff.measures.intervals import Estimate
from payoff.methods.patterns.anomalies.known import KnownCases
from payoff.methods.patterns.anomalies.screening import Screening
from payoff.methods.patterns.levels import commonest, level_counts, level_name, level_shares
from payoff.models.patterns.anomaly_context import ERAS
from payoff.models.patterns.anomaly_reasons import label, usual_range
from payoff.models.patterns.anomaly_terms import Category, Profile
from payoff.results import charts
from payoff.results.page import Bar, Bars, Block, Chart, Page, Section, Sheet, Tile, sheet
from payoff.tables.dates import written_date

Records = Sequence[Mapping[str, Any]]
_MOST_BARS, _MOST_LEVELS = 8, 3
_CYCLES = {"none": "group", "trend": "trend", "weekday and hour": "hour"}


def anomaly_page(
    screening: Screening, cases: KnownCases | None, figures: Mapping[str, Estimate], tables: Mapping[str, Records]
) -> Page:
    combinations = sum(cause["rows"] for cause in tables["causes"] if cause["kind"] == "combination")
    tiles = [
        Tile("To review", f"{len(screening.top):,}", f"{words.percent(screening.model.share)} of rows"),
        Tile("Odd values", f"{sum(each['rows'] for each in tables['causes']) - combinations:,}", "rare or far out"),
        Tile("Odd combinations", f"{combinations:,}", "values that seldom go together"),
    ]
    if cases and cases.lift:
        tiles.append(Tile("Lift", f"{words.number(cases.lift.value, 2)}×", f"95%: {cases.lift.span(2)}"))  # noqa: RUF001
    lead: list[Block] = [_fall(screening), *([_causes(tables["causes"])] if tables["causes"] else [])]
    sections = [
        Section("What to check first", [_oddest(tables["oddest"], screening.described.identifier)]),
        *([_known(cases, figures, tables["known_cases"])] if cases else []),
        *([Section("Where the odd rows are", blocks)] if (blocks := _whereabouts(screening)) else []),
        Section("What is typical", [_typical(screening)]),
    ]
    return Page(tiles, lead, sections, holds_rows=True)


def _oddest(records: Records, identifier: str | None) -> Sheet:
    columns: dict[str, Callable[[Mapping[str, Any]], object]] = {
        "Row": lambda row: row.get("id") or row["place"].replace(" ", "\N{NO-BREAK SPACE}", 1),
        "Anomaly": lambda row: f"{row['anomaly']:.1f}",
        "Reason": lambda row: words.shortened(row["reason"], 300),
    }
    if "known_case" in records[0]:
        columns["Known case"] = lambda row: {True: "yes", False: "no"}.get(row["known_case"])
    named = f" Rows are named by {identifier}." if identifier else ""
    return sheet("The oddest rows", f"A higher anomaly is odder.{named}", records, columns)


def _fall(screening: Screening) -> Chart:
    scores = np.sort(screening.judged.scores)[::-1]
    ranks = np.unique(np.geomspace(1, len(scores), 80).round().astype(int))
    threshold = screening.model.threshold
    spec = charts.line_chart(
        {"Anomaly": (ranks, scores[ranks - 1])},
        charts.Axis("Rank, oddest first", log=True),
        charts.Axis("Anomaly"),
        reference=([1, len(scores)], [threshold] * 2),
    )
    for layer in spec["layer"]:
        layer["encoding"]["x"]["scale"]["nice"] = False
    sentence = (
        f"The oddest row scores {scores[0]:.1f} and a typical one {np.median(scores):.1f}. The list ends at the "
        f"dashed line, {threshold:.1f}. Every table has an oddest row: look for those that stand clear of the slope."
    )
    return Chart("How far they stand out", sentence, spec)


def _causes(causes: Records) -> Bars:
    bars = [Bar(" with ".join(each["columns"]), each["rows"], f"{each['rows']:,}") for each in causes[:_MOST_BARS]]
    return Bars("What makes them odd", "The rows to review, by the columns in their first reason.", bars)


def _known(cases: KnownCases, figures: Mapping[str, Estimate], depths: Records) -> Section:
    shares = np.linspace(0, 0.2, 81)
    lines = {"This ranking": (shares, cases.ours.recall_at(shares))}
    ours, chance = figures["average_precision"].value, cases.ours.base_rate
    sentence = f"Average precision is {ours:.2f}, against {chance:.2g} by chance (dashed)"
    columns: dict[str, Callable[[Mapping[str, Any]], object]] = {
        "Oddest": lambda row: words.percent(row["share"]),
        "Rows": lambda row: f"{row['rows']:,}",
        "Precision": lambda row: words.percent(row["precision"]),
        "Found": lambda row: words.percent(row["recall"]),
        "Lift": lambda row: f"{row['lift']:.1f}",
    }
    if cases.simple:
        lines["Simple check"] = (shares, cases.simple.recall_at(shares))
        simple = figures["baseline_average_precision"].value
        sentence += f" and {simple:.2f} for a simple check, which ranks by the number furthest from its mean"
        columns["Simple lift"] = lambda row: f"{row['baseline_lift']:.1f}"
    axes = charts.share_axis("Rows reviewed"), charts.share_axis("Known cases found")
    blocks: list[Block] = [
        Chart("Cases found", f"{sentence}.", charts.line_chart(lines, *axes, reference=([0, 0.2], [0, 0.2]))),
        sheet("How deep to go", "Precision is the share of these rows that are cases.", depths, columns, wide=False),
    ]
    return Section("Against the known cases", blocks, f"The column {cases.target.column} took no part in the ranking.")


def _whereabouts(screening: Screening) -> list[Block]:
    context, cells, top = screening.model.context, screening.judged.cells, screening.top
    blocks: list[Block] = []
    if context.group:
        field = cells.fields[context.group.name]
        sizes, odd = level_counts(field), level_counts(field, top)
        most = commonest(odd, _MOST_BARS)
        bars = [Bar(level_name(field, at), odd[at], f"{odd[at]:,} of {sizes[at]:,}") for at in most]
        blocks.append(Bars(f"By {label(context.group)}", "The groups with the most rows to review.", bars))
    if context.time:
        written, eras = written_date if context.time.kind == "date" else words.number, cells.setting.places("trend")
        bars = []
        for era in np.unique(eras[eras < ERAS]):
            times, found = cells.setting.times[eras == era], int((eras[top] == era).sum())
            bars.append(Bar(f"{written(times.min())} to {written(times.max())}", found, f"{found:,} of {len(times):,}"))
        blocks.append(Bars(f"Over {label(context.time)}", "The rows to review in each period.", bars))
    return blocks


def _typical(screening: Screening) -> Sheet:
    cells, model = screening.judged.cells, screening.model
    linked = [cells.columns_of(term) for term in model.terms[len(model.profiles) :]]

    def usual(profile: Profile) -> str:
        if not isinstance(profile, Category):
            return usual_range(profile)
        shares = level_shares(field := cells.fields[profile.column.name])
        most = commonest(shares, _MOST_LEVELS)
        return ", ".join(f"{words.shortened(level_name(field, at))} ({words.percent(shares[at])})" for at in most)

    def partners(profile: Profile) -> str:
        others = (each for columns in linked if profile.column in columns for each in columns if each != profile.column)
        return words.listed(list(dict.fromkeys(map(label, others))), 3)

    def varies(profile: Profile) -> str:
        effects = () if isinstance(profile, Category) or not profile.norm else profile.norm.effects
        return words.listed(list(dict.fromkeys(_CYCLES.get(effect.cycle, effect.cycle) for effect in effects)))

    columns: dict[str, Callable[[Profile], object]] = {
        "Column": lambda profile: profile.column.name,
        "Usually": usual,
        "Checked against": partners,
        **({"Varies by": varies} if model.context.columns else {}),
    }
    return sheet("Each column", "A number's usual range holds nine rows in ten.", model.profiles, columns)
