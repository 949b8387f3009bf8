"""How often `cluster` finds the planted number of groups or rightly finds none, and its time on a million rows."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from harness import PAYOFF, WORK, print_table, timed
from sklearn.metrics import adjusted_rand_score

import payoff

RUNS, ROWS = 5, 1_000_000
Random = np.random.Generator


def planted(random: Random, rows: int, shares: list[float], width: int, gap: float) -> tuple[pl.DataFrame, np.ndarray]:
    """Round groups whose nearest two centres are `gap` standard deviations apart."""
    centres = random.normal(size=(len(shares), width))
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    groups = random.choice(len(shares), rows, p=np.divide(shares, sum(shares)))
    return pl.DataFrame(centres[groups] * gap / apart[apart > 0].min() + random.normal(size=(rows, width))), groups


def with_categories(random: Random, table: pl.DataFrame) -> pl.DataFrame:
    levels = {"sex": ["f", "m"], "region": ["north", "south", "east", "west"], "plan": ["a", "b", "c"]}
    return table.with_columns(pl.Series(name, random.choice(own, len(table))) for name, own in levels.items())


def answers(random: Random, rows: int) -> pl.DataFrame:
    """Three kinds of people, who each give their own answer to eight questions four times in five."""
    usual = random.integers(3, size=(rows, 1))
    given = np.where(random.random((rows, 8)) < 0.8, usual, random.integers(3, size=(rows, 8)))
    return pl.DataFrame(np.array(["yes", "no", "maybe"])[given])


WORLDS: dict[str, tuple[int, Callable[[Random], pl.DataFrame]]] = {
    "One round blob": (1, lambda r: pl.DataFrame(r.normal(size=(500, 4)))),
    "One skewed blob": (1, lambda r: pl.DataFrame(r.lognormal(size=(500, 4)))),
    "Uniform": (1, lambda r: pl.DataFrame(r.random((500, 2)))),
    "Correlated": (1, lambda r: pl.DataFrame(r.normal(size=(500, 5)) @ r.normal(size=(5, 5)))),
    "Small counts": (1, lambda r: pl.DataFrame(r.poisson(1.5, (500, 3)))),
    "A blob with categories": (1, lambda r: with_categories(r, pl.DataFrame(r.normal(size=(500, 2))))),
    "2 groups, 4 apart": (2, lambda r: planted(r, 500, [1, 1], 3, 4)[0]),
    "4 skewed groups": (4, lambda r: planted(r, 600, [1] * 4, 5, 6)[0].select((pl.all() / 3).exp())),
    "3 groups with categories": (3, lambda r: with_categories(r, planted(r, 500, [1] * 3, 3, 6)[0])),
    "Groups of 85%, 12% and 3%": (3, lambda r: planted(r, 800, [85, 12, 3], 4, 7)[0]),
    "7 groups": (7, lambda r: planted(r, 700, [1] * 7, 6, 6)[0]),
    "3 groups in answers alone": (3, lambda r: answers(r, 500)),
}


def simulate(runs: int) -> None:
    methods, rows = ("kmeans", "hierarchical", "dbscan"), []
    for name, (k, draw) in WORLDS.items():
        tables = [draw(np.random.default_rng(seed)) for seed in range(runs)]
        found = [[payoff.cluster(table, method=method).figures["clusters"] for table in tables] for method in methods]
        rows.append([name, *(sum(figure.value == k for figure in own) for own in found)])
    print_table([f"Right number, of {runs}", *methods], rows)


def five_groups(rows: int) -> tuple[pl.DataFrame, np.ndarray]:
    return planted(np.random.default_rng(0), rows, [5, 4, 3, 2, 1], 10, 6)


def run(_: Path) -> None:
    (table, groups), path, out = five_groups(ROWS), WORK / "groups.csv", WORK / "clustered.csv"
    table.write_csv(path, float_precision=3)
    job = timed(PAYOFF, "cluster", path, "--rows", out)
    agreement = adjusted_rand_score(groups, pl.read_csv(out)["cluster"])
    print_table(
        ["Rows", "Seconds", "Peak MB", "Adjusted Rand with the truth"],
        [[f"{ROWS:,}", f"{job.seconds:.2f}", f"{job.megabytes:,.0f}", f"{agreement:.3f}"]],
    )
    simulate(RUNS)
