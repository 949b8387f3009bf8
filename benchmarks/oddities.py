"""`anomalies` beside scikit-learn's IsolationForest: average precision on known and planted cases."""

from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_table
from peers.isolation_forest import oddness
from sklearn.metrics import average_precision_score

import payoff

# The defaults were chosen on mammography.csv and on rows planted in these. The rest chose nothing.
TUNED_ON = {
    "telco_churn.csv": ["customerID"],
    "insurance.csv": [],
    "wine_quality_white.csv": [],
    "german_credit.csv": [],
    "online_shoppers.csv": [],
    "bank_marketing.csv": [],
}
FRESH = {
    "taiwan_default.csv": [],
    "employee_attrition.csv": ["EmployeeNumber"],
    "hillstrom.csv": [],
    "mushrooms.csv": [],
}
MOST_ROWS = 10_000


def read(path: Path, dropped: list[str]) -> pd.DataFrame:
    frame = pd.read_csv(path, sep=None, engine="python", na_values=[" "]).drop(
        columns=[*dropped, "ID"], errors="ignore"
    )
    return frame.sample(min(len(frame), MOST_ROWS), random_state=0).reset_index(drop=True)


def planted(frame: pd.DataFrame, how: str, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """2% of rows take values from other rows, so that no value is odd alone. A splice takes half from one row."""
    random, frame, source = np.random.default_rng(seed), frame.copy(), frame
    truth, width = np.zeros(len(frame)), frame.shape[1]
    for row in random.choice(len(frame), len(frame) // 50, replace=False):
        truth[row], donor = 1, random.integers(len(frame))
        for column in random.choice(width, width // 2 if how == "splice" else max(width // 4, 2), replace=False):
            frame.iloc[row, column] = source.iloc[donor if how == "splice" else random.integers(len(frame)), column]
    return frame, truth


def compare(name: str, frame: pd.DataFrame, truth: np.ndarray, seeds: int = 1) -> list[str]:
    ours = average_precision_score(truth, payoff.anomalies(frame).rows["anomaly"])
    theirs = np.mean([average_precision_score(truth, oddness(frame, seed)) for seed in range(seeds)])
    return [name, f"{truth.mean():.3f}", f"{ours:.3f}", f"{theirs:.3f}", f"**{ours / theirs:.1f}x**"]


def run(data: Path) -> None:
    scans = pd.read_csv(data / "mammography.csv", header=None).add_prefix("x")
    rows = [compare("mammography.csv", scans.iloc[:, :-1], (scans.iloc[:, -1] == "'1'").to_numpy(), seeds=5)]
    for file, dropped in (TUNED_ON | FRESH).items():
        frame = read(data / file, dropped)
        for seed, how in enumerate(("swap", "splice"), 201):
            rows.append(compare(f"{file}, {how}{' (tuned on)' * (file in TUNED_ON)}", *planted(frame, how, seed)))
    print_table(["Average precision", "Chance", "`anomalies`", "IsolationForest", "Ratio"], rows)
