"""Profit lost against the best possible policy, beside CausalML; the intervals' coverage; and Hillstrom's time."""

from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, WORK, peer_python, print_table, timed
from trial_worlds import COLUMNS, WORLDS, World

import payoff
from payoff.tables.read import read_table

LEARNERS = ("linear S", "S", "T", "X", "R", "DR")
ROWS, NEW_ROWS, COVERAGE_ROWS, COVERAGE_DRAWS = 10_000, 20_000, 3000, 15


def options(world: World) -> dict:
    return {"target": "y", "treatment": "offer", "control": "none", "cost": world.cost, "adjust": world.adjust}


def earned(actions: np.ndarray, profits: dict) -> float:
    return float(sum(np.mean((actions == arm) * profit) for arm, profit in profits.items()))


def lost(actions: np.ndarray, profits: dict) -> float:
    return float(np.max([*profits.values()], axis=0).clip(0).mean()) - earned(actions, profits)


def peer_actions(effects: np.ndarray, cost: float) -> np.ndarray:
    return np.where(effects.max(axis=1) > cost, np.array(["a", "b"])[effects.argmax(axis=1)], "none")


def write_worlds(seed: int) -> dict:
    drawn = {}
    for place, (name, world) in enumerate(WORLDS.items()):
        folder = WORK / "trials" / f"{seed}-{place}"
        folder.mkdir(parents=True, exist_ok=True)
        world.draw(ROWS, [seed, place, 0])[0].write_csv(folder / "trial.csv")
        new, profits = world.draw(NEW_ROWS, [seed, place, 1])
        new.select(COLUMNS).write_csv(folder / "new.csv")
        drawn[name] = folder, profits
    return drawn


def against_causalml(seed: int = 1) -> None:
    drawn, peer = write_worlds(seed), (peer_python("causalml", "causalml"), HERE / "peers/causalml_fit.py")
    timed(*peer, ",".join(LEARNERS), *(folder for folder, _ in drawn.values()))
    theirs = {
        learner: [
            lost(peer_actions(np.load(folder / f"{learner}.npy"), WORLDS[name].cost), profits)
            for name, (folder, profits) in drawn.items()
        ]
        for learner in LEARNERS
    }
    best, results = min(LEARNERS, key=lambda learner: sum(theirs[learner])), []
    for (name, (folder, profits)), peer_lost in zip(drawn.items(), theirs[best], strict=True):
        flags = [f"--{option}={value}" for option, given in options(WORLDS[name]).items() for value in np.ravel(given)]
        job = timed(PAYOFF, "uplift", folder / "trial.csv", *flags, "--apply", folder / "new.csv", "--out", folder)
        rows = pl.read_csv(folder / "rows.csv")
        results.append(
            (lost(rows["action"].to_numpy(), profits), peer_lost, job.seconds, timed(*peer, best, folder).seconds)
        )
    totals = np.sum(results, axis=0)
    lines = [
        [name, f"{a:.4f} / {b:.4f}", f"{c:.1f} / {d:.1f}"] for name, (a, b, c, d) in zip(drawn, results, strict=True)
    ]
    ratios = ["Ratio of totals", f"**{totals[0] / totals[1]:.2f}**", f"**{totals[2] / totals[3]:.2f}**"]
    print_table([f"Payoff / CausalML's {best} learner", "Profit lost a row", "Seconds"], [*lines, ratios])


def coverage(draws: int = COVERAGE_DRAWS) -> None:
    """How often the interval holds what the saved policy truly earns on new rows."""
    held = dict.fromkeys(WORLDS, 0)
    for place, (name, world) in enumerate(WORLDS.items()):
        new, profits = world.draw(NEW_ROWS, [2, place])
        for draw in range(draws):
            result = payoff.uplift(world.draw(COVERAGE_ROWS, [3, place, draw])[0], **options(world))
            truth = earned(result.model.scores(read_table(new, {}))["action"].to_numpy(), profits)
            claimed = result.figures["profit_per_row"]
            held[name] += claimed.low <= truth <= claimed.high
    share = sum(held.values()) / (draws * len(held))
    print_table(["World", f"Intervals that hold the truth, of {draws}"], [*held.items(), ["All", f"**{share:.1%}**"]])


def run(data: Path) -> None:
    against_causalml()
    coverage()
    arms = ("--treatment", "segment", "--control", "No E-Mail", "--out", WORK / "out")
    jobs = {
        name: timed(PAYOFF, "uplift", data / "hillstrom.csv", "--target", name, *arms) for name in ("visit", "spend")
    }
    print_table(["Hillstrom", "Seconds"], [[name, f"{job.seconds:.1f}"] for name, job in jobs.items()])
