"""Which arms there are, and what share of the next rows each gets."""

from dataclasses import dataclass
from typing import Any

from payoff import options as given
from payoff.arrays import Floats
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.methods.causal.arms import MOST_ARMS
from payoff.methods.causal.shares import read_shares
from payoff.tables.categories import BLANK_IN_TEXT, category_key


@dataclass(frozen=True)
class Evidence:
    """What the history says of each arm. An untried arm has no rows, and NaN for its mean."""

    measure: str
    is_rate: bool
    rows: Floats
    means: Floats
    chances: Floats
    floor: float


@dataclass(frozen=True)
class Allotment:
    labels: tuple[str, ...]
    shares: Floats
    evidence: Evidence | None = None
    findings: tuple[Finding, ...] = ()


def fixed_allotment(options: dict[str, Any]) -> Allotment:
    typed = options.get("arm", ("control", "treated"))
    settings = [f"{k}={v}" for k, v in typed.items()] if isinstance(typed, dict) else given.names({"arm": typed}, "arm")
    pairs = [setting.rsplit("=", 1) for setting in settings]
    labels = tuple(pair[0].strip() for pair in pairs)
    keys = set(map(category_key, labels))
    if len(keys) < len(labels) or keys & set(BLANK_IN_TEXT) or not 2 <= len(labels) <= MOST_ARMS:
        raise InputError(
            f"give from 2 to {MOST_ARMS} arms, each with a name of its own, as in --arm control=10% --arm offer=90%."
        )
    return Allotment(labels, read_shares([pair[1] if len(pair) > 1 else None for pair in pairs], "--arm"))
