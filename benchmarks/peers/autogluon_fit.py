"""autogluon_fit.py TRAIN TEST OUT [METRIC [best]]: AutoGluon, fitted to the column y and scored."""

import sys
import tempfile

import pandas as pd
from autogluon.tabular import TabularPredictor

train, test, out, metric = [*sys.argv[1:], "log_loss"][:4]
best = {
    "presets": "best",
    "time_limit": 120,
    "dynamic_stacking": False,
    "ag_args_ensemble": {"fold_fitting_strategy": "sequential_local"},
}
with tempfile.TemporaryDirectory() as folder:
    predictor = TabularPredictor("y", eval_metric=metric, path=f"{folder}/model")
    predictor.fit(pd.read_csv(train), **(best if "best" in sys.argv[5:] else {}))
    if predictor.can_predict_proba:
        predicted = predictor.predict_proba(pd.read_csv(test)).add_prefix("probability_")
    else:
        predicted = predictor.predict(pd.read_csv(test)).rename("prediction")
    predicted.to_csv(out, index=False)
