import polars as pl
from samples import customers

_OFFERS = pl.Series("offer", [("control", "<b>call</b>", "=coupon")[row % 3] for row in range(800)])
TABLES = {"trial.csv": customers().with_columns(_OFFERS)}
OPTIONS = {
    "target": "left",
    "treatment": "offer",
    "value": "-2 * charge",
    "cost": ["1", "<b>call</b>=4"],
    "by": "plan",
    "covariate": "usage",
    "sequential": True,
}
