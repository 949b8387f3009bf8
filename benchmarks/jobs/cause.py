"""Trials, and effects where there was none."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from effect_worlds import confounded, nudged
from harness import HERE, peer_python
from trial_worlds import COLUMNS, WORLDS

from jobs import Call, Job
from payoff.chance import random_stream


def _usual_call(job: str, *paths: Path) -> list[object]:
    return [peer_python("doubleml", "doubleml"), HERE / "peers/causal_peers.py", job, *paths]


def _uplift(rows: int, folder: Path) -> Call:
    """The peer is CausalML's S-learner, which loses the least profit of its learners in `uplifting`."""
    world, trial, new = WORLDS["a persuadable niche"], folder / "trial.csv", folder / "new.csv"
    world.draw(rows, 4)[0].write_csv(trial)
    world.draw(rows, 5)[0].select(COLUMNS).write_csv(new)
    options = {"target": "y", "treatment": "offer", "control": "none", "cost": world.cost, "apply": new}
    peer = [peer_python("causalml", "causalml"), HERE / "peers/causalml_fit.py", "S", folder]
    return Call([trial], {**options, "rows": folder / "list.csv"}, peer)


def _experiment(rows: int, folder: Path, suffix: str = ".csv") -> Call:
    random, path = random_stream(0, "large test"), folder / f"trial{suffix}"
    table = pl.DataFrame(
        {
            "user": np.arange(rows),
            "arm": pl.Series(["control", "offer"]).gather(random.integers(0, 2, rows)),
            "sessions": random.poisson(3, rows),
            "spend": ((random.random(rows) < 0.03) * random.lognormal(4, 1, rows)).round(2),
        }
    )
    (table.write_csv if suffix == ".csv" else table.write_parquet)(path)
    peer = [peer_python("tea-tasting", "tea-tasting", "polars"), HERE / "peers/tea_tasting_test.py", path]
    return Call([path], {"target": "spend", "treatment": "arm"}, peer)


def _effect(job: str, world: Callable, rows: int, folder: Path) -> Call:
    (table, options, _), path = world(0, rows), folder / "study.csv"
    table.write_csv(path)
    return Call([path], options, _usual_call(job, path))


def _assign(rows: int, folder: Path) -> Call:
    numbers, path, out = np.arange(rows), folder / "people.csv", folder / "list.csv"
    pl.DataFrame({"id": "C" + pl.Series(numbers).cast(pl.String), "spend": numbers % 997}).write_csv(path)
    return Call([path], {"id": "id", "rows": out}, _usual_call("hash", path, out))


EXPERIMENT = Job("experiment", "tea-tasting", "rows", 5_000, 5_000_000, _experiment)
JOBS = [
    Job("uplift", "CausalML", "rows", 5_000, 50_000, _uplift),
    EXPERIMENT,
    Job("effect by adjustment", "DoubleML", "rows", 3_000, 50_000, partial(_effect, "adjust", confounded)),
    Job("effect by instrument", "statsmodels", "rows", 3_000, 1_000_000, partial(_effect, "instrument", nudged)),
    Job("assign", "pandas, SHA-256", "rows", 5_000, 1_000_000, _assign),
]
