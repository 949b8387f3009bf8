from datetime import date, timedelta

import polars as pl

_STEPS = range(600)
TABLES = {
    "orders.csv": pl.DataFrame(
        {
            "customer": [f"{step * step % 97:04}" for step in _STEPS],
            "day": [date(2024, 1, 1) + timedelta(step * 7 % 400) for step in _STEPS],
            "total": [5 + step % 13 * 1.5 for step in _STEPS],
            "aisle": [("food", "toys", "<b>tools</b>")[step % 3] for step in _STEPS],
        }
    )
}
OPTIONS = {"id": "customer", "time": "day", "amount": "total", "as_of": ["2024-06-30", "latest"], "horizon": 30}
NEEDED_COLUMN = "total"
