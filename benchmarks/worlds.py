"""Simulated tables whose true probabilities are known."""

from dataclasses import dataclass

import numpy as np
import polars as pl


@dataclass(frozen=True)
class World:
    strength: float
    intercept: float
    cost: float
    rows: int = 2000
    # The spread of the amounts' logarithm. Their mean is 100.
    tail: float = 0.3

    def draw(self, rows: int, seed: int) -> tuple[pl.DataFrame, np.ndarray]:
        """A table with the outcome `y` and the benefit `amount`, and each row's true probability."""
        random = np.random.default_rng(seed)
        x, kind = random.normal(size=(6, rows)), random.integers(4, size=rows)
        signal = 0.7 * x[0] - 0.5 * np.abs(x[1]) + 0.4 * x[2] * (x[3] > 0) + np.array([0.9, 0.4, 0.3, 0])[kind]
        probability = 1 / (1 + np.exp(-self.intercept - self.strength * signal))
        columns = {
            **{f"x{place}": values.round(4) for place, values in enumerate(x)},
            "kind": np.array(list("abcd"))[kind],
            "amount": (100 * random.lognormal(-(self.tail**2) / 2, self.tail, rows)).round(2),
            "y": (random.random(rows) < probability).astype(int),
        }
        return pl.DataFrame(columns), probability


WORLDS = {
    "no signal": World(strength=0, intercept=-1.4, cost=20),
    "weak": World(strength=0.35, intercept=-1.4, cost=20),
    "strong": World(strength=2, intercept=-1.8, cost=25),
    "2% base rate": World(strength=1, intercept=-4.3, cost=3, rows=4000),
    "long tail": World(strength=1, intercept=-1.6, cost=15, tail=1.5),
}


def wide_table(rows: int, seed: int = 1) -> pl.DataFrame:
    """Thirty columns: an identifier, twenty numbers, eight categories of 3 to 2,000 levels, and `y`."""
    random = np.random.default_rng(seed)
    columns: dict[str, object] = {"id": np.arange(rows)}
    log_odds = np.full(rows, -2.0)
    for place in range(20):
        values = random.normal(size=rows)
        columns[f"x{place}"] = (100 * values).round(2)
        log_odds += 0.3 * np.sin(values * (1 + place % 3))
    for place, levels in enumerate((3, 5, 8, 12, 20, 40, 50, 2000)):
        codes = random.integers(levels, size=rows)
        columns[f"c{place}"] = pl.Series([f"level_{level}" for level in range(levels)]).gather(codes)
        log_odds += 0.3 * random.normal(size=levels)[codes]
    return pl.DataFrame({**columns, "y": (random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int)})
