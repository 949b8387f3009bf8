"""The next batch's shares, by each arm's probability of being the best."""

from typing import Any

import numpy as np

from payoff import options as given
from payoff import words
from payoff.arrays import Floats
from payoff.chance import random_stream
from payoff.errors import InputError
from payoff.measures.arm_means import ArmMeans, arm_means
from payoff.measures.contrasts import guarded_variances
from payoff.methods.causal.assigning.allotment import Allotment, Evidence, fixed_allotment
from payoff.methods.causal.experiments.trial import check_sizes, read_trial
from payoff.tables.categories import category_key
from payoff.tables.numbers import typed_number
from payoff.tables.table import Table

DRAWS = 20_000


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


def chances_of_best(
    means: ArmMeans, untried: int, random: np.random.Generator, *, is_rate: bool, draws: int = DRAWS
) -> Floats:
    """For the arms in `means`, then for `untried` more, each of which gets an equal share until it has results."""
    size = (draws, len(means.mean))
    if is_rate:
        successes = np.clip(means.mean, 0, 1) * means.units
        plausible = random.beta(1 + successes, 1 + means.units - successes, size)
    else:
        plausible = means.mean + np.sqrt(guarded_variances(means)) * random.standard_t(means.degrees, size)
    arms = size[1] + untried
    wins = np.bincount(plausible.argmax(axis=1), minlength=size[1]) / draws
    return np.append(wins * size[1] / arms, np.full(untried, 1 / arms))


def with_floor(chances: Floats, floor: float) -> Floats:
    return floor + (1 - floor * len(chances)) * chances


def usual_floor(arms: int) -> float:
    return min(0.1, 0.5 / arms)
