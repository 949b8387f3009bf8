"""pycaret_fit.py TRAIN TEST OUT: PyCaret's compare_models, fitted to the column y and scored."""

import os
import sys
import tempfile

# It fits a fold on each core. With threads inside those as well, LightGBM takes minutes over a small table.
os.environ["OMP_THREAD_LIMIT"] = "1"

import pandas as pd

train, test = map(pd.read_csv, sys.argv[1:3])
# It writes its log to the working folder as soon as it is imported.
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    from pycaret.classification import compare_models, finalize_model, setup

    setup(train, target="y", session_id=0, verbose=False)
    model = finalize_model(compare_models(sort="AUC", exclude=["ridge", "svm"], verbose=False))
    pd.DataFrame({"probability_1": model.predict_proba(test)[:, 1]}).to_csv(sys.argv[3], index=False)
