"""Plant leaks in public tables, one at a time, and count the screen's hits and false alarms."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from harness import print_table

from payoff.learning.leaks import suspects
from payoff.learning.roles import assign_roles
from payoff.learning.target import Target, read_target
from payoff.tables.read import read_table

# Each table's target, and the columns that its documentation says are recorded afterwards.
TABLES = {
    "telco_churn.csv": ("Churn",),
    "megatelco_churn.arff": ("LEAVE",),
    "bank_marketing.csv": ("y", "duration"),
    "hotel_bookings.csv.zip": ("is_canceled", "reservation_status", "reservation_status_date"),
    "german_credit.csv": ("default",),
    "taiwan_default.csv": ("default_payment_next_month",),
    "online_shoppers.csv": ("Revenue",),
    "employee_attrition.csv": ("Attrition",),
    "vehicle_claim_fraud.csv": ("FraudFound_P",),
    "cell2cell_80.csv": ("churndep",),
    "donors.csv": ("TARGET_B", "TARGET_D"),
    "adult_train.csv": ("15",),
    "mushrooms.csv": ("type",),
    "ames.tsv": ("SalePrice",),
    "insurance.csv": ("charges",),
}


def planted(target: Target) -> Iterator[tuple[str, dict[str, object]]]:
    y, random = target.truth, np.random.default_rng(1)
    noise, start = random.random(len(y)), np.datetime64("2023-01-01") + random.integers(700, size=len(y))
    yield "row number in order of the target", {"p1": np.argsort(np.argsort(y, kind="stable"))}
    if target.kind == "number":
        yield "rescaled number", {"p1": np.log(y).round(4)}
        yield "number with 5% noise", {"p1": y * random.normal(1, 0.05, len(y))}
        yield "two parts of a total", {"p1": (y * noise).round(2), "p2": (y - y * noise).round(2)}
        return
    yield "status", {"p1": np.where(y == 1, "closed", np.where(noise < 0.5, "open", "paused"))}
    for wrong in (0.01, 0.05, 0.1):
        yield f"copy, {wrong:.0%} wrong", {"p1": np.where(noise < wrong, 1 - y, y)}
    for filled in (0.9, 0.3, 0.1):
        yield f"amount for {filled:.0%} of positives", {"p1": np.where((y == 1) & (noise < filled), 1 + 99 * noise, 0)}
    yield "date for positives", {"p1": pl.Series(start).set(pl.Series(y == 0), None)}
    yield (
        "date before or after another",
        {"p1": start, "p2": start + np.where(y == 1, -1, 1) * (1 + 20 * noise).astype(int)},
    )


def screen(cells: pl.DataFrame, name: str) -> tuple[set[str], set[str]]:
    """The columns left out as leaks, and those priced."""
    table = read_table(cells, {})
    target = read_target(table, name, ask_at_a_tie=False)
    roles = assign_roles(table, target, {"target": name}, None, ())
    kept = [column for column, role in roles.items() if role.name == "predictor"]
    priced = {column for suspect in suspects(table, kept, target) for column in suspect.columns}
    return {column for column, role in roles.items() if role.code == "leak"}, priced


def run(data: Path) -> None:
    tally: dict[str, Counter[str]] = {}
    honest, false_alarms, priced_honest = 0, set(), set()
    for file, (name, *afterwards) in TABLES.items():
        cells = read_table(data / file, {}).cells.drop(afterwards).sample(fraction=1, shuffle=True, seed=0).head(10_000)
        target = read_target(read_table(cells, {}), name, ask_at_a_tie=False)
        honest += cells.width - 1
        for kind, columns in (("none", {}), *planted(target)):
            left_out, priced = screen(cells.with_columns(**columns), name)
            false_alarms |= {f"{file}: {column}" for column in left_out - set(columns)}
            if columns:
                fate = "left out" if left_out & set(columns) else "priced" if priced & set(columns) else "missed"
                tally.setdefault(kind, Counter())[fate] += 1
            else:
                priced_honest |= {f"{file}: {column}" for column in priced}
    fates = ("left out", "priced", "missed")
    print_table(["Planted leak", *fates], [[kind, *(counts[fate] for fate in fates)] for kind, counts in tally.items()])
    print(f"Of {honest} other columns, left out: {sorted(false_alarms)}; priced: {sorted(priced_honest)}\n")
