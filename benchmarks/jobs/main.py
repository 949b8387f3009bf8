"""The main job on wider tables than `main_job` has, with a category of 2,000 levels."""

from pathlib import Path

from contest import AUTOGLUON
from harness import HERE, peer_python
from worlds import wide_table

from jobs import Call, Job


def _decide(rows: int, folder: Path) -> Call:
    history, new = folder / "history.csv", folder / "new.csv"
    wide_table(rows).drop("id").write_csv(history)
    wide_table(rows // 2, 2).drop("id", "y").write_csv(new)
    peer = [peer_python(*AUTOGLUON), HERE / "peers/autogluon_fit.py", history, new, folder / "theirs.csv"]
    return Call([history], {"target": "y", "benefit": 100, "cost": 20, "apply": new, "out": folder / "ours"}, peer)


JOBS = [Job("decide", "AutoGluon", "rows", 1000, 20_000, _decide)]
