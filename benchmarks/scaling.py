"""Scoring at scale: beside AutoGluon, on one Dask worker and two, and 50,000,000 rows in bounded memory."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
from contest import AUTOGLUON
from harness import HERE, PAYOFF, WORK, peer_python, print_table, timed
from loopback import cluster
from worlds import wide_table

_HISTORY, _COPIES = 10_000, 4


def run(data: Path, scale: float = 1) -> None:
    work = WORK / "scaling"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    try:
        _wide(work, round(500_000 * scale))
        _long(work, round(1_000_000 * scale))
    finally:
        shutil.rmtree(work)


def _learn(history: pl.DataFrame, work: Path) -> Path:
    history.write_csv(work / "history.csv")
    timed(PAYOFF, "decide", work / "history.csv", "--target", "y", "--benefit", 100, "--cost", 20, "--out", work / "m")
    return work / "m"


def _wide(work: Path, rows: int) -> None:
    table, new = wide_table(_HISTORY + rows), work / "new.csv"
    model = _learn(table[:_HISTORY], work)
    table[_HISTORY:].drop("y").write_csv(new)
    peer = (peer_python(*AUTOGLUON), HERE / "peers/autogluon_score.py", work / "peer")
    timed(*peer, work / "history.csv")
    ours, theirs = timed(PAYOFF, "score", model, new, "--rows", work / "ours.csv"), timed(*peer, new, work / "peer.csv")
    print_table(
        [f"Scoring {rows:,} rows by 29, CSV to CSV", "Payoff", "AutoGluon", "Ratio"],
        [
            [name, f"{one:,.1f}", f"{other:,.1f}", f"{other / one:.1f}"]
            for name, one, other in (
                ("Seconds", ours.seconds, theirs.seconds),
                ("Peak MB", ours.megabytes, theirs.megabytes),
            )
        ],
    )

    (parts := work / "parts").mkdir()
    for copy in range(_COPIES):
        (parts / f"{copy}.csv").hardlink_to(new)
    expected, seconds = np.tile(_probabilities(work / "ours.csv"), _COPIES), {}
    for workers in (1, 2):
        with cluster(workers) as running:
            job = timed(PAYOFF, "score", model, parts, "--rows", work / "dask.csv", "--scheduler", running.address)
        seconds[workers] = job.seconds, np.abs(_probabilities(work / "dask.csv") - expected).max()
    print_table(
        [
            f"Dask workers, {_COPIES * rows:,} rows",
            "Seconds",
            "Speed",
            "Largest gap to `score`",
            "Hours for a billion rows",
        ],
        [
            [
                workers,
                f"{took:.1f}",
                f"{seconds[1][0] / took:.2f}",
                f"{gap:.0e}",
                f"{took * 1e9 / (_COPIES * rows) / 3600:.1f}",
            ]
            for workers, (took, gap) in seconds.items()
        ],
    )


def _long(work: Path, rows: int) -> None:
    table, new = wide_table(_HISTORY + rows).select("x0", "x1", "c0", "y"), work / "long.csv"
    model, text = _learn(table[:_HISTORY], work), table[_HISTORY:].drop("y").write_csv(include_header=False).encode()
    with new.open("wb") as file:
        file.writelines([b"x0,x1,c0\n", *[text] * 50])
    job = timed(PAYOFF, "score", model, new, "--capacity", "1%", "--rows", work / "long_scored.csv")
    scored, acted = (
        pl.scan_csv(work / "long_scored.csv").select(pl.len(), pl.sum("act")).collect(engine="streaming").row(0)
    )
    print_table(
        ["Rows scored, with a capacity of 1%", "Acted on", "Seconds", "Peak MB"],
        [[f"{scored:,}", f"{acted:,}", f"{job.seconds:.0f}", f"{job.megabytes:,.0f}"]],
    )


def _probabilities(path: Path) -> np.ndarray:
    return pl.read_csv(path, columns=["probability"]).to_series().to_numpy()
