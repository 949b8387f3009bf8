"""Run the benchmarks on a quiet machine, and print their tables for docs/benchmarks.md."""

import argparse
import importlib
from pathlib import Path

from harness import WORK, compile_payoff

BENCHMARKS = (
    "main_job",
    "other_tables",
    "unseen_tables",
    "slow_peers",
    "row_amounts",
    "honesty",
    "everywhere",
    "sizes",
    "reading",
    "leaks",
    "auditing",
    "other_targets",
    "measuring",
    "reasons",
    "data_worth",
    "estimator_checks",
    "uplifting",
    "experiments",
    "effects",
    "likeness",
    "clustering",
    "oddities",
    "associations",
    "recommending",
    "linking",
    "wording",
    "topics",
    "forecasting",
    "scraping",
    "serving",
    "agreement",
    "monitoring",
    "scaling",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data, with make_splits.py beside it")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; all by default")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    compile_payoff()
    for name in arguments.names or BENCHMARKS:
        print(f"## {name}\n", flush=True)
        importlib.import_module(name).run(arguments.data.resolve())
