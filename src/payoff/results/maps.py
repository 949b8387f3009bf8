"""Maps as Vega-Lite specifications. They are drawn from flat coordinates, so the page projects nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.methods.mapping.shading import Shading
from payoff.results.charts import ACCENT, PALETTE, Spec
from payoff.tables.formats.shapes import Rings

_GAINS = ("#d7efe6", "#a3d9c9", "#68bcab", "#2f9a8e", "#0b726e", "#08474d")
_LOSSES = ("#fbe3cd", "#f4c197", "#e89b5a", "#d9772b", "#ad5616", "#7a3a0c")
_BLANK, _LAND, _BORDER = "#d5d8dc", "#f1f3f4", "#aab3bb"
# Past this, shapes of one shade are drawn together, with no name under the pointer.
MOST_NAMED_SHAPES = 4000


def region_map(rings: Rings, shading: Shading, tips: Sequence[str]) -> Spec:
    if len(tips) > MOST_NAMED_SHAPES:
        groups, tips = shading.shades[rings.shape], [*shading.labels, "No value"]
        about = [{"shade": shade, "tip": tip} for shade, tip in enumerate(tips)]
    else:
        groups = rings.shape
        about = [{"shade": shade, "tip": tip} for shade, tip in zip(shading.shades.tolist(), tips, strict=True)]
    border = float(np.clip(8 / np.sqrt(len(rings.sizes)), 0.05, 0.8).round(2))
    layer = {
        "data": _topology(rings, groups, about),
        "mark": {"type": "geoshape", "stroke": "#fff", "strokeWidth": border, "strokeJoin": "round"},
        **_coloured(shading, "properties.", _GAINS),
    }
    return _framed([layer], rings.points)


def point_map(dots: pl.DataFrame, rings: Rings | None, shading: Shading | None) -> Spec:
    """`dots` has x, y, rows and tip."""
    size = float(np.clip(2500 / np.sqrt(dots.height), 22, 130))
    values = dots.select("x", "y", "tip", area=(size * (pl.col("rows") / pl.col("rows").max()).sqrt()).clip(9).round())
    layer: Spec = {"encoding": {"tooltip": {"field": "tip"}}}
    if shading is not None:
        # The palest shade would be lost as a dot.
        layer = _coloured(shading, "", ("#b5dfcf", "#86cbb8", "#55b1a1", "#258f86", "#0b6a68", "#073c43"))
        values = values.with_columns(shade=pl.Series(shading.shades))
    layer["data"] = {"values": values.to_dicts()}
    layer["mark"] = {"type": "circle", "color": ACCENT, "opacity": 0.85}
    layer["encoding"] |= {
        "longitude": {"field": "x", "type": "quantitative"},
        "latitude": {"field": "y", "type": "quantitative"},
        "size": {"field": "area", "type": "quantitative", "scale": None},
    }
    points = dots.select("x", "y").to_numpy().astype(float)
    if rings is None:
        return _framed([layer], points)
    land = {"type": "geoshape", "fill": _LAND, "stroke": _BORDER, "strokeWidth": 0.5}
    behind = {"data": _topology(rings, np.zeros_like(rings.shape), [{}]), "mark": land}
    return _framed([behind, layer], np.concatenate([rings.points, points]))


def _framed(layers: list[Spec], points: Floats) -> Spec:
    # The margin keeps dots at the edge whole, and gives a lone one a frame.
    (left, bottom), (right, top) = (points.min(0) - 40).tolist(), (points.max(0) + 40).tolist()
    frame = {"type": "Feature", "geometry": {"type": "MultiPoint", "coordinates": [[left, bottom], [right, top]]}}
    tall = f"clamp(containerSize()[0] * {(top - bottom) / (right - left):.2f} + 90, 240, 560)"
    return {
        "width": "container",
        "params": [{"name": "height", "expr": tall}],
        "projection": {"type": "identity", "reflectY": True, "fit": frame},
        "layer": layers,
    }


def _coloured(shading: Shading, within: str, ramp: Sequence[str]) -> Spec:
    size, below = len(shading.labels), shading.below_zero
    colours = list(PALETTE[:size]) if below is None else _steps(_LOSSES, below)[::-1] + _steps(ramp, size - below)
    labels = [words.shortened(label) for label in shading.labels]
    if (shading.shades == size).any():
        labels, colours = [*labels, "No value"], [*colours, _BLANK]
    # A zero-width space keeps two labels apart that would otherwise read the same.
    labels = [label + "\u200b" * labels[:place].count(label) for place, label in enumerate(labels)]
    names = {"data": {"values": [{"n": n, "label": label} for n, label in enumerate(labels)]}, "key": "n"}
    room = 34 + 6 * max(map(len, labels))
    legend = {"columns": {"expr": f"max(1, floor(containerSize()[0] / {room}))"}, "labelLimit": 260}
    scale = {"domain": labels, "range": colours}
    return {
        "transform": [{"lookup": f"{within}shade", "from": {**names, "fields": ["label"]}}],
        "encoding": {
            "color": {"field": "label", "type": "nominal", "scale": scale, "title": None, "legend": legend},
            "tooltip": {"field": f"{within}tip", "type": "nominal"},
        },
    }


def _steps(ramp: Sequence[str], count: int) -> list[str]:
    return [ramp[3]] if count == 1 else [ramp[round(place)] for place in np.linspace(0, len(ramp) - 1, count)]


def _topology(rings: Rings, groups: Ints, about: Sequence[dict[str, Any]]) -> Spec:
    """TopoJSON, whose steps from point to point are short. Winding alone makes a hole, so a group is one polygon."""
    points, starts = rings.points.astype(np.int64), rings.starts
    steps = (points - np.roll(points, 1, axis=0)).tolist()
    firsts, closings = points[starts].tolist(), (points[starts] - points[starts + rings.sizes - 1]).tolist()
    arcs, members = [], dict[int, list[list[int]]]()
    for ring, (start, size, group) in enumerate(np.column_stack([starts, rings.sizes, groups]).tolist()):
        arcs.append([firsts[ring], *steps[start + 1 : start + size], closings[ring]])
        members.setdefault(group, []).append([ring])
    # Large shapes go first, so that none hides a small one that it overlaps.
    areas = np.bincount(groups, rings.areas())
    geometries = [
        {"type": "Polygon", "arcs": members[group], "properties": about[group]}
        for group in sorted(members, key=lambda group: -areas[group])
    ]
    topology = {
        "type": "Topology",
        "transform": {"scale": [1, 1], "translate": [0, 0]},
        "arcs": arcs,
        "objects": {"shapes": {"type": "GeometryCollection", "geometries": geometries}},
    }
    return {"values": topology, "format": {"type": "topojson", "feature": "shapes"}}
