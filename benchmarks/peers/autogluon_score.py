"""autogluon_score.py FOLDER TABLE [OUT]: fit AutoGluon's default to the column y or, with OUT, load it and score."""

import sys

import pandas as pd
from autogluon.tabular import TabularPredictor

folder, table, *out = sys.argv[1:]
rows = pd.read_csv(table)
if out:
    rows.assign(probability=TabularPredictor.load(folder).predict_proba(rows)[1]).to_csv(out[0], index=False)
else:
    TabularPredictor("y", eval_metric="log_loss", path=folder).fit(rows.drop(columns="id"))
