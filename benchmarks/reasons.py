"""`score --reasons 3` beside plain `score` on 100,000 rows, without the start-up and files that they share."""

import time
from pathlib import Path

import polars as pl
from harness import print_table

import payoff

CASES = (
    ("telco_churn.csv", "Churn", "blend"),
    ("telco_churn.csv", "Contract", "blend"),
    ("ames.tsv", "SalePrice", "blend"),
    *(("telco_churn.csv", "Churn", learner) for learner in ("forest", "neural", "kernel", "neighbours")),
)


def compare(path: Path, target: str, learner: str, rows: int) -> list[str]:
    model, seconds = payoff.train(path, target=target, model=learner).model, []
    history = pl.read_csv(path, separator="\t" if path.suffix == ".tsv" else ",", infer_schema_length=None)
    frame = history.sample(rows, with_replacement=True, seed=0)
    for most in (0, 3):
        start = time.process_time()
        payoff.score(model, frame, reasons=most)
        seconds.append(time.process_time() - start)
    plain, explained = seconds
    return [f"{path.name}, {target}", learner, f"{plain:.2f}", f"{explained:.2f}", f"**{explained / plain:.1f}**"]


def run(data: Path, rows: int = 100_000) -> None:
    results = [compare(data / name, target, learner, rows) for name, target, learner in CASES]
    print_table(["Table", "Model", "Processor seconds, plain", "With reasons", "Ratio"], results)
