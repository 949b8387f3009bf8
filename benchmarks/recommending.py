"""`recommend` on MovieLens beside ALS from implicit: NDCG@10 on each user's latest fifth."""

from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, WORK, peer_python, print_table, timed

FOLDER = WORK / "recommending"
LISTS = FOLDER / "lists.csv"
COLUMNS = ("--user", "userId", "--item", "movieId")


def commands(data: Path, events: Path) -> dict[str, tuple[object, ...]]:
    ours = (PAYOFF, "recommend", events, *COLUMNS, "--rows", LISTS)
    return {
        "`implicit` ALS": (
            peer_python("implicit", "implicit", "pandas"),
            HERE / "peers/implicit_als.py",
            events,
            LISTS,
        ),
        "`recommend`": ours,
        "with `--rating` and `--items`": (*ours, "--rating", "rating", "--items", data / "movielens_movies.csv"),
    }


def ndcg(lists: pl.DataFrame, held: pl.DataFrame) -> float:
    """Every held-out film counts, whatever its rating."""
    gains = 1 / np.log2(np.arange(2, 12))
    found = lists.join(held, on=["userId", "movieId"]).join(held.group_by("userId").len(), on="userId")
    perfect = np.cumsum(gains)[found["len"].clip(upper_bound=10).to_numpy() - 1]
    return float((gains[found["rank"].to_numpy() - 1] / perfect).sum() / held["userId"].n_unique())


def run(data: Path) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    ratings = pl.read_csv(data / "movielens_ratings.csv").sort("userId", "timestamp", maintain_order=True)
    is_early = (pl.int_range(pl.len()) < pl.len() * 4 // 5).over("userId")
    ratings.filter(is_early).write_csv(earlier := FOLDER / "earlier.csv")
    scores = {}
    for name, command in commands(data, earlier).items():
        timed(*command)
        scores[name] = ndcg(pl.read_csv(LISTS), ratings.filter(~is_early))
    peer = next(iter(scores.values()))
    print_table(
        ["MovieLens", "NDCG@10", "Above ALS by"],
        [[name, f"{score:.3f}", f"{score / peer - 1:.0%}"] for name, score in scores.items()],
    )
