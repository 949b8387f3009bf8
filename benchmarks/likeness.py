"""`similar` and `reduce` beside pandas and scikit-learn, from a CSV file to a CSV file, as whole processes."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, WORK, peer_python, print_table, timed

import payoff

# The peer's job, our command, and the small size. The large one is ten times that.
JOBS = [
    ("one", ["similar", "--to", "c0"], 20_000),
    ("each", ["similar"], 5_000),
    *((method, ["reduce", "--k", "3", "--method", method], 20_000) for method in ("pca", "svd", "nmf")),
]
WHISKIES = [0.643, 0.647, 0.667, 0.667, 0.667]


def spending_file(rows: int) -> Path:
    """Sixteen amounts that follow three habits, and two categories."""
    path, random = WORK / f"spending_{rows}.csv", np.random.default_rng(0)
    if not path.exists():
        amounts = random.gamma(2, 10, (rows, 3)) @ random.random((3, 16)) ** 2 + random.gamma(2, 3, (rows, 16))
        columns = {f"spend_{place}": each for place, each in enumerate(amounts.round(2).T)}
        levels = {name: random.choice(list("abcd"), rows) for name in ("plan", "region")}
        WORK.mkdir(exist_ok=True)
        pl.DataFrame({"id": [f"c{row}" for row in range(rows)], **columns, **levels}).write_csv(path)
    return path


def whiskies(data: Path) -> None:
    flavours = ["color.*", "nose.*", "body.*", "pal.*", "fin.*"]
    found = payoff.similar(data / "scotch.csv", to="Bunnahabhain", distance="jaccard", column=flavours, top=5)
    rows = [
        [each["id"], f"{each['distance']:.3f}", known]
        for each, known in zip(found.tables["nearest"], WHISKIES, strict=True)
    ]
    print_table(["Nearest to Bunnahabhain", "Jaccard", "Known"], rows)


def run(data: Path) -> None:
    whiskies(data)
    # skrub's environment has both pandas and scikit-learn.
    python, out, rows = peer_python("skrub", "skrub", "polars", "pyarrow"), WORK / "likeness.csv", []
    for job, (command, *options), small in JOBS:
        for size in (small, 10 * small):
            ours = timed(PAYOFF, command, spending_file(size), *options, "--rows", out)
            peer = timed(python, HERE / "peers/sklearn_patterns.py", job, spending_file(size), out)
            times = [f"{each.seconds:.2f} s, {each.megabytes:,.0f} MB" for each in (ours, peer)]
            rows.append(
                [f"`{' '.join([command, *options])}`", f"{size:,}", *times, f"**{peer.seconds / ours.seconds:.1f}x**"]
            )
    print_table(["Job", "Rows of 18 columns", "Payoff", "scikit-learn", "Speed"], rows)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
