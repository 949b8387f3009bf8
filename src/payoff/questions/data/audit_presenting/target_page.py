"""The part of an audit's page that is about the target."""

from collections.abc import Iterator

import numpy as np

from payoff import words
from payoff.arrays import Floats, Ints
from payoff.measures.bins import BLANK, OTHER, bin_field, written_value
from payoff.methods.auditing.examination import Audit
from payoff.methods.auditing.outcome import Outcome
from payoff.methods.auditing.relations import BINS, Relation
from payoff.methods.auditing.sampling import FEWEST_ROWS_SHOWN
from payoff.methods.auditing.views import binned_plane, binned_trend, boxes_by
from payoff.results import charts, distributions
from payoff.results.distributions import ValueAxis
from payoff.results.page import Bar, Bars, Block, Chart, Section
from payoff.tables.column import Field

_MOST_RANKED, _MOST_RATES, _MOST_BOXES = 15, 9, 3
_FEWEST_VALUES_IN_A_BOX = 8


def leading_relations(audit: Audit, outcome: Outcome) -> list[Relation]:
    """The predictors that say more than chance would, best first."""
    return [each for each in outcome.relations if each.beats_chance and audit.roles[each.name].name == "predictor"]


def target_sections(audit: Audit, outcome: Outcome) -> list[Section]:
    name, leading = outcome.target.column, leading_relations(audit, outcome)
    rates = [_outcome_chart(outcome, each) for each in leading[:_MOST_RATES] if len(each.outcomes.labels) > 1]
    fields = [outcome.history.typed(relation.name) for relation in leading]
    numbers = [field for field in fields if field.is_numeric][: 4 * _MOST_BOXES]
    numbers = [field for field in numbers if audit.profiles[field.name].distinct >= _FEWEST_VALUES_IN_A_BOX]
    numbers = [field for field in numbers if audit.profiles[field.name].top_share < 0.75]
    if outcome.target.kind == "number":
        categories = [field for field in fields if not field.is_numeric]
        closer = [*_target_boxes(outcome, categories[:_MOST_BOXES]), *_trends(outcome, numbers[:_MOST_BOXES])]
    else:
        closer = list(_class_boxes(outcome, numbers[:_MOST_BOXES]))
    intro = "Each column is taken alone. These are patterns in the history, and need not be causes."
    return [
        Section(f"What says most about {name}", [*_ranking(audit, outcome), *rates], intro),
        Section("A closer look", [*closer, *_plane(outcome, numbers)]),
    ]


def _ranking(audit: Audit, outcome: Outcome) -> Iterator[Block]:
    bars = []
    for relation in outcome.relations[:_MOST_RANKED]:
        is_used = audit.roles[relation.name].name == "predictor"
        remark = "" if relation.beats_chance else ", within chance"
        note = f"raw {relation.gain:.3f}{remark if is_used else ', left out'}"
        label, text = words.shortened(relation.name, 60), f"{relation.fair_gain:.3f}"
        bars.append(Bar(label, relation.fair_gain, text, note, highlight=is_used and relation.beats_chance))
    known = f"{'which tenth a row is in by ' if outcome.target.kind == 'number' else ''}{outcome.target.column}"
    sentence = (
        f"It takes {outcome.entropy:.3f} bits to know {known}. Each bar is the bits that a column gives, less "
        "what it would give by chance, since the raw gain flatters a column with many values."
    )
    if bars:
        yield Bars("Information gain", sentence, bars, wide=True)


def _measure(outcome: Outcome) -> charts.Axis:
    target = outcome.target
    if target.kind == "number":
        return charts.Axis(f"Mean {words.shortened(target.column)}")
    return charts.share_axis(words.shortened(f"Share with {target.column} = {target.labels[_main_class(outcome)]}", 50))


def _main_class(outcome: Outcome) -> int:
    return {"number": 0, "two classes": 1}.get(outcome.target.kind, int(outcome.shares.argmax()))


def _outcome_chart(outcome: Outcome, relation: Relation) -> Chart:
    target, by_bin = outcome.target, relation.outcomes
    moving = int(np.ptp(by_bin.values, axis=0).argmax()) if target.kind == "many classes" else _main_class(outcome)
    values = by_bin.values[:, moving]
    order = np.arange(len(values)) if outcome.history.typed(relation.name).is_numeric else np.argsort(-values)
    labels = [words.shortened(by_bin.labels[at], 200) for at in order]
    written = words.rounded if target.kind == "number" else words.percent
    span = _span([(written(values[at]), by_bin.labels[at]) for at in np.argsort(values)])
    if target.kind != "many classes":
        sentence = f"The {'mean' if target.kind == 'number' else 'share'} {span}. The dashed line is the average."
        spec = charts.bar_chart(labels, values[order], _measure(outcome), reference=outcome.average.value)
        return Chart(relation.name, sentence, spec)
    largest = np.sort(np.argsort(-outcome.shares)[: len(charts.PALETTE) - 1])
    series = {words.shortened(target.labels[at], 200): by_bin.values[order, at] for at in largest}
    if len(largest) < len(target.labels):
        series[OTHER] = np.delete(by_bin.values[order], largest, axis=1).sum(axis=1)
    sentence = f"The share with {target.column} = {words.shortened(target.labels[moving])} {span}."
    axis = charts.share_axis(f"Share by {words.shortened(target.column)}")
    return Chart(relation.name, sentence, distributions.share_bars(labels, series, axis, stacked=True))


def _span(ascending: list[tuple[str, str]]) -> str:
    """From figures as written, each with its label."""
    ends = ascending[0], ascending[-1]
    if ends[0][0] == ends[1][0]:
        return f"is about {ends[0][0]} throughout"
    low, high = (
        f"{figure} {label if label in (BLANK, OTHER) else f'({words.shortened(label)})'}" for figure, label in ends
    )
    return f"runs from {low} to {high}"


def _axis(field: Field) -> ValueAxis:
    return ValueAxis(words.shortened(field.name), field.kind == "date")


def _class_boxes(outcome: Outcome, fields: list[Field]) -> Iterator[Chart]:
    target = outcome.target
    for field in fields:
        yield from _box_chart(
            field,
            target.column,
            field.numbers(),
            target.classes,
            [each or OTHER for each in target.labels],
            is_ordered=True,
        )


def _target_boxes(outcome: Outcome, fields: list[Field]) -> Iterator[Chart]:
    target = outcome.target
    for field in fields:
        bins = bin_field(field, BINS, FEWEST_ROWS_SHOWN)
        yield from _box_chart(outcome.history.typed(target.column), field.name, target.truth, bins.places, bins.labels)


def _box_chart(
    field: Field, by: str, values: Floats, places: Ints, labels: list[str], *, is_ordered: bool = False
) -> Iterator[Chart]:
    boxes = boxes_by(values, places, [words.shortened(label, 200) for label in labels])
    if len(boxes) > 1:
        ordered = sorted(boxes, key=lambda label: boxes[label].median)
        span = _span([(written_value(field, boxes[label].median), label) for label in ordered])
        if not is_ordered:
            boxes = {label: boxes[label] for label in reversed(ordered)}
        sentence = f"The median {span}. Each box holds the middle half of its rows."
        yield Chart(f"{field.name} by {by}", sentence, distributions.box_plots(boxes, _axis(field)))


def _trends(outcome: Outcome, fields: list[Field]) -> Iterator[Chart]:
    target = outcome.target
    for field in fields:
        if len(slices := binned_trend(field.numbers(), target.truth)) > 1:
            first, last = (words.rounded(slices[end][1].median) for end in (0, -1))
            sentence = (
                f"The median goes from {first} at the left to {last} at the right. "
                "Each dot is a slice of the rows, on a line through its middle half."
            )
            spec = distributions.binned_scatter(slices, _axis(field), ValueAxis(words.shortened(target.column)))
            yield Chart(f"{target.column} against {field.name}", sentence, spec)


def _plane(outcome: Outcome, fields: list[Field]) -> Iterator[Chart]:
    if len(fields) < 2:
        return
    (x, y), target = fields[:2], outcome.target
    values = target.truth if target.kind == "number" else 1.0 * (target.classes == _main_class(outcome))
    cells = binned_plane(x.numbers(), y.numbers(), values, outcome.weights)
    if len(cells.rows) > 2:
        top = cells.outcome.argmax()
        sentence = (
            f"Each dot is a group of like rows, sized by their number. The outcome is highest where {x.name} is about "
            f"{written_value(x, cells.x[top])} and {y.name} about {written_value(y, cells.y[top])}."
        )
        shade = (_measure(outcome), cells.outcome)
        spec = distributions.shaded_scatter((_axis(x), cells.x), (_axis(y), cells.y), shade, cells.rows)
        yield Chart(f"{x.name} and {y.name} together", sentence, spec)
