"""The commands that get and check data."""

import struct
import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, peer_python
from reading import write_clean_file

from jobs import Call, Job

_DATES = ["2024-03-31", "2024-06-30", "2024-09-30"]
_SQL = "SELECT region, aisle, avg(paid) AS paid FROM {} JOIN {} USING (customer_id) GROUP BY 1, 2 ORDER BY 1, 2"
_DUCKDB = "import duckdb, sys; duckdb.sql(sys.argv[1]).write_csv(sys.argv[2])"
_PANDAS = (
    "import pandas as pd, sys; orders, people = (pd.read_csv(p, dtype={'customer_id': str}) for p in sys.argv[1:3]);"
    "orders.merge(people).groupby(['region', 'aisle']).paid.mean().to_csv(sys.argv[3])"
)
_POINTS_A_RING = 1000


def _audit(rows: int, folder: Path) -> Call:
    write_clean_file(table := folder / "table.csv", rows)
    skrub = peer_python("skrub", "skrub", "polars", "pyarrow")
    return Call([table], {"out": folder / "ours"}, [skrub, HERE / "peers/skrub_report.py", table, folder / "its.html"])


def _shop(events: int, folder: Path) -> tuple[Path, Path]:
    """Two years of orders, and the region of each customer."""
    orders, people, chance = folder / "orders.csv", folder / "people.csv", np.random.default_rng(0)
    ids = pl.Series(np.arange(events // 10)).cast(pl.String).str.zfill(8)

    def drawn(labels: list[str], count: int) -> pl.Series:
        return pl.Series(labels).gather(chance.integers(len(labels), size=count))

    pl.DataFrame({"customer_id": ids, "region": drawn(list("NESW"), len(ids))}).write_csv(people)
    columns = {
        "customer_id": ids.gather((len(ids) * chance.random(events) ** 2).astype(int)),
        "day": np.datetime64("2023-01-01") + chance.integers(0, 731, events),
        "paid": chance.gamma(2, 15, events).round(2),
        "aisle": drawn(["food", "toys", "tools", "books"], events),
    }
    pl.DataFrame(columns).write_csv(orders)
    return orders, people


def _query(events: int, folder: Path) -> Call:
    tables = _shop(events, folder)
    peer = [sys.executable, "-c", _DUCKDB, _SQL.format(*(f"'{table}'" for table in tables)), folder / "its.csv"]
    return Call([_SQL.format("orders", "people"), *tables], {"rows": folder / "ours.csv"}, peer)


def _query_beside_pandas(events: int, folder: Path) -> Call:
    call = _query(events, folder)
    return Call(call.arguments, call.options, [sys.executable, "-c", _PANDAS, *call.arguments[1:], folder / "its.csv"])


def _snapshot(events: int, folder: Path) -> Call:
    orders, _ = _shop(events, folder)
    options = {"id": "customer_id", "time": "day", "amount": "paid", "as_of": _DATES, "rows": folder / "ours.csv"}
    peer = [sys.executable, HERE / "peers/pandas_snapshot.py", orders, folder / "its.csv", 90, *_DATES]
    return Call([orders], options, peer)


def _map(regions: int, folder: Path) -> Call:
    table, shapes = folder / "sales.csv", folder / "grid.shp"
    table.write_text("code,sales\n" + "".join(f"{code},{code * 37 % 1000}\n" for code in range(regions)))
    _write_shapes(shapes, regions)
    geopandas = peer_python("geopandas", "geopandas", "matplotlib")
    peer = [geopandas, HERE / "peers/geopandas_map.py", table, shapes, "code", "sales", folder / "its.svg"]
    return Call([table, shapes], {"id": "code", "column": "sales", "out": folder / "ours"}, peer)


def _write_shapes(path: Path, regions: int) -> None:
    """A grid of regions with crinkled edges."""
    angles, across = np.linspace(0, -2 * np.pi, _POINTS_A_RING), int(np.ceil(regions**0.5))
    ring = (0.45 + 0.03 * np.sin(30 * angles))[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    ring[-1] = ring[0]
    records, index, at = [], [], 50
    for shape in range(regions):
        points = (ring + divmod(shape, across)) * 20 / across + (0, 30)
        record = struct.pack("<I4d3I", 5, *points.min(0), *points.max(0), 1, len(points), 0) + points.tobytes()
        records.append(struct.pack(">II", shape + 1, len(record) // 2) + record)
        index.append(struct.pack(">II", at, len(record) // 2))
        at += 4 + len(record) // 2
    for suffix, body in ((".shp", b"".join(records)), (".shx", b"".join(index))):
        head = struct.pack(">I20xI", 9994, 50 + len(body) // 2) + struct.pack("<II4d32x", 1000, 5, -1, 29, 21, 51)
        path.with_suffix(suffix).write_bytes(head + body)
    head = struct.pack("<4BIHH20x11sc4xB15x", 3, 99, 1, 1, regions, 65, 7, b"code", b"C", 6)
    path.with_suffix(".dbf").write_bytes(head + b"\r" + b"".join(b" %06d" % shape for shape in range(regions)))


JOBS = [
    Job("audit", "skrub", "rows of 30 columns", 5_000, 700_000, _audit),
    Job("query", "DuckDB", "orders", 10_000, 4_000_000, _query),
    Job("query beside pandas", "pandas", "orders", 10_000, 4_000_000, _query_beside_pandas),
    Job("snapshot", "pandas", "orders", 10_000, 1_500_000, _snapshot),
    Job("map", "geopandas", "regions of 1,000 points", 50, 6_000, _map),
]
