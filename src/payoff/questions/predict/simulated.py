"""A simulated table of subscribers, for the demo. No row describes a real person."""

import numpy as np
import polars as pl

from payoff.measures.probabilities import sigmoid


def simulated_customers(rows: int, seed: int) -> pl.DataFrame:
    """It has an export's usual flaws: an identifier, blanks, and a column filled in after the outcome."""
    random = np.random.default_rng(seed)
    contract = random.choice(["Monthly", "One year", "Two years"], rows, p=[0.55, 0.25, 0.2])
    plan = random.choice(["Basic", "Standard", "Premium"], rows, p=[0.35, 0.4, 0.25])
    months = np.ceil(random.gamma(1.4, np.where(contract == "Monthly", 12, 26))).clip(1, 120)
    charge = np.select([plan == "Basic", plan == "Standard"], [25, 55], 95) * random.lognormal(0, 0.22, rows)
    calls = random.poisson(random.gamma(1.2, 1.0, rows))
    usage = random.normal(0, 22, rows)
    satisfaction = (random.normal(7.5, 1.6, rows) - 0.5 * calls).round().clip(1, 10)
    autopay = random.random(rows) < 0.55
    log_odds = (
        -2.7
        + np.select([contract == "Monthly", contract == "One year"], [1.0, 0.0], -0.9)
        + 1.5 * np.exp(-months / 9)
        + 0.35 * np.minimum(calls, 5) * np.where(contract == "Monthly", 1.3, 0.6)
        + 0.045 * np.maximum(-usage - 5, 0)
        - 0.25 * (satisfaction - 7)
        - 0.5 * autopay
        + 0.006 * (charge - 55)
    )
    left = random.random(rows) < sigmoid(log_odds)
    reason = random.choice(["Price", "Moved away", "Service", "Competitor"], rows)
    return pl.DataFrame(
        {
            "customer_id": [f"SIM-{number:05}" for number in range(1, rows + 1)],
            "region": random.choice(["North", "South", "East", "West"], rows),
            "plan": plan,
            "contract": contract,
            "months_with_us": months.astype(int),
            "monthly_charge": charge.round(2),
            "support_calls": calls,
            "usage_change_percent": usage.round(1),
            "satisfaction": pl.Series(np.where(random.random(rows) < 0.3, np.nan, satisfaction), nan_to_null=True),
            "autopay": np.where(autopay, "Yes", "No"),
            "exit_reason": pl.Series(reason).set(pl.Series(~left), None),
            "churned": np.where(left, "Yes", "No"),
        }
    )
