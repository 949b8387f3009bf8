"""What a design has to say for itself, and the wording that all designs share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from payoff import words
from payoff.findings import Finding
from payoff.measures.intervals import Estimate
from payoff.methods.causal.effects.study import Study
from payoff.results.charts import Axis
from payoff.results.page import Block, Tile


@dataclass(frozen=True)
class Account:
    method: str
    effect: Estimate
    error: float
    # Whom the effect is for, as the end of a sentence.
    whom: str
    # Each assumption, with what the data says about it.
    assumptions: Mapping[str, str]
    findings: Sequence[Finding]
    tiles: Sequence[Tile]
    # The first goes on the first screen.
    blocks: Sequence[Block]
    figures: Mapping[str, Estimate]
    tables: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    # Other estimates to show beside the effect.
    others: Mapping[str, Estimate] = field(default_factory=dict)


def is_rate(study: Study) -> bool:
    return study.target.kind == "two classes"


def outcome_name(study: Study) -> str:
    return f"the rate of {study.target.column} = {study.target.labels[1]}" if is_rate(study) else study.target.column


def in_units(study: Study, estimate: Estimate) -> Estimate:
    """A change in a rate reads best in percentage points."""
    return estimate.times(100) if is_rate(study) else estimate


def change(study: Study, value: float) -> str:
    return words.rounded(in_units(study, Estimate(value)).value) + " points" * is_rate(study)


def with_interval(study: Study, estimate: Estimate) -> str:
    return f"{change(study, estimate.value)} (95%: {in_units(study, estimate).span()})"


def outcome_axis(study: Study, title: str, *, zero: bool = True) -> Axis:
    return Axis(title, "~%" if is_rate(study) else ",~r", zero)
