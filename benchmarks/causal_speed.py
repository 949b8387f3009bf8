"""`assign` and `effect` beside a pandas hash, DoubleML and statsmodels, at one size and at ten times that."""

import json
from pathlib import Path

import numpy as np
import polars as pl
from effect_worlds import confounded, nudged, panel
from harness import HERE, PAYOFF, WORK, peer_python, print_table, timed

from payoff.words import flag


def _people(rows):
    return pl.DataFrame({"id": "C" + pl.Series(np.arange(rows)).cast(pl.String), "spend": np.arange(rows) % 997})


# The peer's job: a title, the smaller size, and the table and options for a size.
JOBS = {
    "hash": ("assign / pandas and SHA-256", 200_000, lambda rows: (_people(rows), {"id": "id"})),
    "adjust": ("effect, adjusting / DoubleML", 10_000, lambda rows: confounded(0, rows)[:2]),
    "instrument": ("effect, instrument / statsmodels", 100_000, lambda rows: nudged(0, rows)[:2]),
    "panel": ("effect, differences / statsmodels", 1_000, lambda rows: panel(0, groups=rows // 10)[:2]),
}


def compare(job: str, rows: int) -> list[str]:
    title, _, world = JOBS[job]
    (table, options), path, out = world(rows), WORK / "causal.csv", WORK / "causal_rows.csv"
    table.write_csv(path)
    flags = [part for name, value in options.items() for part in (flag(name), value)]
    ours = timed(PAYOFF, *(("assign", "--rows", out) if job == "hash" else ("effect",)), path, *flags, "--json")
    theirs = timed(peer_python("doubleml", "doubleml"), HERE / "peers/causal_peers.py", job, path, out)
    effects = (
        ""
        if job == "hash"
        else f"{json.loads(ours.output)['figures']['effect']['value']:.3f} / {float(theirs.output):.3f}"
    )
    seconds, megabytes = f"{ours.seconds:.2f} / {theirs.seconds:.2f}", f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}"
    return [title, f"{rows:,}", seconds, f"**{ours.seconds / theirs.seconds:.2f}**", megabytes, effects]


def run(data: Path) -> None:
    lines = [compare(job, rows * times) for job, (_, rows, _) in JOBS.items() for times in (1, 10)]
    print_table(["Payoff / peer", "Rows", "Seconds", "Ratio", "Peak MB", "Effect"], lines)
