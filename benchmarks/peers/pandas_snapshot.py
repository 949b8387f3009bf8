"""The table that `payoff snapshot` makes, by pandas groupby: LOG OUT HORIZON DATE..."""

import sys

import pandas as pd

source, out, horizon, *dates = sys.argv[1:]
log = pd.read_csv(source, dtype={"customer_id": str}, parse_dates=["day"])
window, parts = int(horizon), []
for date in map(pd.Timestamp, dates):
    age = (date - log.day).dt.days
    past, future = log.assign(age=age)[age >= 0], log[(age < 0) & (age >= -window)]
    past["recent"] = (past.age < window).astype(int)
    past["trend"] = past.recent - past.age.between(window, 2 * window - 1)
    past["paid_recent"], past["paid_trend"] = past.paid * past.recent, past.paid * past.trend
    past["paid_last"] = past.paid * (past.age == past.groupby("customer_id").age.transform("min"))
    shares = pd.get_dummies(past.aisle, prefix="aisle_share")
    part = (
        past.join(shares)
        .groupby("customer_id")
        .agg(
            recency_days=("age", "min"),
            tenure_days=("age", "max"),
            frequency=("age", "size"),
            active_days=("age", "nunique"),
            frequency_recent=("recent", "sum"),
            frequency_trend=("trend", "sum"),
            amount_total=("paid", "sum"),
            amount_mean=("paid", "mean"),
            amount_max=("paid", "max"),
            amount_last=("paid_last", "sum"),
            amount_recent=("paid_recent", "sum"),
            amount_trend=("paid_trend", "sum"),
            aisle_distinct=("aisle", "nunique"),
            **{name: (name, "mean") for name in shares},
        )
    )
    part["mean_gap_days"] = (part.tenure_days - part.recency_days) / (part.active_days - 1)
    spent = future.groupby("customer_id").paid.sum().reindex(part.index)
    outcomes = {"came_back": spent.notna().astype(int), "future_amount": spent.fillna(0)}
    parts.append(part.assign(as_of=date, outcome_known=date + pd.Timedelta(days=window), **outcomes))
pd.concat(parts).to_csv(out)
