"""Small simulated tables, and ways to look into results."""

import numpy as np
import polars as pl

MONEY = {"benefit": "2 * charge", "cost": 30}


def customers(rows=800, seed=0, strength=1.0):
    random = np.random.default_rng(seed)
    plan, months = random.choice(["basic", "plus", "gold"], rows), random.integers(1, 60, rows)
    usage = random.normal(size=rows).round(2)
    log_odds = -1 + strength * (1.2 * usage - 0.04 * (months - 30) + (plan == "basic") - 0.4)
    return pl.DataFrame(
        {
            "customer_id": [f"C{seed}-{row:05}" for row in range(rows)],
            "plan": plan,
            "months": months,
            "usage": usage,
            "charge": random.uniform(20, 120, rows).round(2),
            "left": np.where(random.random(rows) < 1 / (1 + np.exp(-log_odds)), "Yes", "No"),
        }
    )


def paired(rows=3000, seed=0, strength=1.5):
    """Each shop has good months of its own."""
    random, seasons = np.random.default_rng(seed), np.random.default_rng(99).normal(size=(12, 12))
    shop, month = random.integers(0, 12, (2, rows))
    bought = random.random(rows) < 1 / (1 + np.exp(0.5 - strength * seasons[shop, month]))
    others = {"age": random.uniform(20, 70, rows).round(3), "plan": random.choice(["basic", "plus"], rows)}
    return pl.DataFrame({"shop": [f"shop {each}" for each in shop], "month": month + 1, **others, "bought": 1 * bought})


def borrowers(rows=3000, seed=0, strength=12):
    """Those whose debt is above their income fail to pay."""
    random = np.random.default_rng(seed)
    income = random.lognormal(10, 1.5, rows)
    debt = income * random.lognormal(0, 0.3, rows)
    failed = random.random(rows) < 1 / (1 + np.exp(-strength * np.log(debt / income)))
    others = {"age": random.uniform(20, 70, rows).round(1), "failed": 1 * failed}
    return pl.DataFrame({"income": income.round(2), "debt": debt.round(2), **others})


def left(frame):
    return (frame["left"] == "Yes").to_numpy()


def findings(result, code):
    return [finding for finding in result.findings if finding.code == code]


def roles(result):
    return {column["name"]: column["role"] for column in result.tables["columns"]}


def figure(result, name):
    return result.figures[name].value


def by_name(records):
    return {record["name"]: record for record in records}
