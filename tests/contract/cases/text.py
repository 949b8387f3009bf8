import polars as pl

_SAID = ["the <b>parcel</b> came late and the courier was rude", "a fair price, and the invoice was clear and right"]
TABLES = {
    "comments.csv": pl.DataFrame(
        {
            "comment": [f"{_SAID[row % 2]} in week {row // 2}" for row in range(120)],
            "left": ["yes", "no"] * 60,
        }
    )
}
OPTIONS = {"column": "comment", "target": "left", "topics": 2, "search": "late parcel"}
NEEDED_COLUMN = "comment"
