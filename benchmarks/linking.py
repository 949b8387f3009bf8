"""links: its methods on the Facebook network, its time beside networkx, and its memory with a hub."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, peer_python, print_table, timed

import payoff

SIZES = (10_000, 200_000)
SEEDS = range(3)
HUB = 100_000


def run(data: Path, sizes: tuple[int, ...] = SIZES) -> None:
    results = [payoff.links(data / "facebook_edges.txt", seed=seed) for seed in SEEDS]
    methods = pl.DataFrame([method for result in results for method in result.tables["methods"]])
    means = methods.group_by("name", maintain_order=True).mean().select("name", "auc", "auc_random", "recall")
    print_table(
        ["Method", "AUC, two-step non-links", "AUC, random non-links", "Recall in the top 10"],
        [[name, *(f"{figure:.3f}" for figure in figures)] for name, *figures in means.rows()],
    )
    python, rows = peer_python("networkx", "networkx"), []
    with tempfile.TemporaryDirectory() as folder:
        edges, out = Path(folder) / "edges.txt", Path(folder) / "out.csv"
        for size in sizes:
            _simulate(size).write_csv(edges, separator=" ", include_header=False)
            ours = timed(PAYOFF, "links", edges, "--rows", out)
            theirs = timed(python, HERE / "peers/networkx_links.py", edges, out)
            seconds = f"{ours.seconds:.2f} / {theirs.seconds:.2f}", f"{ours.seconds / theirs.seconds:.2f}"
            rows.append([f"{size:,}", *seconds, f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}"])
        hub = pl.DataFrame({"one": np.full(HUB, -1), "other": np.arange(HUB)})
        pl.concat([_simulate(sizes[-1]), hub]).write_csv(edges)
        ours = timed(PAYOFF, "links", edges, "--rows", out)
        rows.append(
            [f"{sizes[-1]:,} and a hub of {HUB:,}", f"{ours.seconds:.2f} / not run", "", f"{ours.megabytes:.0f}"]
        )
    print_table(["Links", "Seconds, Payoff / networkx", "Ratio", "Peak MB"], rows)


def _simulate(size: int) -> pl.DataFrame:
    """Nodes on a ring, each with about 16 links, mostly to those near it."""
    chance, nodes = np.random.default_rng(0), size // 8
    one = chance.integers(nodes, size=size)
    steps = np.where(chance.random(size) < 0.9, chance.geometric(0.05, size), chance.integers(1, nodes, size))
    return pl.DataFrame({"one": one, "other": (one + steps) % nodes})
