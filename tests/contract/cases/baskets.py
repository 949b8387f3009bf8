import polars as pl

_ENTRIES = [
    (f"{receipt:04}", item)
    for receipt in range(400)
    for item, every in (("tea", 2), ("<b>milk</b>", 4), ("=jam", 3), ("bread", 5))
    if receipt % every == 0
]
TABLES = {"receipts.csv": pl.DataFrame(_ENTRIES, ["receipt", "product"], orient="row")}
OPTIONS = {"basket": "receipt", "item": "product"}
NEEDED_COLUMN = "product"
