"""Read one A/B test with tea-tasting: the effect on spend, and the split."""

import sys

import polars as pl
import tea_tasting as tt

path = sys.argv[1]
table = pl.read_parquet(path) if path.endswith(".parquet") else pl.read_csv(path)
result = tt.Experiment(spend=tt.Mean("spend"), split=tt.SampleRatio(), variant="arm").analyze(table, control="control")
print(result["spend"].effect_size)
