from pathlib import Path

ARGUMENTS = [Path(__file__).parents[2] / "fixtures/format-1-full.payoff"]
OPTIONS = {"sql": "sqlite", "table": "customers"}
