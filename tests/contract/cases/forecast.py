from datetime import date, timedelta

import polars as pl

_ROWS = [(shop, day) for shop in range(3) for day in range(70)]
TABLES = {
    "sales.csv": pl.DataFrame(
        {
            "shop": [f"<b>{shop:03}" for shop, _ in _ROWS],
            "day": [date(2024, 1, 1) + timedelta(day) for _, day in _ROWS],
            "units": [10 * shop + day % 7 + day * day % 5 for shop, day in _ROWS],
        }
    )
}
OPTIONS = {"target": "units", "time": "day", "group": "shop", "under": 4.0, "over": 1.0, "more_than": 12}
