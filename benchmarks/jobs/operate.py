"""Saved models at work. `review` has no peer, and `serve` is timed by `serving`."""

import sys
import tempfile
from functools import cache, partial
from pathlib import Path

from harness import HERE, PAYOFF, peer_python, timed
from monitoring import SHIFTS, customers
from worlds import wide_table

from jobs import Call, Job

_HISTORY = 20_000
_PEER = HERE / "peers/saved_models.py"


def _decide(history: Path, target: str, out: Path) -> Path:
    timed(PAYOFF, "decide", history, "--target", target, "--benefit", 100, "--cost", 20, "--out", out)
    return out / "model.payoff"


@cache
def _learned(job: str) -> tempfile.TemporaryDirectory:
    """A folder with the history and the models, which serve for every size."""
    folder = Path((kept := tempfile.TemporaryDirectory()).name)
    (customers(_HISTORY, 0) if job == "monitor" else wide_table(_HISTORY)).write_csv(folder / "history.csv")
    _decide(folder / "history.csv", "left" if job == "monitor" else "y", folder)
    if job != "monitor":
        timed(sys.executable, _PEER, job, "fit", folder / "peer.pickle", folder / "history.csv")
    return kept


def _score(job: str, options: dict[str, int], rows: int, folder: Path) -> Call:
    models, new = Path(_learned(job).name), folder / "new.csv"
    wide_table(rows, 2).drop("y").write_csv(new)
    peer = [sys.executable, _PEER, job, "run", models / "peer.pickle", new, folder / "peer.csv"]
    return Call([models / "model.payoff", new], {**options, "rows": folder / "scored.csv"}, peer)


def _monitor(rows: int, folder: Path) -> Call:
    models, history, new = Path(_learned("monitor").name), folder / "history.csv", folder / "new.csv"
    customers(_HISTORY, 0).drop("left").write_csv(history)
    customers(rows, 1).drop("left").with_columns(SHIFTS["usage"]).write_csv(new)
    python = peer_python("evidently", "evidently", "pandas<3")
    peer = [python, HERE / "peers/evidently_report.py", history, new, folder / "peer.html"]
    return Call([models / "model.payoff", new], {"out": folder / "watch"}, peer)


def _export(rows: int, folder: Path) -> Call:
    history = customers(rows, 0).drop("shop").rename({"left": "y"}).with_row_index("id")
    history.write_csv(folder / "history.csv")
    # The peer's trees are as many and as deep whatever they learn from, and it learns slowly.
    history.head(2000).write_csv(folder / "some.csv")
    peer = [peer_python("orbital", "orbital", "pandas"), _PEER, "export"]
    timed(*peer, "fit", folder / "peer.pickle", folder / "some.csv")
    model = _decide(folder / "history.csv", "y", folder / "model")
    return Call([model], {"sql": "duckdb", "out": folder / "query"}, [*peer, "run", folder / "peer.pickle"])


JOBS = [
    Job("score", "a scikit-learn pipeline", "rows", 1000, 300_000, partial(_score, "score", {})),
    Job("score with reasons", "CatBoost's SHAP", "rows", 1000, 100_000, partial(_score, "reasons", {"reasons": 3})),
    Job("monitor", "Evidently", "rows", 5000, 300_000, _monitor),
    Job("export", "orbital", "rows learned from", 2000, 10_000, _export),
]
