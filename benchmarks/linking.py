"""links: its methods on the Facebook network, and its time and memory with a hub."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import PAYOFF, print_table, timed

import payoff

SEEDS = range(3)
LINKS, HUB = 200_000, 100_000


def run(data: Path) -> None:
    results = [payoff.links(data / "facebook_edges.txt", seed=seed) for seed in SEEDS]
    methods = pl.DataFrame([method for result in results for method in result.tables["methods"]])
    means = methods.group_by("name", maintain_order=True).mean().select("name", "auc", "auc_random", "recall")
    print_table(
        ["Method", "AUC, two-step non-links", "AUC, random non-links", "Recall in the top 10"],
        [[name, *(f"{figure:.3f}" for figure in figures)] for name, *figures in means.rows()],
    )
    with tempfile.TemporaryDirectory() as folder:
        edges, hub = Path(folder) / "edges.csv", pl.DataFrame({"one": np.full(HUB, -1), "other": np.arange(HUB)})
        pl.concat([ring_network(LINKS), hub]).write_csv(edges)
        job = timed(PAYOFF, "links", edges, "--rows", Path(folder) / "out.csv")
    print_table(
        ["Links", "Seconds", "Peak MB"],
        [[f"{LINKS:,} and a hub of {HUB:,}", f"{job.seconds:.2f}", f"{job.megabytes:.0f}"]],
    )


def ring_network(size: int) -> pl.DataFrame:
    """Nodes on a ring, each with about 16 links, mostly to those near it."""
    chance, nodes = np.random.default_rng(0), size // 8
    one = chance.integers(nodes, size=size)
    steps = np.where(chance.random(size) < 0.9, chance.geometric(0.05, size), chance.integers(1, nodes, size))
    return pl.DataFrame({"one": one, "other": (one + steps) % nodes})
