"""What `--by` shows, for a decision and for a score."""

from collections.abc import Callable
from typing import Any

from payoff import words
from payoff.findings import Finding
from payoff.methods.deciding.by_group import Group, Treatment
from payoff.results.page import Bar, Bars, Block, Sheet, sheet

_SHOWN: dict[str, tuple[str, Callable[[float], str]]] = {
    "base_rate": ("Positive", words.percent),
    "mean": ("Mean", words.rounded),
    "selection_rate": ("Selected", words.percent),
    "precision": ("Precision", words.percent),
    "false_negative_rate": ("Positives missed", words.percent),
    "false_positive_rate": ("Negatives selected", words.percent),
    "bias": ("Overshoot", words.rounded),
    "mae": ("MAE", words.rounded),
    "profit": ("Profit", words.rounded),
}
_GAPS = {
    "selection_rate": "of the rows are selected",
    "false_negative_rate": "of the positives are missed",
    "false_positive_rate": "of the negatives are selected",
}


def group_records(treated: Treatment) -> list[dict[str, Any]]:
    return [
        {"column": treated.column, "group": group.label, "rows": group.rows}
        | {
            name + suffix: end
            for name, estimate in group.measures.items()
            for suffix, end in zip(("", "_low", "_high"), vars(estimate).values(), strict=True)
        }
        for group in treated.groups
    ]


def gaps_in_words(treated: Treatment, measures: tuple[str, ...] = tuple(_GAPS)) -> list[str]:
    gaps = []
    for measure in measures:
        if pair := treated.widest_gap(measure):
            low, high = (words.percent(group.measures[measure].value) for group in pair)
            where = f"where {treated.column} is {pair[0].label}"
            gaps.append(f"{low} {_GAPS[measure]} {where}, against {high} where it is {pair[1].label}")
    return gaps


def unequal_treatment(treated: Treatment, who: str) -> list[Finding]:
    gaps = gaps_in_words(treated)[:2]
    message = f"Under {who}, groups are treated unequally: {'; '.join(gaps)}."
    return [Finding("unequal-treatment", message, (treated.column,))] if gaps else []


def group_sheet(treated: Treatment, title: str) -> Sheet:
    def cell(name: str) -> Callable[[Group], str]:
        return lambda group: _SHOWN[name][1](group.measures[name].value) if name in group.measures else ""

    present = {name for group in treated.groups for name in group.measures}
    columns = {"Rows": lambda group: f"{group.rows:,.0f}"} | {
        heading: cell(name) for name, (heading, _) in _SHOWN.items() if name in present
    }
    # The first heading is the user's, and may be the same as one of ours.
    shown = sheet(title, "", treated.groups, {"": lambda group: words.shortened(group.label), **columns})
    return Sheet(title, "", [treated.column, *shown.header[1:]], shown.rows)


def group_blocks(treated: Treatment, title: str) -> list[Block]:
    rates = {group.label: rate for group in treated.groups if (rate := group.measures.get("selection_rate"))}
    bars = [Bar(label, rate.value, words.percent(rate.value), "", rate.low, rate.high) for label, rate in rates.items()]
    gaps = gaps_in_words(treated, ("selection_rate",)) or ["No group's rate is clearly under four fifths of another's"]
    chart = Bars(f"Share selected, by {treated.column}", f"{gaps[0]}. Whiskers are 95% intervals.", bars)
    return [group_sheet(treated, title), *([chart] if bars else [])]
