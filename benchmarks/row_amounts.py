"""Profit where the amounts differ by row, beside Empulse's cost-sensitive models."""

from pathlib import Path

import numpy as np
import polars as pl
from contest import decided, main_splits
from harness import HERE, WORK, peer_python, print_table, timed

# Acting on a positive brings in this multiple of this column, and acting costs the last.
STAKES = {
    "telco": (3.6, "MonthlyCharges", 70),
    "german": (0.5, "amount", 500),
    "taiwan": (0.01, "LIMIT_BAL", 300),
    "attrition": (1, "MonthlyIncome", 900),
    "megatelco": (0.5, "HANDSET_PRICE", 90),
}
MODELS = ("boost", "logit", "forest")


def run(data: Path) -> None:
    table = []
    for folder in (each for each in main_splits(data) if each.name in STAKES):
        times, column, cost = STAKES[folder.name]
        rows, _ = decided(folder, "--benefit", f"{times} * {column}", "--cost", cost)
        files = (folder / "train.csv", folder / "test.csv", WORK / "peer.csv")
        timed(
            peer_python("empulse", "empulse", "xgboost-cpu", "pandas"),
            HERE / "peers/empulse_fit.py",
            *files,
            times,
            column,
            cost,
        )
        acts = [rows["act"], *pl.read_csv(files[-1]).select(MODELS)]
        gains = np.load(folder / "y.npy") * times * rows[column].to_numpy() - cost
        table.append([gains[act.to_numpy() == 1].sum() / gains[gains > 0].sum() for act in acts])
        table[-1].insert(0, folder.name)
    table.append(["Mean", *np.mean([row[1:] for row in table], axis=0)])
    header = ["Profit, of perfect foresight's", "Payoff", "CSBoost", "CSLogit", "CSForest"]
    print_table(header, [[name, *(f"{share:.1%}" for share in shares)] for name, *shares in table])
