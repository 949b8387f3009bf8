"""Numbers and many classes beside AutoGluon's default, and the CoIL 2000 contest."""

from pathlib import Path

import numpy as np
import polars as pl
from contest import AUTOGLUON
from harness import HERE, PAYOFF, WORK, peer_python, print_table, timed

import payoff
from payoff.tables.read import read_table

# Each file's target, its measure, and the identifiers that are dropped for both tools.
TABLES = {
    "ames.tsv": ("SalePrice", "rmse", ["Order", "PID"]),
    "insurance.csv": ("charges", "rmse", []),
    "wine_quality_white.csv": ("quality", "log_loss", []),
}


def split(data: Path, file: str, seed: int = 0) -> tuple[Path, Path, np.ndarray]:
    """70% to train on, 30% to score, and the truth of those."""
    target, _, dropped = TABLES[file]
    table = read_table(data / file, {}).cells.drop(dropped).rename({target: "y"})
    table = table[np.random.default_rng(seed).permutation(len(table))]
    cut, train, test = int(0.7 * len(table)), WORK / "train.csv", WORK / "test.csv"
    table[:cut].write_csv(train)
    table[cut:].drop("y").write_csv(test)
    return train, test, table["y"][cut:].cast(float).to_numpy()


def errors(truth: np.ndarray, rows: pl.DataFrame) -> dict[str, float]:
    classes = [int(name.split("_")[1]) for name in rows.columns if name.startswith("probability_")]
    if not classes:
        return {"RMSE": float(np.sqrt(np.mean((rows["prediction"].to_numpy() - truth) ** 2)))}
    probability = rows.select(f"probability_{label}" for label in classes).to_numpy()
    # AutoGluon gives a very rare class no probability at all, so both tools get the same floor.
    given = np.maximum((probability * (truth[:, None] == classes)).sum(axis=1), 1e-4)
    return {
        "log loss": -np.log(given).mean(),
        "share wrong": np.mean(np.array(classes)[probability.argmax(1)] != truth),
    }


def coil_buyers(data: Path) -> int:
    result = payoff.decide(data / "coil_ticdata2000.txt", target="86", capacity=800)
    picks = payoff.score(result.model, data / "coil_ticeval2000.txt", capacity=800).rows["act"].to_numpy()
    return int(picks @ np.loadtxt(data / "coil_tictgts2000.txt"))


def run(data: Path) -> None:
    table, out = [], WORK / "predicted.csv"
    for file, (_, metric, _) in TABLES.items():
        train, test, truth = split(data, file)
        job = timed(PAYOFF, "train", train, "--target", "y", "--apply", test, "--rows", out)
        rows = pl.read_csv(out, infer_schema_length=None)
        covered = (
            f"{np.mean((rows['low'].to_numpy() <= truth) & (truth <= rows['high'].to_numpy())):.1%}"
            if "low" in rows
            else ""
        )
        peer = timed(peer_python(*AUTOGLUON), HERE / "peers/autogluon_fit.py", train, test, out, metric)
        theirs = errors(truth, pl.read_csv(out))
        both = [f"{name} {ours:.5g} / {theirs[name]:.5g}" for name, ours in errors(truth, rows).items()]
        table.append([file, ", ".join(both), f"{job.seconds:.1f} / {peer.seconds:.1f}", covered])
    print_table(["Payoff / AutoGluon", "Test error", "Seconds", "Inside the 95% interval"], table)
    print(f"CoIL 2000: {coil_buyers(data)} buyers in 800 picks; the winner found 121.\n")
