"""Does `worth` value noise at nothing, and does its interval hold a known value?"""

from pathlib import Path

import numpy as np
import polars as pl
from harness import print_table

import payoff

RUNS, ROWS, BENEFIT, COST = 40, 3000, 100, 30
SOURCES = ["vendor=bought", "noise=static,hiss"]


def _probability(own: np.ndarray, bought: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(1.2 - 0.8 * own - 1.5 * bought))


def draw(rows: int, seed: int) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    own, bought, static, hiss = random.normal(size=(4, rows)).round(4)
    outcome = (random.random(rows) < _probability(own, bought)).astype(int)
    return pl.DataFrame({"own": own, "bought": bought, "static": static, "hiss": hiss, "y": outcome})


def known_values() -> dict[str, float]:
    """What the vendor's column adds to a row for one who knows the true probabilities, by quadrature."""
    points, weights = np.polynomial.hermite_e.hermegauss(200)
    weights = weights / weights.sum()
    gains = BENEFIT * _probability(points[:, None], points) - COST
    both, neither = weights @ gains.clip(0) @ weights, max(weights @ gains @ weights, 0)
    own, bought = (weights @ mean.clip(0) for mean in (gains @ weights, weights @ gains))
    return {"on top": both - own, "alone": bought - neither}


def trial(seed: int, rows: int = ROWS, **options: str) -> dict[str, bool]:
    result = payoff.worth(
        draw(rows, seed), target="y", benefit=BENEFIT, cost=COST, source=SOURCES, seed=seed, **options
    )
    prices, known = {source["name"]: source for source in result.tables["sources"]}, known_values()
    vendor, noise = prices["vendor"], prices["noise"]
    return {
        "The interval holds the value on top of the rest": vendor["low"] <= rows * known["on top"] <= vendor["high"],
        "The interval holds the value alone": vendor["alone_low"] <= rows * known["alone"] <= vendor["alone_high"],
        "The real source gets a price": vendor["most_to_pay"] > 0,
        "The interval of noise holds 0": noise["low"] <= 0 <= noise["high"],
        "The most to pay for noise is 0": noise["most_to_pay"] == 0,
    }


def run(_: Path) -> None:
    trials = [trial(seed) for seed in range(RUNS)]
    print_table(["Claim", f"Runs, of {RUNS}"], [[claim, sum(each[claim] for each in trials)] for claim in trials[0]])
