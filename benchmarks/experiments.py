"""How often identical arms are called different, and a large test's time beside tea-tasting."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from everywhere import measure
from harness import print_table
from jobs.cause import EXPERIMENT

from payoff.chance import random_stream
from payoff.measures.arm_means import Design, arm_means
from payoff.measures.contrasts import Caution, contrast
from payoff.methods.causal.assigning.thompson import chances_of_best, usual_floor, with_floor
from payoff.methods.causal.experiments.reading import PLANNED_ROWS


def _differs(outcome, design, progress=None):
    means, caution = arm_means(outcome, design), Caution(design.arms - 1, progress)
    return any(contrast(means, arm, caution, outcome.var()).is_clear for arm in range(1, design.arms))


def _rate(random, rows, rate=0.1):
    return (random.random(rows) < rate).astype(float)


def _spend(random, rows):
    return _rate(random, rows, 0.03) * random.lognormal(4, 1, rows)


def one_look(random, shares=(0.5, 0.5), outcome=_rate):
    return _differs(outcome(random, 2000), Design(random.choice(len(shares), 2000, p=shares), len(shares)))


def stores(random):
    store = np.repeat(np.arange(16), random.integers(10, 120, 16))
    outcome = random.normal(size=16)[store] + random.normal(size=len(store))
    return _differs(outcome, Design(store % 2, 2, groups=store))


def daily_looks(random, shares=(0.5, 0.5), outcome=_rate, sequential=True):
    values, arm = outcome(random, 15_000), random.choice(2, 15_000, p=shares)
    return any(
        _differs(values[:rows], Design(arm[:rows], 2), rows / PLANNED_ROWS if sequential else None)
        for rows in range(500, 15_001, 500)
    )


def adaptive(random, arms=2, drift=0.0, looks=False):
    """Ten batches, each with the shares that `assign --history` would give."""
    shares, arm, outcome, weights = np.full(arms, 1 / arms), np.empty(0, int), np.empty(0), np.empty(0)
    for batch in range(10):
        drawn = random.choice(arms, 300, p=shares)
        arm, weights = np.append(arm, drawn), np.append(weights, 1 / shares[drawn])
        outcome, design = np.append(outcome, _rate(random, 300, 0.1 + drift * batch)), Design(arm, arms, weights)
        if looks and _differs(outcome, design, len(arm) / 3000):
            return True
        chances = chances_of_best(arm_means(outcome, design), 0, random, is_rate=True, draws=500)
        shares = with_floor(chances, usual_floor(arms))
    return not looks and _differs(outcome, design)


WORLDS = {
    "Two arms, one look": one_look,
    "Four arms": partial(one_look, shares=(0.25,) * 4),
    "Rare, skewed spend; arms of 10% and 90%": partial(one_look, shares=(0.1, 0.9), outcome=_spend),
    "16 stores of unequal size, --group": stores,
    "30 daily looks, --sequential": daily_looks,
    "The same on skewed spend, 10% and 90%": partial(daily_looks, shares=(0.1, 0.9), outcome=_spend),
    "Adaptive shares": adaptive,
    "Adaptive shares, three arms, a rising rate": partial(adaptive, arms=3, drift=0.02),
    "Adaptive shares, a look after each batch, --sequential": partial(adaptive, looks=True),
}


def false_alarms(world, tests=1000):
    random = random_stream(0, "identical arms")
    return sum(world(random) for _ in range(tests)) / tests


def time_ten_million_rows():
    lines = []
    for suffix in (".parquet", ".csv"):
        job = replace(EXPERIMENT, prepare=partial(EXPERIMENT.prepare, suffix=suffix))
        ours, _, theirs = measure(job, 10_000_000)
        lines.append(
            [suffix[1:], f"{ours.seconds:.2f} / {theirs.seconds:.2f}", f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}"]
        )
    print_table(["10,000,000 rows, Payoff / tea-tasting", "Seconds", "Peak MB"], lines)


def run(data: Path) -> None:
    worlds = {**WORLDS, "For contrast: 30 daily looks without --sequential": partial(daily_looks, sequential=False)}
    rates = [[name, f"{false_alarms(world):.1%}"] for name, world in worlds.items()]
    print_table(["1,000 tests of identical arms", "Called different"], rates)
    time_ten_million_rows()
