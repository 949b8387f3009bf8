"""flaml_fit.py TRAIN TEST OUT: FLAML for 30 seconds, fitted to the column y and scored."""

import sys

import pandas as pd
from flaml import AutoML

train, test = map(pd.read_csv, sys.argv[1:3])
search = AutoML()
search.fit(train.drop(columns="y"), train["y"], task="classification", metric="log_loss", time_budget=30, verbose=0)
pd.DataFrame({"probability_1": search.predict_proba(test)[:, 1]}).to_csv(sys.argv[3], index=False)
