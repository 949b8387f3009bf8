"""The shape of an effect, and the decision over two columns."""

import numpy as np

from payoff import words
from payoff.methods.explaining.overview import Boundary, Effect
from payoff.methods.explaining.probing import written
from payoff.models.outcomes import ManyClasses, Outcome, Quantity
from payoff.questions.predict.explain_presenting.scores import score_name, written_score
from payoff.results import charts
from payoff.results.page import Chart

_MOST_CLASSES, _FEWEST_FOR_A_LINE = 6, 4


def most_moved(effect: Effect) -> list[int]:
    """The outputs, from the one that this column moves most."""
    return np.argsort(-np.ptp(effect.means, axis=0), kind="stable").tolist()


def effect_in_words(outcome: Outcome, effect: Effect) -> str:
    output = most_moved(effect)[0]
    labels, means = written(effect.column, effect.values), effect.means[:, output]
    low, high = (f"{written_score(outcome, means[at])} at {labels[at]}" for at in (means.argmin(), means.argmax()))
    return f"from {low} to {high}" + (f", for {outcome.labels[output]}" if isinstance(outcome, ManyClasses) else "")


def effect_chart(outcome: Outcome, effect: Effect) -> Chart:
    column, outputs = effect.column, most_moved(effect)[:_MOST_CLASSES]
    is_line = column.kind == "number" and not column.order and len(effect.values) >= _FEWEST_FOR_A_LINE
    title = "Prediction" if isinstance(outcome, Quantity) else "Chance"
    axis = charts.Axis(title, zero=not is_line) if isinstance(outcome, Quantity) else charts.share_axis(title)
    labels = written(column, effect.values)
    if is_line:
        names = outcome.labels if isinstance(outcome, ManyClasses) else [title]
        lines = {names[output]: (effect.values, effect.means[:, output]) for output in sorted(outputs)}
        digits = ",~r" if any("," in label for label in labels) else "~r"
        spec = charts.line_chart(lines, charts.Axis(column.name, digits, zero=False), axis)
        spec["layer"][0]["encoding"]["color"].setdefault("legend", {"columns": 2})
    else:
        spec = charts.bar_chart(labels, effect.means[:, outputs[0]], axis)
    return Chart(column.name, f"The {score_name(outcome)} runs {effect_in_words(outcome, effect)}.", spec)


def boundary_chart(outcome: Outcome, boundary: Boundary) -> Chart:
    first, second, verdicts = boundary.first, boundary.second, boundary.verdicts
    ones, others = (written(effect.column, effect.values) for effect in (first, second))
    scores = verdicts.predicted.reshape(len(verdicts.choices), -1).max(axis=1)
    cells = charts.points(
        one=[one for one in ones for _ in others],
        other=others * len(ones),
        score=scores,
        shown=[written_score(outcome, score) for score in scores],
        series=[verdicts.labels[choice] if verdicts.labels else "" for choice in verdicts.choices],
    )
    # Levels have the longer labels, which fit only down the side.
    down, across = ("one", "other") if first.column.kind == "category" else ("other", "one")
    titles, sizes = {"one": first.column.name, "other": second.column.name}, {"one": len(ones), "other": len(others)}
    placed = {field: {"field": field, "type": "ordinal", "sort": None, "title": titles[field]} for field in titles}
    encoding: charts.Spec = {
        "x": {**placed[across], "axis": {"labelAngle": 0, "labelOverlap": "greedy", "labelSeparation": 6}},
        "y": {**placed[down], "scale": {"reverse": down == "other" and second.column.kind != "category"}},
        "tooltip": {"field": "shown"},
    }
    made = [verdicts.labels[choice] for choice in np.unique(verdicts.choices)] if verdicts.labels else []
    if len(made) > 1:
        encoding["color"] = charts.colour_by(made)
        if not isinstance(outcome, ManyClasses):
            encoding["color"]["scale"]["range"] = [charts.MUTED, charts.ACCENT]
        shade = {"scale": {"range": [0.45, 1], "zero": False}, "legend": None}
        encoding["opacity"] = {"field": "score", "type": "quantitative", **shade}
        said = "The decision turns where the colour changes. A deeper shade is a higher score."
    else:
        key = {"title": None, "legend": {"format": ",~r" if isinstance(outcome, Quantity) else "~%"}}
        encoding["color"] = {"field": "score", "type": "quantitative", "scale": {"scheme": "teals"}, **key}
        low, high = written_score(outcome, scores.min()), written_score(outcome, scores.max())
        said = f"The {score_name(outcome, int(verdicts.choices[0]))} runs from {low} to {high}."
        said += f' These two alone never turn the decision from "{made[0]}".' if made else ""
    layer = {"data": {"values": cells}, "mark": {"type": "rect", "stroke": "white"}, "encoding": encoding}
    return Chart(
        f"{words.shortened(first.column.name)} against {words.shortened(second.column.name)}",
        f"For a row that is typical in every other column. {said}",
        charts.layered([layer], height=max(90 + 16 * sizes[down], 240)),
    )
