"""The main job on tables that chose none of Payoff's settings."""

from pathlib import Path

import numpy as np
import polars as pl
from contest import AUTOGLUON, compare, payoff_tool, peer_tool
from harness import WORK

from payoff.tables.read import read_table

# Each one's file, its target, its positive value, and the identifiers and outcomes that are dropped.
TABLES = {
    "donors": ("donors.csv", "TARGET_B", "1", ["Row Id", "Row Id.", "TARGET_D"]),
    "ads": ("ads_conversion.tsv", "y_buy", "1", []),
    "hillstrom": ("hillstrom.csv", "visit", "1", ["conversion", "spend"]),
    "cookie cats": ("cookie_cats.csv", "retention_7", "TRUE", ["userid"]),
    "ames": ("ames.tsv", "Fireplaces", "0", ["Order", "PID", "Fireplace Qu"]),
    "college": ("iv_card_college.csv", "nearc4", "1", []),
}


def split(data: Path, name: str) -> Path:
    file, target, positive, dropped = TABLES[name]
    table = read_table(data / file, {}).cells
    table = table.select(column for column in table if column.name not in dropped and not column.is_null().all())
    table = table.with_columns(y=(table[target] == positive).cast(pl.Int8)).drop(target)
    table, cut = table[np.random.default_rng(0).permutation(len(table))], int(0.7 * len(table))
    folder = WORK / "other tables" / name
    folder.mkdir(parents=True, exist_ok=True)
    table[:cut].write_csv(folder / "train.csv")
    table[cut:].drop("y").write_csv(folder / "test.csv")
    np.save(folder / "y.npy", table["y"][cut:].to_numpy())
    return folder


def run(data: Path) -> None:
    tools = {"Payoff": payoff_tool(), "AutoGluon": peer_tool(AUTOGLUON, "autogluon_fit.py")}
    compare(tools, [split(data, name) for name in TABLES], [("Payoff", "AutoGluon")])
