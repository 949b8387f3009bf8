"""The commands that find patterns with no target, each from a file to a file."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from clustering import five_groups
from harness import HERE, peer_python
from linking import ring_network

from jobs import Call, Job

PEERS = HERE / "peers"


def _cluster(rows: int, folder: Path) -> Call:
    """Neither side is told k."""
    table, out = folder / "groups.csv", folder / "out.csv"
    five_groups(rows)[0].write_csv(table, float_precision=3)
    return Call([table], {"rows": out}, [sys.executable, PEERS / "sklearn_kmeans.py", table, out, *range(2, 11)])


def _spending(rows: int, folder: Path, *, has_id: bool = True) -> Path:
    """Sixteen amounts that follow three habits, and two categories."""
    path, random = folder / "spending.csv", np.random.default_rng(0)
    prices, habits = random.random((16, 3)) ** 2, random.gamma(2, 10, (3, rows))
    columns = {f"spend_{place}": each @ habits + random.gamma(2, 3, rows) for place, each in enumerate(prices)}
    levels = {name: pl.Series(list("abcd")).gather(random.integers(4, size=rows)) for name in ("plan", "region")}
    ids = {"id": "c" + pl.int_range(rows, eager=True).cast(pl.String)} if has_id else {}
    pl.DataFrame(ids | columns | levels).write_csv(path, float_precision=2)
    return path


def _beside_scikit_learn(job: str, rows: int, folder: Path, **options: object) -> Call:
    table, out = _spending(rows, folder), folder / "out.csv"
    # skrub's environment has both pandas and scikit-learn.
    python = peer_python("skrub", "skrub", "polars", "pyarrow")
    return Call([table], {**options, "rows": out}, [python, PEERS / "sklearn_patterns.py", job, table, out])


def _anomalies(rows: int, folder: Path) -> Call:
    table, out = _spending(rows, folder, has_id=False), folder / "out.csv"
    return Call([table], {"rows": out}, [sys.executable, PEERS / "isolation_forest.py", table, out])


def _ranks(random: np.random.Generator, items: int, offset: int, size: int) -> np.ndarray:
    """Zipf's law: an item's share falls with its rank."""
    shares = 1 / np.arange(offset, items + offset)
    return random.choice(items, size, p=shares / shares.sum())


def _baskets(baskets: int, folder: Path) -> Call:
    """About nine of 5,000 items in a basket, where some items bring the next one along."""
    random, table, out = np.random.default_rng(0), folder / "baskets.csv", folder / "out.csv"
    basket = np.repeat(np.arange(baskets), 1 + random.poisson(7, baskets))
    bought = pl.DataFrame({"basket": basket, "item": _ranks(random, 5000, 5, len(basket))})
    beside = bought.filter((bought["item"].to_numpy() % 3 == 0) & (random.random(len(basket)) < 0.4))
    bought = pl.concat([bought, beside.with_columns(pl.col("item") + 1)]).unique(maintain_order=True)
    lines = bought.group_by("basket", maintain_order=True).agg(pl.format("sku{}", "item").str.join(",").alias("line"))
    lines.select("line").write_csv(table, include_header=False, quote_style="never")
    peer = [peer_python("mlxtend", "mlxtend", "prefixspan"), PEERS / "mlxtend_rules.py", table, 0.002, 0.25, out]
    return Call([table], {"support": 0.002, "confidence": 0.25, "rows": out}, peer)


def _sequences(events: int, folder: Path) -> Call:
    """Twenty events a customer, of 500 items. No two share a time, since the peer cannot take that."""
    random, table, out = np.random.default_rng(0), folder / "events.csv", folder / "out.csv"
    item, time = _ranks(random, 500, 3, events), 1_700_000_000 + random.permutation(events)
    pl.DataFrame({"customer": random.integers(events // 20, size=events), "time": time, "item": item}).write_csv(table)
    peer = [peer_python("mlxtend", "mlxtend", "prefixspan"), PEERS / "prefixspan_patterns.py", table, 0.01, out]
    return Call([table], {"support": 0.01, "confidence": 0, "rows": out}, peer)


def _links(links: int, folder: Path) -> Call:
    table, out = folder / "edges.txt", folder / "out.csv"
    ring_network(links).write_csv(table, separator=" ", include_header=False)
    return Call([table], {"rows": out}, [peer_python("networkx", "networkx"), PEERS / "networkx_links.py", table, out])


def _recommend(events: int, folder: Path) -> Call:
    """Shaped like MovieLens: 10,000 films and 160 events a user, some far busier. Half are in the user's own genre."""
    random, table, out = np.random.default_rng(0), folder / "ratings.csv", folder / "out.csv"
    busy = random.lognormal(size=events // 160)
    user, film = np.sort(random.choice(len(busy), events, p=busy / busy.sum())), _ranks(random, 10_000, 40, events)
    film = np.where(random.random(events) < 0.5, film // 10 * 10 + user % 10, film)
    time = 1_500_000_000 + random.integers(10**8, size=events)
    pl.DataFrame({"userId": user, "movieId": film, "timestamp": time}).write_csv(table)
    peer = [peer_python("implicit", "implicit", "pandas"), PEERS / "implicit_als.py", table, out]
    return Call([table], {"user": "userId", "item": "movieId", "rows": out}, peer)


JOBS = [
    Job("cluster", "scikit-learn's k-means, k from 2 to 10", "rows", 5_000, 600_000, _cluster),
    Job(
        "similar --to",
        "scikit-learn",
        "rows",
        5_000,
        400_000,
        lambda rows, folder: _beside_scikit_learn("one", rows, folder, to="c0"),
    ),
    Job(
        "similar for every row",
        "scikit-learn's NearestNeighbors",
        "rows",
        5_000,
        60_000,
        lambda rows, folder: _beside_scikit_learn("each", rows, folder),
    ),
    Job(
        "reduce",
        "scikit-learn's PCA",
        "rows",
        5_000,
        400_000,
        lambda rows, folder: _beside_scikit_learn("pca", rows, folder, k=3),
    ),
    Job("anomalies", "IsolationForest", "rows", 5_000, 400_000, _anomalies),
    Job("baskets", "mlxtend's FP-growth", "baskets", 10_000, 150_000, _baskets),
    Job("sequences", "PrefixSpan", "events", 30_000, 700_000, _sequences),
    Job("links", "networkx", "links", 10_000, 140_000, _links),
    Job("recommend", "implicit's ALS", "events", 100_000, 1_000_000, _recommend),
]
