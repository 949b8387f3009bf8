"""Shaded regions as a Result."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.mapping.outlines import simplify
from payoff.methods.mapping.projection import flatten
from payoff.methods.mapping.regions import Joined
from payoff.methods.mapping.shading import shade
from payoff.methods.mapping.values import Shown
from payoff.questions.data.map_presenting import shared
from payoff.questions.data.map_presenting.shared import written
from payoff.results.maps import region_map
from payoff.results.page import Chart, Page, Prose, Section, Tile
from payoff.results.result import Result
from payoff.tables.formats.shapes import Shapes
from payoff.tables.table import Table
from payoff.tables.write import Rows

_LISTED = 60


def present_regions(table: Table, shapes: Shapes, shown: Shown, joined: Joined) -> Result:
    regions, lost = joined.regions, int(joined.unmatched["rows"].sum())
    shaded, empty = regions.drop_nulls("value"), regions.filter(pl.col("rows") == 0)
    title = shown.title(is_combined=bool((regions["rows"] > 1).any()))
    placed, ranked = int(regions["rows"].sum()), shared.rankings(regions, "region")
    tiles = [
        Tile("Regions shaded", f"{shaded.height:,}", f"of {regions.height:,} in {shapes.name}"),
        Tile("Rows matched", f"{placed:,}", f"of {len(table):,}, by {joined.column}"),
    ]
    if shown.is_number:
        first, last = ranked[0].bars[0], ranked[0].bars[-1]
        tiles += [Tile("Highest", first.text, first.label), Tile("Lowest", last.text, last.label)]
        lead = f"runs from {last.text} in {last.label} to {first.text} in {first.label}"
        lead = f"is {first.text} wherever it is known" if first.value == last.value else lead
    else:
        lead = f"is {ranked[0].bars[0].label} in {words.count(ranked[0].bars[0].value, 'region')}"
    unmatched = f"{words.count(lost, 'row')} found no region" if lost else "Every row found its region"
    subject = f"The value for {title}" if title[:1].isdigit() else title if shown.column else "The count of rows"

    def page() -> Page:
        lists = list(_unmatched(joined, empty))
        sections = [
            Section("The regions compared", ranked),
            *([Section("What found no match", lists)] if lists else []),
        ]
        return Page(
            tiles, [_chart(shapes, shown, joined, title)], sections, holds_rows=bool((shaded["rows"] == 1).any())
        )

    counts = {"regions": shaded.height, "rows": placed, "unmatched_rows": lost, "unmatched_regions": empty.height}
    return Result(
        headline=f"{subject} {lead}. Shaded {shaded.height:,} of {words.count(regions.height, 'region')}. {unmatched}.",
        figures={name: Estimate(count) for name, count in counts.items()},
        tables={
            "regions": regions.to_dicts(),
            "unmatched_rows": joined.unmatched.to_dicts(),
            "unmatched_regions": empty.select("key", "name").to_dicts(),
        },
        findings=[*_findings(shapes, shown, joined, empty), *table.all_findings()],
        provenance=shared.provenance(table, shapes),
        row_table=Rows(regions),
        summary=[shared.as_sheet(ranked[0], ["Region", title] if shown.is_number else [title, "Regions"])],
        next_step="Next, shade by another --column, or map some of the rows with --where.",
        out_saves="the map, as report.html",
        page=page,
    )


def _chart(shapes: Shapes, shown: Shown, joined: Joined, title: str) -> Chart:
    values = joined.shapes["value"]
    flat, shading = flatten(shapes, np.empty((0, 2)), values.is_not_null().to_numpy()), shade(values)
    tips = [f"{name}: {written(value)}" for name, value in joined.shapes.select("name", "value").rows()]
    sentence = "Darker is higher." if shown.is_number else "A colour for each value."
    if shading.below_zero:
        sentence = "Orange is below zero and green is not. Darker is further from zero."
    spec = region_map(simplify(flat.rings or shapes.rings), shading, tips)
    return Chart(f"{title}, by region", sentence + shared.framing(flat), spec, wide=True)


def _lost_keys(joined: Joined) -> list[str]:
    keys = joined.unmatched.head(_LISTED).rows()
    return [f"{words.shortened(key or 'a blank')}{f' ({rows:,} rows)' * (rows > 1)}" for key, rows in keys]


def _empty_names(joined: Joined, empty: pl.DataFrame) -> list[str]:
    named = empty.select("key", "name").head(_LISTED).rows()
    return [name if joined.by_place or key in (name, None) else f"{name} ({key})" for key, name in named]


def _unmatched(joined: Joined, empty: pl.DataFrame) -> Iterator[Prose]:
    lost = "Rows" if joined.by_place else f"Values of {joined.column}"
    for title, listed, total in (
        (f"{lost} with no region", _lost_keys(joined), joined.unmatched.height),
        ("Regions with no row", _empty_names(joined, empty), empty.height),
    ):
        if total:
            rest = " All are in result.json." if total > _LISTED else ""
            yield Prose(title, [f"{words.listed(listed, _LISTED, total)}.{rest}"], wide=False)


def _findings(shapes: Shapes, shown: Shown, joined: Joined, empty: pl.DataFrame) -> Iterator[Finding]:
    column, field, regions = joined.column, joined.match.field, joined.regions
    columns = () if joined.by_place else (column,)
    if lost := int(joined.unmatched["rows"].sum()):
        listed = words.listed(_lost_keys(joined), total=joined.unmatched.height)
        cause = f"with no place inside {shapes.name}" if joined.by_place else f"with a {column} that is not in {field}"
        yield Finding("unmatched-rows", f"Left {words.count(lost, 'row')} off the map, {cause}: {listed}.", columns)
    if empty.height:
        listed = words.listed(_empty_names(joined, empty), total=empty.height)
        yield Finding("unmatched-regions", f"No row falls in {words.count(empty.height, 'region')}: {listed}.")
    if blank := regions.filter(pl.col("rows") > 0, pl.col("value").is_null())["name"].to_list():
        yield Finding("blank-regions", f"{shown.column} is blank for {words.listed(blank)}.", (shown.column or "",))
    twins = joined.shapes.filter(pl.col("key").is_duplicated(), pl.col("rows") > 0)["key"].unique(maintain_order=True)
    if len(twins) and not joined.by_place:
        message = (
            f"Several shapes have the same {field}, and are shaded as one region: {words.listed(twins.to_list())}. "
            "If they are different places, name a column of codes with --id."
        )
        yield Finding("shared-keys", message, (column,))
    if undrawn := np.setdiff1d(np.flatnonzero(joined.shapes["rows"].to_numpy()), shapes.rings.shape).tolist():
        names = words.listed(joined.shapes["name"].gather(undrawn).to_list())
        yield Finding("no-outline", f"{shapes.name} has no outline to draw for {names}.")
    matched_to = "the outlines" if joined.by_place else field
    yield Finding("joined", f"Matched {column} to {matched_to} in {shapes.name}.", columns, routine=True)
    if (regions["rows"] > 1).any():
        yield from shared.combining(shown, "a region")
