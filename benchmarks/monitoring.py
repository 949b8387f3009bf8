"""`monitor`: false alarms on fresh samples, and planted shifts named."""

from pathlib import Path

import numpy as np
import polars as pl
from harness import print_table

import payoff

MONEY = {"benefit": "2 * charge", "cost": 30}
HISTORIES = (1_000, 5_000, 5_000, 30_000)
SHIFTS = {
    "usage": pl.col("usage") + 0.5,
    "charge": pl.col("charge") * 1.3,
    "plan": pl.col("plan").replace("basic", "starter"),
    "months": pl.when(pl.int_range(pl.len()) % 2 == 0).then("months").alias("months"),
}


def customers(rows: int, *seed: int) -> pl.DataFrame:
    random = np.random.default_rng([rows, *seed])
    plan, months = random.choice(["basic", "plus", "gold"], rows), random.integers(1, 60, rows)
    usage = random.normal(size=rows).round(2)
    log_odds = -1.4 + 1.2 * usage - 0.04 * (months - 30) + (plan == "basic")
    return pl.DataFrame(
        {
            "plan": plan,
            "months": months,
            "usage": usage,
            "charge": random.uniform(20, 120, rows).round(2),
            "shop": "shop " + pl.Series(random.zipf(1.5, rows) % 300).cast(pl.String),
            **{f"other_{place}": random.lognormal(size=rows).round(place % 3) for place in range(10)},
            "left": (random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int),
        }
    )


def alarms(samples: dict[int, int]) -> None:
    """`samples` has, for each size, how many are drawn for each model. Fresh ones carry their outcomes."""
    models = [payoff.decide(customers(rows, 0, at), target="left", **MONEY).model for at, rows in enumerate(HISTORIES)]
    lines = []
    for rows, repeats in samples.items():
        false, named = [], []
        for trial, model in enumerate(models * repeats):
            table, column = customers(rows, 1, trial), list(SHIFTS)[(trial + trial // len(models)) % len(SHIFTS)]
            false.append(payoff.monitor(model, table).figures["alarms"].value > 0)
            found = payoff.monitor(model, table.drop("left").with_columns(SHIFTS[column])).findings
            named.append(any(each.code == "drift" and column in each.columns for each in found))
        lines.append([f"{rows:,}", len(false), f"{np.mean(false):.1%}", f"{np.mean(named):.1%}"])
    print_table(["Rows", "Samples", "False alarms", "Planted shift named"], lines)


def run(data: Path) -> None:
    alarms({500: 25, 5_000: 15, 50_000: 5, 500_000: 2})
