import polars as pl

_EVENTS = [(user, step) for user in range(60) for step in range(8)]
TABLES = {
    "ratings.csv": pl.DataFrame(
        {
            "customer": [f"{user:04}" for user, _ in _EVENTS],
            "product": [f"<b>part</b> {user % 3}-{(user // 3 + step) % 14}" for user, step in _EVENTS],
            "stars": [1 + (user + step * step) % 5 for user, step in _EVENTS],
            "day": [f"2024-03-{step + 1:02}" for _, step in _EVENTS],
        }
    )
}
OPTIONS = {"user": "customer", "item": "product", "rating": "stars"}
NEEDED_COLUMN = "product"
