import polars as pl

_PAIRS = [(one, other) for one in range(150) for other in range(one // 15 * 15, one) if (one * other + one) % 5 < 3]
TABLES = {
    "calls.csv": pl.DataFrame(
        {"caller": [f"<b>{one:03}" for one, _ in _PAIRS], "called": [f"<b>{other:03}" for _, other in _PAIRS]}
    ).with_columns(minutes=3)
}
OPTIONS = {"source": "caller", "destination": "called", "top": 3}
NEEDED_COLUMN = "called"
