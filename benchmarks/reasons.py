"""`score --reasons 3` beside plain `score` on 100,000 rows: as whole processes, and the computation alone."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
from harness import PAYOFF, WORK, compile_payoff, print_table, timed

import payoff

CASES = (
    ("telco_churn.csv", "Churn", "blend"),
    ("telco_churn.csv", "Contract", "blend"),
    ("ames.tsv", "SalePrice", "blend"),
    *(("telco_churn.csv", "Churn", learner) for learner in ("forest", "neural", "kernel", "neighbours")),
)


def processor_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def compare(path: Path, target: str, learner: str, rows: int) -> list[str]:
    folder = WORK / "reasons"
    payoff.train(path, target=target, model=learner, out=folder)
    history = pl.read_csv(path, separator="\t" if path.suffix == ".tsv" else ",", infer_schema=False)
    history.sample(rows, with_replacement=True, seed=0).write_csv(folder / "new.csv")
    command = (PAYOFF, "score", folder, folder / "new.csv", "--rows", folder / "scored.csv")
    whole = [timed(*command, *extra).seconds for extra in ((), ("--reasons", 3))]
    frame = pl.read_csv(folder / "new.csv", infer_schema_length=None)
    inner = [processor_seconds(lambda most=most: payoff.score(folder, frame, reasons=most)) for most in (0, 3)]
    times = [f"{plain:.2f} s, {reasons:.2f} s (**{reasons / plain:.1f}x**)" for plain, reasons in (whole, inner)]
    return [f"{path.name}, {target}", learner, *times]


def run(data: Path, rows: int = 100_000) -> None:
    compile_payoff()
    results = [compare(data / name, target, learner, rows) for name, target, learner in CASES]
    print_table(["Table", "Model", "Whole process: plain, with reasons", "Processor time on a frame"], results)


if __name__ == "__main__":
    run(Path(sys.argv[1]), *map(int, sys.argv[2:]))
