"""Charts of how values are spread, alone and against one another. They are given summaries, never rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from payoff.results.charts import ACCENT, MUTED, WARM, Axis, Spec, colour_by, layered, points

if TYPE_CHECKING:
    from payoff.measures.spread import Box, Spread

_INK, _PALE = "#16202a", "#a9c4c6"
_MILLISECONDS_A_DAY = 86_400_000
# Thousands are marked from 10,000 up, which leaves years alone.
_GROUPED = "abs(datum.value) < 1e4 ? datum.label : format(datum.value, ',')"
_BOX_PARTS = ("low", "q1", "median", "q3", "high")


@dataclass(frozen=True)
class ValueAxis:
    """An axis in a column's own values: numbers, or days since 1970."""

    title: str = ""
    is_date: bool = False

    def placed(self, **columns: Iterable[float]) -> list[Spec]:
        # Six digits would blur large values that lie close together.
        unit = _MILLISECONDS_A_DAY if self.is_date else 1
        rows = zip(*columns.values(), strict=True)
        return [{key: float(f"{unit * value:.11g}") for key, value in zip(columns, row, strict=True)} for row in rows]

    def encoding(self, field: str, domain: Sequence[float] | None = None) -> Spec:
        scale: Spec = {"type": "utc"} if self.is_date else {"zero": False}
        if domain is not None:
            scale |= {**self.placed(domainMin=domain[:1], domainMax=domain[1:])[0], "nice": False}
        axis = {"tickCount": 4, "labelFlush": True, "labelSeparation": 6} | (
            {} if self.is_date else {"format": "~r", "labelExpr": _GROUPED}
        )
        kind = "temporal" if self.is_date else "quantitative"
        return {"field": field, "type": kind, "title": self.title or None, "scale": scale, "axis": axis}


def _layer(values: list[Spec], mark: Spec, **encoding: Spec) -> Spec:
    return {"data": {"values": values}, "mark": mark, "encoding": encoding}


def _joined(*columns: list[Spec]) -> list[Spec]:
    return [{key: value for part in row for key, value in part.items()} for row in zip(*columns, strict=True)]


def _box_points(boxes: Iterable["Box"], axis: ValueAxis) -> list[Spec]:
    boxes = list(boxes)
    return axis.placed(**{part: [getattr(box, part) for box in boxes] for part in _BOX_PARTS})


def _box_layers(values: list[Spec], x: Spec, y: Spec, size: int) -> list[Spec]:
    def layer(start: str, end: str | None, **mark: object) -> Spec:
        ends = {"x": {**x, "field": start}} | ({"x2": {"field": end}} if end else {})
        return _layer(values, {"clip": True, **mark}, **ends, y=y)

    return [
        layer("low", "high", type="rule", color=_INK),
        layer("q1", "q3", type="bar", color=_PALE, height=size),
        layer("median", None, type="tick", color=_INK, size=size, thickness=2, opacity=1, orient="vertical"),
    ]


def histogram_with_box(spread: "Spread", axis: ValueAxis) -> Spec:
    """The box plot runs above the bars, with its outliers as dots."""
    x, top = axis.encoding("from", (spread.edges[0], spread.edges[-1])), {"value": 7}
    x["axis"]["grid"] = False
    # The first layer sets the scale and the axis for all.
    same_x = {"field": "from", "type": x["type"]}
    bars = _joined(axis.placed(**{"from": spread.edges[:-1], "to": spread.edges[1:]}), points(rows=spread.counts))
    y = {
        **Axis("").encoding("rows"),
        "scale": {"domain": [0, 1.25 * int(spread.counts.max())], "nice": False},
        "axis": {"labelExpr": "format(datum.value, '~s')", "tickCount": 3, "tickMinStep": 1},
    }
    mark = {"type": "rect", "color": ACCENT, "stroke": "#fff", "strokeWidth": 0.5}
    layers = [
        _layer([bar for bar in bars if bar["rows"]], mark, x=x, x2={"field": "to"}, y=y, y2={"datum": 0}),
    ]
    if spread.box.q1 < spread.box.q3:
        layers += _box_layers(_box_points([spread.box], axis), same_x, top, 11)
    if len(spread.outlier_marks):
        dots = {"type": "circle", "color": WARM, "size": 18, "opacity": 0.9}
        layers.append(_layer(axis.placed(**{"from": spread.outlier_marks}), dots, x=same_x, y=top))
    return layered(layers, height=150)


def _label_axis() -> Spec:
    return {"field": "label", "type": "nominal", "sort": None, "title": None, "scale": {"paddingInner": 0.3}}


def box_plots(boxes: Mapping[str, "Box"], axis: ValueAxis) -> Spec:
    values = _joined(_box_points(boxes.values(), axis), points(label=boxes))
    return layered(_box_layers(values, axis.encoding("low"), _label_axis(), 16), height=70 + 26 * len(boxes))


def binned_scatter(slices: Sequence[tuple[float, "Box"]], x: ValueAxis, y: ValueAxis) -> Spec:
    """A dot at each slice's median, on a line through its middle half."""
    values = _joined(x.placed(x=[place for place, _ in slices]), _box_points((box for _, box in slices), y))
    across = x.encoding("x")
    line, dot = {"type": "rule", "color": _PALE, "strokeWidth": 2}, {"type": "circle", "color": ACCENT, "opacity": 1}
    return layered(
        [
            _layer(values, line, x=across, y=y.encoding("q1"), y2={"field": "q3"}),
            _layer(values, {**dot, "size": 55}, x=across, y=y.encoding("median")),
        ]
    )


def shaded_scatter(
    x: tuple[ValueAxis, Iterable[float]],
    y: tuple[ValueAxis, Iterable[float]],
    shade: tuple[Axis, Iterable[float]],
    rows: Iterable[int],
) -> Spec:
    """A dot for each cell of a grid, sized by its rows and shaded by its outcome."""
    values = _joined(x[0].placed(x=x[1]), y[0].placed(y=y[1]), points(shade=shade[1], rows=rows))
    colour = {
        "field": "shade",
        "type": "quantitative",
        "title": shade[0].title,
        "scale": {"range": ["#dcebea", ACCENT, "#062f2d"]},
        "legend": {"format": shade[0].format, "gradientThickness": 8, "titleFontWeight": 400, "tickCount": 4},
    }
    size = {"field": "rows", "type": "quantitative", "legend": None, "scale": {"range": [25, 320]}}
    mark = {"type": "circle", "opacity": 1, "stroke": MUTED, "strokeWidth": 0.5}
    layer = _layer(values, mark, x=x[0].encoding("x"), y=y[0].encoding("y"), color=colour, size=size)
    return layered([layer], height=300)


def share_bars(labels: Sequence[str], series: Mapping[str, Iterable[float]], axis: Axis, *, stacked: bool) -> Spec:
    """Several shares for each label, end to end or side by side."""
    values = [
        {**point, "series": name, "order": order}
        for order, (name, shares) in enumerate(series.items())
        for point in points(label=labels, value=shares)
    ]
    placing = {"order": {"field": "order"}} if stacked else {"yOffset": {"field": "order"}}
    layer = _layer(
        values, {"type": "bar"}, x=axis.encoding("value"), y=_label_axis(), color=colour_by(list(series)), **placing
    )
    return layered([layer], height=75 + 6 * len(series) + 24 * len(labels))
