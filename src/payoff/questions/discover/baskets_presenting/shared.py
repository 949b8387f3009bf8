"""What the pages of rules and of sequences have in common."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from payoff import words
from payoff.findings import Finding
from payoff.measures.rates import wilson
from payoff.methods.patterns.baskets.evidence import HOLDS
from payoff.methods.patterns.baskets.thresholds import Thresholds, least_count
from payoff.results.page import Bar

Record = dict[str, Any]
LISTED, SHOWN, PRINTED = 100, 25, 8


def leading(rules: pl.DataFrame) -> list[Record]:
    """The first that hold, each with the interval of its held-out confidence."""
    records = rules.filter(pl.col("verdict") == HOLDS, pl.col("held_out_cases") > 0).head(SHOWN).to_dicts()
    for record in records:
        found = wilson(record["held_out_confidence"], record["held_out_cases"])
        record |= {"held_out_low": found.low, "held_out_high": found.high}
    return records


def arrow(rule: Record) -> str:
    return f"{rule['antecedent']} → {rule['consequent']}"


def named(items: str) -> str:
    """In a sentence, a bare number would read as a count."""
    if not re.fullmatch(r"\d+(( \+ | → )\d+)*", items):
        return items
    return f"item {items}" if items.isdecimal() else f"items {items}"


def times(ratio: float) -> str:
    return words.rounded(ratio, 2) + "\N{MULTIPLICATION SIGN}"


def interval(rule: Record) -> str:
    return f"{words.percent(rule['held_out_low'])} to {words.percent(rule['held_out_high'])}"


def confidence_bar(rule: Record, note: str) -> Bar:
    share = rule["held_out_confidence"]
    return Bar(arrow(rule), share, words.percent(share), note, rule["held_out_low"], rule["held_out_high"])


def notes_on_choices(asked: Thresholds, support: float, size: int, items: Sequence[str]) -> list[Finding]:
    notes = []
    if asked.support is None:
        message = (
            f"Chose a support of {words.percent(support)}: {least_count(support, size):,} of {size:,}. "
            "--support sets another."
        )
        notes.append(Finding("support", message, routine=True))
    for item in items:
        if item.lower() in ("none", "na", "unknown"):
            message = f'"{item}" was counted as an item. If it marks a blank, pass {words.flag("missing", item)}.'
            notes.append(Finding("blank-item", message))
    return notes
