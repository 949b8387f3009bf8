"""Does `effect` reproduce well-known studies, and do its intervals hold the truth where that is known?"""

from pathlib import Path

import numpy as np
from effect_worlds import ADJUSTED, DESIGNED
from harness import print_table

import payoff

RUNS, ADJUSTED_RUNS, SEEDS = 200, 25, 5


def studies(data: Path, seeds: int = SEEDS) -> None:
    organs = {"treatment": "State = 'California'", "start": "Q32011", "group": "State", "time": "Quarter"}
    training = {"treatment": "treat", "ignore": "data_id", "where": "treat = 1 or data_id = 'CPS1'"}
    cases = [
        ("Organ donation", "did_organ_donation.csv", "Rate", organs, "-0.02246"),
        ("Card", "iv_card_college.csv", "lwage", {"treatment": "educ", "instrument": "nearc4"}, "0.1242"),
        ("Transfers", "rdd_gov_transfers.csv", "Support", {"running": "Income_Centered", "cutoff": 0}, ""),
        *((f"NSW, seed {seed}", "nsw_*.csv", "re78", {**training, "seed": seed}, "1,794") for seed in range(seeds)),
    ]
    rows = []
    for name, file, target, options, known in cases:
        figures = payoff.effect(data / file, target=target, **options).figures
        found = figures["effect"]
        shown = (found.value, found.low, found.high, found.high - found.low, figures["naive"].value)
        rows.append([name, known, *(f"{each:,.4g}" for each in shown)])
    print_table(["Study", "Known value", "Effect", "Low", "High", "Width", "Naive"], rows)


def coverage(world, runs: int) -> list[object]:
    """Bias is in standard deviations of the error."""
    trials = []
    for seed in range(runs):
        table, options, truth = world(seed)
        try:
            figures = payoff.effect(table, **options, seed=seed).figures
        except payoff.InputError:
            continue
        trials.append([each - truth for each in (*vars(figures["effect"]).values(), figures["naive"].value)])
    error, low, high, naive = np.transpose(trials)
    biases = (f"{each.mean() / error.std():+.2f}" for each in (error, naive))
    return [runs, runs - len(trials), f"{np.mean((low <= 0) & (high >= 0)):.1%}", *biases]


def run(data: Path) -> None:
    studies(data)
    rows = [
        [name, *coverage(world, runs)]
        for worlds, runs in ((ADJUSTED, ADJUSTED_RUNS), (DESIGNED, RUNS))
        for name, world in worlds.items()
    ]
    print_table(["World", "Runs", "Refused", "Covered", "Bias", "Naive bias"], rows)
