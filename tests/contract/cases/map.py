import polars as pl

_SHOPS = range(60)
TABLES = {
    "shops.csv": pl.DataFrame(
        {
            "shop": [f"<b>{shop:03}" for shop in _SHOPS],
            "lat": [50 + shop * 7 % 31 / 10 for shop in _SHOPS],
            "lon": [-3 + shop * 11 % 37 / 10 for shop in _SHOPS],
            "sales": [100.5 + shop * 13 % 47 for shop in _SHOPS],
        }
    )
}
OPTIONS = {"id": "shop", "column": "sales"}
NEEDED_COLUMN = "sales"
