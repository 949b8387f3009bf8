"""`train` on free text beside a tuned scikit-learn TF-IDF pipeline on the same folds, and on many short texts."""

import json
import sys
import tarfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, WORK, print_table, timed

from payoff.learning.problem import frame_problem, named_target
from payoff.tables.read import read_table


def documents(path: Path) -> pl.DataFrame:
    with tarfile.open(path) as archive:
        files = [each for each in archive if each.isfile() and each.name.endswith(".txt")]
        found = [(each.name, archive.extractfile(each).read().decode(errors="replace")) for each in files]
    rows = [(Path(name).parent.name, text) for name, text in sorted(found)]
    return pl.DataFrame(rows, schema=["label", "text"], orient="row")


def messages(data: Path) -> pl.DataFrame:
    return pl.read_csv(data / "sms_spam.csv").rename({"type": "label"})


def compare(name: str, frame: pl.DataFrame, positive: str | None) -> list[str]:
    options = {"target": "label"} | ({"positive": positive} if positive else {})
    table, fold = read_table(frame, {}), np.full(len(frame), -1)
    problem = frame_problem(table, named_target(table, options), options, wording={})
    for place, each in enumerate(problem.splits.folds):
        fold[problem.known[each.test]] = place
    frame.write_parquet(WORK / "texts.parquet")
    frame.with_columns(fold=fold).write_parquet(WORK / "folds.parquet")
    flags = [f"--{option}={value}" for option, value in options.items()]
    ours = timed(PAYOFF, "train", WORK / "texts.parquet", *flags, "--json", "--out", WORK / "out")
    peer = timed(sys.executable, HERE / "peers/tfidf_search.py", WORK / "folds.parquet")
    accuracy = json.loads(ours.output)["tables"]["models"][0]["accuracy"]
    times = [f"{ours.seconds:.1f} s", f"{peer.seconds:.1f} s", f"**{peer.seconds / ours.seconds:.1f}x**"]
    return [name, f"{accuracy:.2%}", f"{float(peer.output):.2%}", *times]


def many_short_texts(data: Path, size: int = 200_000) -> None:
    """Each is a real message with four words of others after it, so that no two are the same."""
    random, source = np.random.default_rng(0), messages(data)
    vocabulary = source["text"].str.split(" ").explode()
    frame = source[random.integers(len(source), size=size)]
    extras = [vocabulary.gather(random.integers(len(vocabulary), size=size)) for _ in range(4)]
    label = np.where(random.random(size) < 0.05, frame["label"].shuffle(0), frame["label"])
    frame.select(label=label, text=pl.concat_str("text", *extras, separator=" ")).write_csv(WORK / "short.csv")
    ours = timed(PAYOFF, "train", WORK / "short.csv", "--target", "label", "--out", WORK / "out")
    print_table(
        ["Short texts", "Time", "Memory"], [[f"{size:,}", f"{ours.seconds:.1f} s", f"{ours.megabytes:,.0f} MB"]]
    )


def run(data: Path) -> None:
    WORK.mkdir(exist_ok=True)
    rows = [
        compare("SMS spam", messages(data), "spam"),
        compare("Film reviews", documents(data / "review_polarity.tar.gz"), "pos"),
        compare("BBC articles", documents(data / "bbc_news.tar.gz"), None),
    ]
    print_table(["Accuracy", "`train`", "TF-IDF search", "Our time", "Its time", "Speed"], rows)
    many_short_texts(data)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
