"""Exported SQL beside `score` on telco, bank and hotel, with blanks and unseen values, on the real engines."""

import shutil
import time
from pathlib import Path

import numpy as np
import polars as pl
from engines import INITDB, connections, fetch, load
from harness import print_table

import payoff
from payoff.tables.read import read_table

CASES = {
    "telco": ("telco_churn.csv", {"target": "Churn", "benefit": "3 * MonthlyCharges", "cost": 30, "capacity": "10%"}),
    "bank": (
        "bank_marketing.csv",
        {"target": "y", "ignore": "duration", "benefit": 100, "cost": 10, "capacity": "10%"},
    ),
    "hotel": ("hotel_bookings.csv.zip", {"target": "is_canceled", "benefit": "0.2 * adr", "cost": 5, "budget": 20_000}),
}


def spoiled(cells: pl.DataFrame, rows: int) -> pl.DataFrame:
    """Some rows as text, with one cell in fifty blank or never seen."""
    random, columns = np.random.default_rng(0), []
    for column in cells.sample(min(rows, len(cells)), seed=0).cast(pl.String):
        for odd in (None, " ", "NULL", "never seen"):
            column = column.scatter(np.flatnonzero(random.random(len(column)) < 0.005), odd)
        columns.append(column)
    return pl.DataFrame(columns)


def run(data: Path, rows: int = 2000) -> None:
    results = []
    with connections(next(filter(None, map(shutil.which, INITDB)))) as engines:
        for name, (file, options) in CASES.items():
            model = payoff.decide(data / file, **options).model
            frame = spoiled(read_table(data / file, {}).cells, rows)
            start = time.perf_counter()
            expected = payoff.score(model, frame).rows
            ours = time.perf_counter() - start
            for engine, connection in engines.items():
                sql = payoff.export(model, sql=engine).document
                load(connection, frame)
                start = time.perf_counter()
                got = fetch(connection, sql)
                seconds = time.perf_counter() - start
                gaps = [np.abs(expected[key].to_numpy() - got[key]) for key in ("probability", "expected_value", "act")]
                agreement = [f"{gaps[0].max():.0e}", f"{gaps[1].max():.0e}", f"{gaps[2].sum()} of {len(frame):,}"]
                results.append(
                    [name, engine, f"{len(sql) / 1e6:.2f}", *agreement, f"{seconds:.1f} s ({seconds / ours:.0f}x)"]
                )
    header = [
        "Table",
        "Engine",
        "MB of SQL",
        "Probability gap",
        "Value gap",
        "Actions that differ",
        "Time (to score's)",
    ]
    print_table(header, results)
