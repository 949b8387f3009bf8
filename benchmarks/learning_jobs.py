"""evaluate, segment, explain, tune and worth beside the usual scikit-learn calls, on simulated tables."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, print_table, timed

PEER = sys.executable, HERE / "peers/sklearn_jobs.py"
# The peer, the rows of the small and the large table, and our options.
JOBS = {
    "evaluate": ("its metrics, with no intervals", (5_000, 500_000), "--target y --score x0 --score x1"),
    "segment": ("a tree, sized by `GridSearchCV`", (5_000, 50_000), "--target y"),
    "explain": ("`permutation_importance`", (2_000, 20_000), ""),
    "tune": ("nested `GridSearchCV`", (1_000, 10_000), "--target y --no-select"),
    "worth": ("a cross-validated ablation", (1_000, 10_000), "--target y --source x0,x1 --source x6,x7"),
}


def draw(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    x = random.normal(size=(12, rows)).round(3)
    log_odds = -1 + x[0] + 0.5 * x[1] + 0.7 * x[2] * x[3] + np.sin(2 * x[4]) + (x[5] > 1)
    outcome = random.random(rows) < 1 / (1 + np.exp(-log_odds))
    return pl.DataFrame({f"x{place}": column for place, column in enumerate(x)} | {"y": outcome.astype(int)})


def compare(job: str, rows: int, folder: Path) -> list[str]:
    peer, _, options = JOBS[job]
    table, pickled, model = folder / "table.csv", folder / "model.pickle", []
    draw(rows).write_csv(table)
    if job == "explain":
        timed(PAYOFF, "train", table, "--target", "y", "--out", folder / "trained")
        timed(*PEER, "fit", table, pickled)
        model = [folder / "trained"]
    ours, theirs = timed(PAYOFF, job, *model, table, *options.split(), "--json"), timed(*PEER, job, table, pickled)
    auc = json.loads(ours.output)["figures"].get("auc") if theirs.output.strip() else None
    return [
        *(f"`{job}`", peer, f"{rows:,}", f"{ours.seconds:.1f} s", f"{theirs.seconds:.1f} s"),
        f"**{theirs.seconds / ours.seconds:.1f}x**",
        f"{auc['value']:.3f}, {float(theirs.output):.3f}" if auc else "",
    ]


def run(data: Path, jobs: tuple[str, ...] = tuple(JOBS)) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [compare(job, size, Path(folder)) for job in jobs for size in JOBS[job][1]]
    print_table(["Command", "scikit-learn", "Rows", "Our time", "Its time", "Speed", "AUC: ours, its"], rows)
