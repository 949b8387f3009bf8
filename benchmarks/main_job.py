"""Fit and score eight tables beside AutoGluon's default, as whole processes."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, WORK, peer_python, print_table, ratio, timed
from sklearn.metrics import log_loss

AUTOGLUON = ("autogluon", "autogluon.tabular[lightgbm,catboost]", "xgboost-cpu")


def run(data: Path) -> None:
    splits, out = WORK / "splits", WORK / "out"
    subprocess.run([sys.executable, data.parent / "make_splits.py", splits], check=True, capture_output=True)
    autogluon = peer_python(*AUTOGLUON)
    ours, theirs, folders = [], [], sorted(splits.iterdir())
    for folder in folders:
        truth, train, test = np.load(folder / "y.npy"), folder / "train.csv", folder / "test.csv"
        # The list comes best first, so a row number, which is left out as an identifier, restores the order.
        pl.read_csv(test, infer_schema=False).with_row_index("row_number").write_csv(folder / "numbered.csv")
        job = timed(
            PAYOFF, "decide", train, "--target", "y", "--apply", folder / "numbered.csv", "--out", out, repeats=3
        )
        scores = pl.read_csv(out / "rows.csv", columns=["row_number", "probability"]).sort("row_number")
        ours.append((log_loss(truth, scores["probability"]), job.seconds, job.megabytes))
        job = timed(autogluon, HERE / "peers/autogluon_fit.py", train, test, out / "peer.csv")
        theirs.append((log_loss(truth, pl.read_csv(out / "peer.csv")["probability_1"]), job.seconds, job.megabytes))

    rows = [
        [
            folder.name,
            *(f"{one:.{digits}f} / {other:.{digits}f}" for one, other, digits in zip(a, b, (4, 1, 0), strict=True)),
        ]
        for folder, a, b in zip(folders, ours, theirs, strict=True)
    ]
    ratios = [f"**{ratio(a, b):.3f}**" for a, b in zip(np.transpose(ours), np.transpose(theirs), strict=True)]
    print_table(
        ["Payoff / AutoGluon", "Test log loss", "Seconds", "Peak MB"], [*rows, ["Geometric mean ratio", *ratios]]
    )
