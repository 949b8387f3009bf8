"""text: how well five topics match the BBC's sections, and the time beside scikit-learn's TF-IDF and NMF."""

import sys
import tempfile
from pathlib import Path

import polars as pl
from harness import HERE, PAYOFF, print_table, timed
from scipy.optimize import linear_sum_assignment
from scipy.stats.contingency import crosstab

import payoff


def run(data: Path, copies: tuple[int, ...] = (1, 10), seeds: int = 5) -> None:
    found = [payoff.text(data / "bbc_news.tar.gz", topics=5, seed=seed).rows for seed in range(seeds)]
    print_table(["Seed", "Articles in their section's topic"], list(enumerate(map(_matched, found))))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        source, our_rows, their_rows = (Path(folder) / name for name in ("articles.csv", "ours.csv", "theirs.csv"))
        for times in copies:
            # Each copy is marked, so that none is passed over as a repeat.
            marked = (found[0].select("label", pl.col("text") + f" {copy}") for copy in range(times))
            pl.concat(marked).write_csv(source)
            ours = timed(PAYOFF, "text", source, "--topics", 5, "--rows", our_rows)
            theirs = timed(sys.executable, HERE / "peers/sklearn_topics.py", source, their_rows)
            rows.append(
                [
                    f"{times * len(found[0]):,}",
                    f"{ours.seconds:.2f} / {theirs.seconds:.2f}",
                    f"{ours.seconds / theirs.seconds:.2f}",
                    f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}",
                    " / ".join(_matched(pl.read_csv(path)) for path in (our_rows, their_rows)),
                ]
            )
    print_table(["Articles", "Seconds, Payoff / scikit-learn", "Ratio", "Peak MB", "Matched"], rows)


def _matched(rows: pl.DataFrame) -> str:
    """Under the best pairing of topics with sections, one to one."""
    counts = crosstab(rows["topic"].to_numpy(), rows["label"].to_numpy()).count
    return f"{counts[linear_sum_assignment(-counts)].sum() / len(rows):.1%}"
