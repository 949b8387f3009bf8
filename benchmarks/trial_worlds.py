"""Simulated trials in which every row's true effect is known. One unit of outcome is worth 1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

COLUMNS = [f"x{place}" for place in range(10)]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def level(x):
    return x[0] + 0.6 * np.abs(x[1]) + 0.5 * x[2] * x[3] + 0.5 * (x[8] > 0)


def rate(x, shift=0.0):
    return sigmoid(-1.6 + 0.6 * level(x) + shift)


@dataclass(frozen=True)
class World:
    # The mean outcome under the control, then under each treatment.
    means: Callable
    cost: float
    binary: bool = False
    shares: Callable = lambda x: [0.5, 0.5]
    adjust: tuple[str, ...] = ()

    def draw(self, rows, seed):
        """A trial, and each row's true profit under each arm."""
        random = np.random.default_rng(seed)
        x = np.vstack([random.normal(size=(8, rows)).round(3), random.random((2, rows)) < 0.4])
        means = np.array(self.means(x))
        shares = np.array([np.broadcast_to(share, rows) for share in self.shares(x)])
        arm = (random.random(rows) > shares.cumsum(axis=0)[:-1]).sum(axis=0)
        mean = means[arm, np.arange(rows)]
        y = 1 * (random.random(rows) < mean) if self.binary else (mean + 1.5 * random.normal(size=rows)).round(3)
        table = pl.DataFrame({**dict(zip(COLUMNS, x, strict=True)), "offer": np.array(["none", "a", "b"])[arm], "y": y})
        return table, dict(zip("ab", means[1:] - means[0] - self.cost, strict=False))


WORLDS = {
    "no effect": World(lambda x: [rate(x), rate(x)], 0.02, binary=True),
    "one common effect": World(lambda x: [level(x), level(x) + 0.3], 0.15),
    "harmful": World(lambda x: [rate(x), rate(x, -0.5 + 0.3 * x[4])], 0.01, binary=True),
    "arms of 90% and 10%": World(
        lambda x: [rate(x), rate(x, 0.3 + 0.5 * x[4] - 0.5 * x[9])], 0.03, binary=True, shares=lambda x: [0.1, 0.9]
    ),
    "biased assignment": World(
        lambda x: [level(x), level(x) + 0.2 + 0.4 * x[1] - 0.3 * x[5]],
        0.2,
        shares=lambda x: [1 - sigmoid(0.9 * x[0] - 0.5 * x[1]), sigmoid(0.9 * x[0] - 0.5 * x[1])],
        adjust=("x0", "x1"),
    ),
    "a persuadable niche": World(
        lambda x: [rate(x), rate(x, 1.2 * ((x[4] > 0) & (x[9] > 0)) - 0.5 * (x[5] > 1))], 0.03, binary=True
    ),
    "curved effect": World(lambda x: [level(x), level(x) + 0.5 * np.sin(2 * x[4]) + 0.3 * x[5] * x[6]], 0.1),
    "two treatments": World(
        lambda x: [level(x), level(x) + 0.2 + 0.4 * x[4], level(x) + 0.6 * x[8] - 0.2 * x[4]],
        0.2,
        shares=lambda x: [0.5, 0.3, 0.2],
    ),
}
