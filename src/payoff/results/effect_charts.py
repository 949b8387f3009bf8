"""Charts that show whether a causal design holds."""

from collections.abc import Iterable, Mapping, Sequence

from payoff.measures.intervals import Estimate
from payoff.results.charts import ACCENT, MUTED, Axis, Line, Spec, colour_by, layered, points


def rules(channel: str, axis: Axis, places: Iterable[float]) -> Spec:
    dashed = {"type": "rule", "color": MUTED, "strokeDash": [4, 4], "strokeWidth": 1.3}
    return {"data": {"values": points(at=places)}, "mark": dashed, "encoding": {channel: axis.encoding("at")}}


def _series(lines: Mapping[str, Line]) -> Spec:
    return {"values": [{**point, "series": name} for name, (xs, ys) in lines.items() for point in points(x=xs, y=ys)]}


def overlap_chart(edges: Sequence[float], counts: Mapping[str, Iterable[float]], x: Axis) -> Spec:
    """Histograms laid over each other."""
    values = [
        {**point, "series": name, "floor": 0}
        for name, heights in counts.items()
        for point in points(start=edges[:-1], end=edges[1:], rows=heights)
    ]
    # Logarithms keep a few like rows in sight beside thousands of unlike ones.
    ticks = {"values": [0, *(10**power for power in range(1, 9))], "format": ",d"}
    y = {**Axis("Rows (log scale)").encoding("rows"), "scale": {"type": "symlog"}, "axis": ticks}
    place = {"x": x.encoding("start"), "x2": {"field": "end"}, "y": y, "y2": {"field": "floor"}}
    encoding = {**place, "color": colour_by(list(counts))}
    return layered([{"data": {"values": values}, "mark": {"type": "rect", "opacity": 0.6}, "encoding": encoding}])


def dot_chart(labels: Sequence[str], series: Mapping[str, Iterable[float]], axis: Axis, marks: Sequence[float]) -> Spec:
    """A line for each label, with a dot for each series."""
    values = [{**point, "series": name} for name, xs in series.items() for point in points(label=labels, x=xs)]
    y = {"field": "label", "type": "nominal", "sort": None, "title": None, "axis": {"grid": True}}
    dots = {
        "data": {"values": values},
        "mark": {"type": "point", "filled": True, "size": 70, "opacity": 0.9, "tooltip": True},
        "encoding": {"x": axis.encoding("x"), "y": y, "color": colour_by(list(series))},
    }
    return layered([rules("x", axis, marks), dots], height=80 + 20 * len(labels))


def interval_chart(estimates: Mapping[float, Estimate], x: Axis, y: Axis, marks: Sequence[float] = ()) -> Spec:
    """Dots with their intervals, over a line at zero."""
    each = estimates.values()
    lows, highs = ([float(getattr(estimate, end)) for estimate in each] for end in ("low", "high"))
    data = {"values": points(x=estimates, y=[estimate.value for estimate in each], low=lows, high=highs)}
    across = {**x.encoding("x"), "scale": {"zero": False, "nice": False, "padding": 16}}
    if all(isinstance(place, int) for place in estimates):
        across["axis"] = {"format": "d", "tickMinStep": 1}
    whiskers = {"x": across, "y": y.encoding("low"), "y2": {"field": "high"}}
    dot = {"type": "point", "filled": True, "size": 60, "color": ACCENT, "opacity": 1, "tooltip": True}
    return layered(
        [
            {"data": data, "mark": {"type": "rule", "color": ACCENT, "strokeWidth": 1.6}, "encoding": whiskers},
            {"data": data, "mark": dot, "encoding": {"x": across, "y": y.encoding("y")}},
            rules("y", y, [0]),
            {**rules("x", x, marks), "encoding": {"x": {**across, "field": "at"}}},
        ]
    )


def period_chart(periods: Sequence[str], lines: Mapping[str, Iterable[float]], starts: Sequence[str], y: Axis) -> Spec:
    """Lines over named periods, with a rule at each start."""
    values = [{**point, "series": name} for name, ys in lines.items() for point in points(period=periods, y=ys)]
    labels = {"labelAngle": 0, "values": list(periods[:: len(periods) // 7 + 1]), "labelOverlap": True}
    x = {"field": "period", "type": "ordinal", "scale": {"domain": list(periods)}, "title": None, "axis": labels}
    line = {
        "data": {"values": values},
        "mark": {"type": "line", "strokeWidth": 2.2, "point": len(periods) <= 40},
        "encoding": {"x": x, "y": y.encoding("y"), "color": colour_by(list(lines))},
    }
    return layered([{**rules("x", y, []), "data": {"values": points(period=starts)}, "encoding": {"x": x}}, line])


def jump_chart(dots: Mapping[str, Line], lines: Mapping[str, Line], cutoff: float, x: Axis, y: Axis) -> Spec:
    encoding = {"x": x.encoding("x"), "y": y.encoding("y"), "color": colour_by(list(dots))}
    return layered(
        [
            rules("x", x, [cutoff]),
            {"data": _series(dots), "mark": {"type": "point", "filled": True, "size": 40}, "encoding": encoding},
            {"data": _series(lines), "mark": {"type": "line", "strokeWidth": 2.6}, "encoding": encoding},
        ]
    )
