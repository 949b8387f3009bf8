"""snapshot beside a pandas groupby, and query beside pandas and bare DuckDB, as whole processes."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, print_table, timed
from polars.testing import assert_frame_equal

SIZES = (10_000, 3_000_000)
DATES = ("2024-03-31", "2024-06-30", "2024-09-30")
SQL = "SELECT region, aisle, avg(paid) AS paid FROM {} JOIN {} USING (customer_id) GROUP BY 1, 2 ORDER BY 1, 2"
DUCKDB = "import duckdb, sys; duckdb.sql(sys.argv[1]).write_csv(sys.argv[2])"
PANDAS = (
    "import pandas as pd, sys; orders, people = (pd.read_csv(p, dtype={'customer_id': str}) for p in sys.argv[1:3]);"
    "orders.merge(people).groupby(['region', 'aisle']).paid.mean().to_csv(sys.argv[3])"
)


def run(data: Path, sizes: tuple[int, ...] = SIZES) -> None:
    rows = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            rows += _compare(Path(folder), size)
    print_table(["Job", "Events", "Peer", "Seconds, Payoff / peer", "Ratio", "Peak MB"], rows)


def _compare(folder: Path, size: int) -> list[list[str]]:
    orders, people, ours, theirs = (folder / f"{name}.csv" for name in ("orders", "people", "ours", "theirs"))
    _simulate(orders, people, size)
    roles = ("--id", "customer_id", "--time", "day", "--amount", "paid", *(f"--as-of={date}" for date in DATES))
    snapshot, query = ("snapshot", orders, *roles), ("query", SQL.format("orders", "people"), orders, people)
    jobs = [
        (snapshot, "pandas", (HERE / "peers/pandas_snapshot.py", orders, theirs, 90, *DATES)),
        (query, "pandas", ("-c", PANDAS, orders, people, theirs)),
        (query, "DuckDB", ("-c", DUCKDB, SQL.format(f"'{orders}'", f"'{people}'"), theirs)),
    ]
    rows, repeats = [], 3 if size <= 100_000 else 1
    for command, peer, script in jobs:
        one = timed(PAYOFF, *command, "--rows", ours, repeats=repeats)
        other = timed(sys.executable, *script, repeats=repeats)
        assert_frame_equal(pl.read_csv(ours), pl.read_csv(theirs), check_column_order=False)
        seconds, memory = f"{one.seconds:.2f} / {other.seconds:.2f}", f"{one.megabytes:.0f} / {other.megabytes:.0f}"
        rows.append([command[0], f"{size:,}", peer, seconds, f"{one.seconds / other.seconds:.2f}", memory])
    return rows


def _simulate(orders: Path, people: Path, size: int) -> None:
    chance = np.random.default_rng(0)
    ids = pl.Series(np.arange(size // 10)).cast(pl.String).str.zfill(8)
    pl.DataFrame({"customer_id": ids, "region": chance.choice(list("NESW"), len(ids))}).write_csv(people)
    columns = {
        "customer_id": ids.gather((len(ids) * chance.random(size) ** 2).astype(int)),
        "day": np.datetime64("2023-01-01") + chance.integers(0, 731, size),
        "paid": chance.gamma(2, 15, size).round(2),
        "aisle": chance.choice(["food", "toys", "tools", "books"], size),
    }
    pl.DataFrame(columns).write_csv(orders)
