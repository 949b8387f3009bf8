"""text: how well five topics match the BBC's sections, beside scikit-learn's TF-IDF and NMF."""

import sys
import tempfile
from pathlib import Path

import polars as pl
from harness import HERE, print_table, timed
from scipy.optimize import linear_sum_assignment
from scipy.stats.contingency import crosstab

import payoff


def run(data: Path, seeds: int = 5) -> None:
    found = {
        f"`text`, seed {seed}": payoff.text(data / "bbc_news.tar.gz", topics=5, seed=seed).rows for seed in range(seeds)
    }
    with tempfile.TemporaryDirectory() as folder:
        source, theirs = Path(folder) / "articles.csv", Path(folder) / "theirs.csv"
        next(iter(found.values())).select("label", "text").write_csv(source)
        timed(sys.executable, HERE / "peers/sklearn_topics.py", source, theirs)
        found["scikit-learn"] = pl.read_csv(theirs)
    print_table(
        ["Topics", "Articles in their section's topic"], [[name, _matched(rows)] for name, rows in found.items()]
    )


def _matched(rows: pl.DataFrame) -> str:
    """Under the best pairing of topics with sections, one to one."""
    counts = crosstab(rows["topic"].to_numpy(), rows["label"].to_numpy()).count
    return f"{counts[linear_sum_assignment(-counts)].sum() / len(rows):.1%}"
