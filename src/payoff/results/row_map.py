"""A map of rows in two dimensions."""

from collections.abc import Sequence

import numpy as np

from payoff.arrays import Floats, Ints
from payoff.chance import random_stream
from payoff.results.charts import ACCENT, MUTED, PALETTE, Axis, Spec, colour_by, layered, points

MOST_DOTS = 1500
_FEWEST_OF_A_LABEL = 20


def row_map(
    places: Floats, x: str, y: str, labels: Ints | None = None, names: Sequence[str] = (), *, grey: str | None = None
) -> Spec:
    """A dot for each of a sample of rows. `labels` are places in `names`; the name `grey` is drawn faint, behind."""
    order = random_stream(0, "row map").permutation(len(places))
    shown = order[:MOST_DOTS]
    encoding = {"x": Axis(x, zero=False).encoding("x"), "y": Axis(y, zero=False).encoding("y")}
    series = {}
    if labels is not None:
        shuffled = labels[order]
        # A small group must not vanish from the sample.
        shown = np.unique(
            np.concatenate([shown, *(order[shuffled == n][:_FEWEST_OF_A_LABEL] for n in range(len(names)))])
        )
        # Later dots cover earlier ones, so grey goes first and small groups last.
        is_small = np.bincount(labels[shown]) <= _FEWEST_OF_A_LABEL
        depths = [0 if names[label] == grey else 1 + is_small[label] for label in labels[shown]]
        shown = shown[np.argsort(depths, kind="stable")]
        series = {"series": [names[label] for label in labels[shown]]}
        coloured = [name for name in names if name != grey]
        colours = [MUTED if name == grey else PALETTE[coloured.index(name) % len(PALETTE)] for name in names]
        encoding["color"] = {**colour_by(names), "scale": {"domain": list(names), "range": colours}}
    dots = points(x=places[shown, 0].tolist(), y=places[shown, 1].tolist(), **series)
    mark = {"type": "circle", "color": ACCENT, "size": 24 if len(shown) > 300 else 50, "opacity": 0.65}
    return layered([{"data": {"values": dots}, "mark": mark, "encoding": encoding}], height=300)
