from pathlib import Path

from samples import customers

ARGUMENTS = [Path(__file__).parents[2] / "fixtures/format-1-plain.payoff"]
TABLES = {"new.csv": customers(60, seed=1)}
NEEDED_COLUMN = "usage"
