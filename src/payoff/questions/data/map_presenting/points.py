"""Plotted points as a Result."""

import numpy as np
import polars as pl

from payoff import words
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.mapping.outlines import simplify
from payoff.methods.mapping.places import Places, as_dots
from payoff.methods.mapping.projection import flatten
from payoff.methods.mapping.shading import shade
from payoff.methods.mapping.values import Shown
from payoff.questions.data.map_presenting import shared
from payoff.results.maps import point_map
from payoff.results.page import Chart, Page, Section, Tile
from payoff.results.result import Result
from payoff.tables.formats.shapes import Shapes
from payoff.tables.table import Table


def present_points(table: Table, shapes: Shapes | None, shown: Shown, places: Places, label: str | None) -> Result:
    names, flat = places.labels, flatten(shapes, places.degrees)
    dots, placed = as_dots(flat.points, shown, places.rows, names), len(places.rows)
    if not dots["value"].count():
        raise InputError(f"{shown.column} is blank in every row that has a place. Name another with --column.")
    is_merged = dots.height < placed
    title = shown.title(is_combined=is_merged)
    each = pl.DataFrame({"name": names, "value": shown.values})[places.rows]
    ranked = shared.rankings(each, "row") if shown.column else []

    findings = list(shared.combining(shown, "a dot")) if is_merged else []
    if len(places.unplaced):
        message = (
            f"Left {words.count(len(places.unplaced), 'row')} off the map, where {words.listed(places.columns)} are "
            f"blank, out of range or both 0: {table.locate(places.unplaced)}."
        )
        findings.append(Finding("unmatched-rows", message, places.columns))
    if flat.rings is not None:
        low, high = flat.rings.points.min(0), flat.rings.points.max(0)
        if len(outside := places.rows[((flat.points < low - 20) | (flat.points > high + 20)).any(1)]):
            message = f"Beyond the edge of the shapes: {table.locate(outside)}. Check for a swap or a lost minus sign."
            findings.append(Finding("outside-shapes", message, places.columns))

    def page() -> Page:
        tips = [
            (name if rows == 1 else f"{rows:,} rows") + (f": {shared.written(value)}" if shown.column else "")
            for name, value, rows in dots.select("name", "value", "rows").rows()
        ]
        shading = shade(dots["value"]) if shown.column else None
        spec = point_map(dots.with_columns(tip=pl.Series(tips)), flat.rings and simplify(flat.rings), shading)
        sentence = "Rows close together share a dot, and a larger dot has more." if is_merged else "A dot is a row."
        chart = Chart(f"{title}, by place", f"{sentence}{shared.framing(flat)}", spec, wide=True)
        north, east = (_between(np.sort(axis)[[0, -1]].tolist()) for axis in places.degrees.T[::-1])
        tiles = [
            Tile("Rows plotted", f"{placed:,}", f"of {len(table):,}"),
            Tile("Latitude", north),
            Tile("Longitude", east),
        ]
        return Page(tiles, [chart], [Section("The rows compared", ranked)] if ranked else [], holds_rows=True)

    headline = f"Plotted {placed:,} of {words.count(len(table), 'row')} by {words.listed(places.columns)}."
    header = [label or "Row", str(shown.column)] if shown.is_number else [shown.column or "", "Rows"]
    if ranked:
        first = ranked[0].bars[0]
        lead = "The highest {} is {}, at {}." if shown.is_number else "The most common {0} is {2}, with {1}."
        headline += " " + lead.format(shown.column, first.text, first.label)
    further = "Next, add --shade to total by region." if shapes else "Next, give a file of shapes to draw borders."
    return Result(
        headline=headline,
        figures={"rows": Estimate(placed), "unmatched_rows": Estimate(len(places.unplaced))},
        tables={"unmatched_rows": [{"row": row + 1} for row in places.unplaced.tolist()]},
        findings=[*findings, *table.all_findings()],
        provenance=shared.provenance(table, shapes),
        summary=[shared.as_sheet(bars, header) for bars in ranked],
        next_step=further,
        out_saves="the map, as report.html",
        page=page,
    )


def _between(ends: list[float]) -> str:
    return " to ".join(f"{end:.2f}" for end in ends)
