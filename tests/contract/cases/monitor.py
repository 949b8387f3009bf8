from pathlib import Path

import polars as pl
from samples import customers

ARGUMENTS = [Path(__file__).parents[2] / "fixtures/format-1-plain.payoff"]
TABLES = {"new.csv": customers(300, seed=1).with_columns(pl.col("usage") + 1, week=pl.int_range(300) // 100)}
OPTIONS = {"time": "week"}
NEEDED_COLUMN = "week"
