"""AutoETS with 95% intervals. Arguments: for each file of series, its path, horizon, season and a file to write."""

import sys

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoETS

for start in range(1, len(sys.argv), 4):
    source, horizon, season, out = sys.argv[start : start + 4]
    history = pd.read_csv(source).set_axis(["unique_id", "ds", "y"], axis=1)
    ahead = StatsForecast([AutoETS(season_length=int(season))], freq=1).forecast(int(horizon), history, level=[95])
    ahead.set_axis(["series", "t", "forecast", "low", "high"], axis=1).to_csv(out, index=False)
