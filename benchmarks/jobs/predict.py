"""Judging, explaining and tuning models, pricing data, forecasting, and free text."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, peer_python, timed

from jobs import Call, Job

SKLEARN = sys.executable, HERE / "peers/sklearn_jobs.py"
TOPICS = 5


def write_table(rows: int, path: Path) -> Path:
    random = np.random.default_rng(0)
    x = random.normal(size=(12, rows)).round(3)
    log_odds = -1 + x[0] + 0.5 * x[1] + 0.7 * x[2] * x[3] + np.sin(2 * x[4]) + (x[5] > 1)
    outcome = random.random(rows) < 1 / (1 + np.exp(-log_odds))
    pl.DataFrame({f"x{place}": column for place, column in enumerate(x)} | {"y": outcome.astype(int)}).write_csv(path)
    return path


def write_texts(rows: int, length: int, path: Path) -> Path:
    """Made-up words by Zipf's law. A fifth of a text's words come from its topic, and one topic is the outcome."""
    random, size = np.random.default_rng(0), 30_000
    syllables = [first + second for first in "bcdfghjklmnprstvw" for second in "aeiou"]
    spelt = pl.Series(["".join(random.choice(syllables, 1 + len(str(rank)) // 2)) for rank in range(1, size + 1)])
    shares = 1 / np.arange(3, size + 3)
    topic, ranks = random.integers(TOPICS, size=rows), random.choice(size, (rows, length), p=shares / shares.sum())
    own = np.array([random.permutation(size) for _ in range(TOPICS)])[topic[:, None], ranks]
    used = spelt.gather(np.where(random.random(ranks.shape) < 0.2, own, ranks).ravel())
    texts = used.reshape(ranks.shape).arr.join(" ")
    pl.DataFrame({"text": texts, "y": ((topic == 0) ^ (random.random(rows) < 0.03)).astype(int)}).write_csv(path)
    return path


def on_table(job: str, **options: object) -> Callable[[int, Path], Call]:
    def prepare(rows: int, folder: Path) -> Call:
        table = write_table(rows, folder / "table.csv")
        return Call([table], {"target": "y", **options}, [*SKLEARN, job, table])

    return prepare


def explain(rows: int, folder: Path) -> Call:
    history, table = write_table(5000, folder / "history.csv"), write_table(rows, folder / "table.csv")
    timed(PAYOFF, "train", history, "--target", "y", "--out", folder / "trained")
    timed(*SKLEARN, "fit", history, folder / "model.pickle")
    return Call([folder / "trained", table], {}, [*SKLEARN, "explain", table, folder / "model.pickle"])


def forecast(series: int, folder: Path) -> Call:
    """Six years of months, with a drifting level and a season of each series' own."""
    random, months, history = np.random.default_rng(0), np.arange(72), folder / "history.csv"
    level = np.cumsum(random.normal(0.003, 0.02, (series, len(months))), axis=1)
    season = random.uniform(0, 0.3, (series, 1)) * np.sin(np.pi * months / 6 + random.uniform(0, 6, (series, 1)))
    values = np.exp(random.normal(6, 1, (series, 1)) + level + season + random.normal(0, 0.05, level.shape))
    names = np.repeat(np.arange(series), len(months))
    pl.DataFrame({"series": names, "t": np.tile(months, series), "value": values.ravel().round(1)}).write_csv(history)
    options = {"target": "value", "time": "t", "group": "series", "horizon": 12, "rows": folder / "ours.csv"}
    peer = peer_python("statsforecast", "statsforecast"), HERE / "peers/statsforecast_ets.py"
    return Call([history], options, [*peer, history, 12, 12, folder / "theirs.csv"])


def text(rows: int, folder: Path) -> Call:
    table = write_texts(rows, 100, folder / "texts.csv")
    options = {"topics": TOPICS, "rows": folder / "ours.csv"}
    return Call([table], options, [sys.executable, HERE / "peers/sklearn_topics.py", table, folder / "theirs.csv"])


def train_on_text(rows: int, folder: Path) -> Call:
    table = write_texts(rows, 20, folder / "texts.csv")
    return Call([table], {"target": "y", "out": folder / "ours"}, [*SKLEARN, "words", table, folder / "model.pickle"])


JOBS = [
    Job("evaluate", "scikit-learn's metrics", "rows", 5000, 1_000_000, on_table("evaluate", score=["x0", "x1"])),
    Job("segment", "a tree, sized by `GridSearchCV`", "rows", 5000, 250_000, on_table("segment")),
    Job("explain", "`permutation_importance`", "rows", 2000, 40_000, explain),
    Job("tune", "nested `GridSearchCV`", "rows", 1000, 5000, on_table("tune", select=False)),
    Job("worth", "a cross-validated ablation", "rows", 1000, 4000, on_table("worth", source=["x0,x1", "x6,x7"])),
    Job("forecast", "statsforecast's AutoETS", "series", 1, 100, forecast),
    Job("text", "TF-IDF and NMF", "texts of 100 words", 2000, 40_000, text),
    Job("train on text", "TF-IDF and logistic regression", "texts of 20 words", 3000, 40_000, train_on_text),
]
