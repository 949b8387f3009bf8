"""Does the profit's interval hold the saved policy's true profit? Measured where the truth is known."""

from pathlib import Path

import numpy as np
from harness import print_table
from worlds import WORLDS, World

import payoff

RUNS = 100


def trial(world: World, seed: int, population: int = 100_000) -> tuple[float, float, float, float]:
    """The true profit a row, then the estimate with its low and high."""
    history, _ = world.draw(world.rows, seed)
    result = payoff.decide(history, target="y", benefit="amount", cost=world.cost, seed=seed)
    fresh, probability = world.draw(population, 10**6 + seed)
    act = payoff.score(result.model, fresh).rows["act"].to_numpy()
    figure = result.figures["profit_per_row"]
    return np.mean(act * (probability * fresh["amount"].to_numpy() - world.cost)), figure.value, figure.low, figure.high


def summary(trials: list[tuple[float, float, float, float]]) -> dict[str, float]:
    """Bias and width are in standard deviations of the error."""
    truth, value, low, high = np.transpose(trials)
    spread = np.std(value - truth, ddof=1)
    covered = int(np.sum((low <= truth) & (truth <= high)))
    return {"covered": covered, "bias": np.mean(value - truth) / spread, "width": np.mean(high - low) / spread}


def run(_: Path) -> None:
    found = {name: summary([trial(world, seed) for seed in range(RUNS)]) for name, world in WORLDS.items()}
    rows = [[name, each["covered"], f"{each['bias']:+.2f}", f"{each['width']:.1f}"] for name, each in found.items()]
    print_table(["World", f"Covered, of {RUNS}", "Bias", "Width"], rows)
