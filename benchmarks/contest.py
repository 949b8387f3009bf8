"""Fit and score tables of two classes with several tools, as whole processes."""

import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from harness import HERE, PAYOFF, WORK, Timing, peer_python, print_table, ratio, timed
from sklearn.metrics import log_loss

from payoff.tables.read import read_table

AUTOGLUON = ("autogluon", "autogluon.tabular[lightgbm,catboost]", "xgboost-cpu")
OUT = WORK / "out"

# From a folder with train.csv and test.csv to each test row's probability.
Tool = Callable[[Path], tuple[np.ndarray, Timing]]


@dataclass(frozen=True)
class Score:
    log_loss: float
    seconds: float
    megabytes: float
    # As a share of what perfect foresight would earn.
    profit: float


def main_splits(data: Path) -> list[Path]:
    subprocess.run([sys.executable, data.parent / "make_splits.py", WORK / "splits"], check=True, capture_output=True)
    return sorted((WORK / "splits").iterdir())


def split(file: Path, name: str, target: str, positive: str, dropped: Sequence[str] = ()) -> Path:
    table = read_table(file, {}).cells
    table = table.select(column for column in table if column.name not in dropped and not column.is_null().all())
    table = table.with_columns(y=(table[target] == positive).cast(pl.Int8)).drop(target)
    table, cut = table[np.random.default_rng(0).permutation(len(table))], int(0.7 * len(table))
    folder = WORK / "other tables" / name
    folder.mkdir(parents=True, exist_ok=True)
    table[:cut].write_csv(folder / "train.csv")
    table[cut:].drop("y").write_csv(folder / "test.csv")
    np.save(folder / "y.npy", table["y"][cut:].to_numpy())
    return folder


def decided(folder: Path, *options: object, repeats: int = 1) -> tuple[pl.DataFrame, Timing]:
    command = (PAYOFF, "decide", folder / "train.csv", "--target", "y", "--apply", _numbered(folder), "--out", OUT)
    job = timed(*command, *options, repeats=repeats)
    return _in_order(), job


def _numbered(folder: Path) -> Path:
    """The list comes best first, so a row number, which is left out as an identifier, restores the order."""
    pl.read_csv(folder / "test.csv", infer_schema=False).with_row_index("row_number").write_csv(folder / "numbered.csv")
    return folder / "numbered.csv"


def _in_order() -> pl.DataFrame:
    return pl.read_csv(OUT / "rows.csv", infer_schema_length=None).sort("row_number")


def payoff_tool(*options: object, repeats: int = 1) -> Tool:
    def run(folder: Path) -> tuple[np.ndarray, Timing]:
        rows, job = decided(folder, *options, repeats=repeats)
        return rows["probability"].to_numpy(), job

    return run


def from_python(folder: Path) -> tuple[np.ndarray, Timing]:
    program = "import payoff, sys; payoff.decide(sys.argv[1], target='y', apply=sys.argv[2], out=sys.argv[3])"
    job = timed(sys.executable, "-c", program, folder / "train.csv", _numbered(folder), OUT)
    return _in_order()["probability"].to_numpy(), job


def peer_tool(environment: Sequence[str], script: str, *arguments: str) -> Tool:
    def run(folder: Path) -> tuple[np.ndarray, Timing]:
        files = (folder / "train.csv", folder / "test.csv", WORK / "peer.csv")
        job = timed(peer_python(*environment), HERE / "peers" / script, *files, *arguments)
        return pl.read_csv(files[-1])["probability_1"].to_numpy(), job

    return run


def scored(tool: Tool, folder: Path) -> Score:
    """Every tool acts above the same break-even probability: the training rows' base rate."""
    probability, job = tool(folder)
    truth, break_even = np.load(folder / "y.npy"), pl.read_csv(folder / "train.csv", columns=["y"])["y"].mean()
    gains = truth / break_even - 1
    profit = gains[probability > break_even].sum() / gains[truth == 1].sum()
    return Score(log_loss(truth, probability), job.seconds, job.megabytes, profit)


def compare(tools: Mapping[str, Tool], folders: Sequence[Path], pairs: Iterable[tuple[str, str]]) -> None:
    scores: dict[str, list[Score]] = {name: [] for name in tools}
    print_table(["Test log loss (seconds)", *tools], [], end="")
    for folder in folders:
        for name, tool in tools.items():
            scores[name].append(scored(tool, folder))
        cells = [f"{each[-1].log_loss:.4f} ({each[-1].seconds:.1f})" for each in scores.values()]
        print("| " + " | ".join([folder.name, *cells]) + " |", flush=True)
    profits = [f"{np.mean([score.profit for score in each]):.1%}" for each in scores.values()]
    print("| " + " | ".join(["Profit, of perfect foresight's", *profits]) + " |\n")

    def against(ours: str, theirs: str) -> list[str]:
        def of(measure: str) -> float:
            return ratio(*([getattr(score, measure) for score in scores[name]] for name in (ours, theirs)))

        worst = max(one.log_loss / other.log_loss for one, other in zip(scores[ours], scores[theirs], strict=True))
        figures = (
            f"{of('log_loss') - 1:+.1%}",
            f"{worst - 1:+.1%}",
            f"{1 / of('seconds'):.1f}",
            f"{of('megabytes'):.2f}",
        )
        return [f"{ours} against {theirs}", *figures]

    header = ["Geometric means", "Log loss", "On the worst table", "Times as fast", "Memory"]
    print_table(header, [against(*pair) for pair in pairs])
