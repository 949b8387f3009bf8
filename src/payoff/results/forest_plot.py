"""Estimates with their intervals, one under another."""

from collections.abc import Sequence

from payoff.measures.intervals import Estimate
from payoff.results.charts import ACCENT, MUTED, WARM, Axis, Spec, layered, points


def forest_plot(labels: Sequence[str], estimates: Sequence[Estimate], axis: Axis, *, zero: bool = True) -> Spec:
    """With `zero`, a dashed line marks no effect, and an interval that crosses it is grey."""
    lows = [each.value if each.low is None else each.low for each in estimates]
    highs = [each.value if each.high is None else each.high for each in estimates]
    colours = [
        ACCENT if low > 0 or not zero else WARM if high < 0 else MUTED for low, high in zip(lows, highs, strict=True)
    ]
    values = points(label=labels, value=[each.value for each in estimates], low=lows, high=highs, colour=colours)
    shared = {
        "y": {"field": "label", "type": "nominal", "sort": None, "title": None},
        "color": {"field": "colour", "type": "nominal", "scale": None},
    }
    layers: list[Spec] = [
        {
            "data": {"values": values},
            "mark": {"type": "rule", "strokeWidth": 3, "strokeCap": "round"},
            "encoding": {**shared, "x": axis.encoding("low"), "x2": {"field": "high"}},
        },
        {
            "data": {"values": values},
            "mark": {"type": "point", "filled": True, "size": 110, "opacity": 1},
            "encoding": {**shared, "x": axis.encoding("value")},
        },
    ]
    if zero:
        rule = {"type": "rule", "color": "#3c4650", "strokeDash": [4, 4]}
        layers.append({"data": {"values": points(value=[0])}, "mark": rule, "encoding": {"x": axis.encoding("value")}})
    return layered(layers, height=70 + 26 * len(labels))
