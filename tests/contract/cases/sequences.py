from datetime import date, timedelta

import polars as pl

_EVENTS = [
    (f"{who:04}", date(2024, 1, 1) + timedelta(who + wait + who % 3 * step), item)
    for who in range(200)
    for step, (item, wait, every) in enumerate((("printer", 0, 2), ("<b>ink</b>", 30, 4), ("=paper", 40, 3)))
    if who % every == 0
]
TABLES = {"orders.csv": pl.DataFrame(_EVENTS, ["customer", "day", "product"], orient="row")}
OPTIONS = {"id": "customer", "time": "day", "item": "product", "within": 60}
NEEDED_COLUMN = "product"
