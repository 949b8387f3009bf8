"""autogluon_fit.py TRAIN TEST OUT: AutoGluon's default, fitted and scored."""

import sys
import tempfile

import pandas as pd
from autogluon.tabular import TabularPredictor

train, test, out = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    predictor = TabularPredictor("y", eval_metric="log_loss", path=f"{folder}/model").fit(pd.read_csv(train))
    predictor.predict_proba(pd.read_csv(test))[1].rename("probability").to_csv(out, index=False)
