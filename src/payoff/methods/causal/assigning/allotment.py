"""Which arms there are, and what share of the next rows each gets."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.findings import Finding
from payoff.measures.arm_means import arm_means
from payoff.methods.causal.arms import MOST_ARMS
from payoff.methods.causal.assigning.thompson import chances_of_best, usual_floor, with_floor
from payoff.methods.causal.experiments.trial import check_sizes, read_trial
from payoff.methods.causal.shares import read_shares
from payoff.tables.categories import BLANK_IN_TEXT, category_key
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table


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


def adaptive_allotment(history: Table, options: dict[str, Any]) -> Allotment:
    known = {option: value for option, value in options.items() if option != "id" or history.find(value)}
    trial = read_trial(history, None, {"treatment": "arm", **known})
    design, takings = trial.design, trial.takings
    check_sizes(trial, design.units())
    tried = [category_key(label) for label in trial.arms.labels]
    labels = fixed_allotment(options).labels if "arm" in options else trial.arms.labels
    places = np.array([tried.index(key) if key in tried else -1 for key in map(category_key, labels)])
    if not (running := places >= 0).any():
        raise InputError(f"no --arm is in {history.name}, whose arms are {words.listed(trial.arms.labels)}.")

    floor = typed_number(options["floor"], "--floor") if "floor" in options else usual_floor(len(labels))
    if not 0 < floor <= 1 / len(labels):
        most = words.percent(1 / len(labels))
        raise InputError(
            f"--floor is the least share of each arm: above 0, and with {len(labels)} arms at most {most}."
        )
    means = arm_means((takings.net if takings else trial.outcome.values)[trial.known], design).take(places[running])
    random = random_stream(given.seed_of(options), "thompson")  # type: ignore[arg-type]
    is_rate = trial.outcome.is_rate and takings is None
    chances, rows, levels = np.empty(len(labels)), np.zeros(len(labels), int), np.full(len(labels), np.nan)
    chances[np.argsort(~running, kind="stable")] = chances_of_best(
        means, int((~running).sum()), random, is_rate=is_rate
    )
    rows[running], levels[running] = design.totals()[places[running]], means.mean
    evidence = Evidence("profit" if takings else trial.outcome.name, is_rate, rows, levels, chances, floor)
    notes = tuple(note for note in trial.findings if note.code != "control-chosen")
    return Allotment(labels, with_floor(chances, floor), evidence, notes)
