"""The top of a hierarchy, with each leaf in the colour of its cluster."""

from collections.abc import Sequence

from payoff.arrays import Floats, Ints
from payoff.results.charts import MUTED, PALETTE, Axis, Spec, colour_by, layered, points


def dendrogram(across: Floats, heights: Floats, sizes: Ints, labels: Ints, names: Sequence[str]) -> Spec:
    """`across` and `heights` hold the four corners of each bracket. Leaf n is at n, with its rows and its label."""
    span = {"domain": [-0.6, len(sizes) - 0.4], "nice": False, "zero": False}
    x = {"field": "x", "type": "quantitative", "axis": None, "scale": span}
    axes = {"x": x, "y": Axis("Ward distance").encoding("y")}
    corners = [
        corner
        for bracket, (xs, ys) in enumerate(zip(across.tolist(), heights.tolist(), strict=True))
        for corner in points(x=xs, y=ys, bracket=[bracket] * 4, step=range(4))
    ]
    path = {"detail": {"field": "bracket", "type": "nominal"}, "order": {"field": "step", "type": "quantitative"}}
    leaves = points(x=range(len(sizes)), y=[0] * len(sizes), rows=sizes.tolist(), series=[names[n] for n in labels])
    colours = {"domain": list(names), "range": [PALETTE[n % len(PALETTE)] for n in range(len(names))]}
    dots = {
        "color": {**colour_by(names), "scale": colours},
        "size": {"field": "rows", "type": "quantitative", "legend": None, "scale": {"range": [20, 220]}},
        "tooltip": [{"field": "series", "title": "Cluster"}, {"field": "rows", "title": "Rows"}],
    }
    return layered(
        [
            {"data": {"values": corners}, "mark": {"type": "line", "color": MUTED}, "encoding": {**axes, **path}},
            {"data": {"values": leaves}, "mark": {"type": "circle", "opacity": 1}, "encoding": {**axes, **dots}},
        ],
        height=280,
    )
