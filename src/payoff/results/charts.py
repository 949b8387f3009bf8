"""Vega-Lite specifications as plain data. Users' text goes only into data and titles, never into expressions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

ACCENT, MUTED, WARM = "#0b7a75", "#98a2ad", "#d9772b"
PALETTE = (ACCENT, WARM, "#4c63b6", "#b5477d", "#7a9a2e", "#8a63b8", "#2f9fd0", "#8c6a4a")

Spec = dict[str, Any]
Line = tuple[Iterable[float], Iterable[float]]


@dataclass(frozen=True)
class Axis:
    title: str
    # A d3 format, such as "%".
    format: str = ",~r"
    zero: bool = True
    log: bool = False

    def encoding(self, field: str) -> Spec:
        return {
            "field": field,
            "type": "quantitative",
            "title": self.title or None,
            "axis": {"format": self.format, "tickCount": 5},
            "scale": {"type": "log"} if self.log else {"zero": self.zero},
        }


def share_axis(title: str) -> Axis:
    return Axis(title, "~%")


def points(**columns: Iterable[Any]) -> list[dict[str, Any]]:
    """Columns as Vega-Lite's records, with numbers cut to what a chart can show."""
    return [dict(zip(columns, map(_short, row), strict=True)) for row in zip(*columns.values(), strict=True)]


def _short(value: Any) -> Any:
    if isinstance(value, str):
        return value
    return float(f"{value:.6g}") if math.isfinite(value) else None


def layered(layers: Sequence[Spec], height: int = 220) -> Spec:
    return {"width": "container", "height": height, "layer": list(layers)}


def colour_by(names: Sequence[str]) -> Spec:
    scale = {"domain": list(names), "range": list(PALETTE)}
    return {
        "field": "series",
        "type": "nominal",
        "scale": scale,
        "title": None,
        # Long names would run off a narrow chart.
        "legend": None if len(names) < 2 else {"columns": 2, "labelLimit": 120} if len("".join(names)) > 32 else {},
    }


def line_chart(
    lines: Mapping[str, Line], x: Axis, y: Axis, *, reference: Line | None = None, dots: bool = False
) -> Spec:
    """`reference` is a dashed line for what chance, or perfection, would give."""
    axes = {"x": x.encoding("x"), "y": y.encoding("y")}
    values = [{**point, "series": name} for name, (xs, ys) in lines.items() for point in points(x=xs, y=ys)]
    layers = [
        {
            "data": {"values": values},
            "mark": {"type": "line", "strokeWidth": 2.2, "point": dots},
            "encoding": {**axes, "color": colour_by(list(lines))},
        }
    ]
    if reference is not None:
        dashed = {"type": "line", "color": MUTED, "strokeDash": [4, 4], "strokeWidth": 1.3}
        layers.insert(0, {"data": {"values": points(x=reference[0], y=reference[1])}, "mark": dashed, "encoding": axes})
    return layered(layers)


def bar_chart(labels: Sequence[str], values: Iterable[float], axis: Axis, *, reference: float | None = None) -> Spec:
    """Bars lie on their side, in the order given, so that their labels can be read."""
    layers: list[Spec] = [
        {
            "data": {"values": points(label=labels, value=values)},
            "mark": {"type": "bar", "color": ACCENT, "cornerRadiusEnd": 2, "tooltip": True},
            "encoding": {
                "y": {"field": "label", "type": "nominal", "sort": None, "title": None, "scale": {"paddingInner": 0.3}},
                "x": axis.encoding("value"),
            },
        }
    ]
    if reference is not None:
        rule = {"type": "rule", "color": "#3c4650", "strokeDash": [4, 4]}
        layers.append(
            {"data": {"values": points(value=[reference])}, "mark": rule, "encoding": {"x": axis.encoding("value")}}
        )
    return layered(layers, height=45 + 22 * len(labels))


def profit_curve(x: Axis, y: Axis) -> Spec:
    """An empty curve, which assets/stakes.js fills and refills."""
    axes = {"x": {**x.encoding("rows"), "scale": {"nice": False}}, "y": y.encoding("profit")}

    def layer(data: str, **mark: Any) -> Spec:
        return {"data": {"name": data}, "mark": mark, "encoding": axes}

    placed = {setting: {"expr": f"datum.{setting}"} for setting in ("align", "dx", "dy")}
    label = layer("chosen", type="text", fontWeight=700, fontSize=13, color="#16202a", **placed)
    return layered(
        [
            layer("taken", type="area", color=ACCENT, opacity=0.12),
            layer("random", type="line", color=MUTED, strokeDash=[4, 4], strokeWidth=1.3),
            layer("curve", type="line", color=MUTED, strokeWidth=2),
            layer("taken", type="line", color=ACCENT, strokeWidth=2.6),
            layer("chosen", type="point", filled=True, size=110, color=WARM, opacity=1),
            {**label, "encoding": {**axes, "text": {"field": "label"}}},
        ],
        height=235,
    )
